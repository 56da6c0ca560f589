// SPDX-License-Identifier: GPL-2.0
/* sqlite FILE ROUNDS: run a file of SQL, each time in a new database in memory. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

static int print_row(void *arg, int nr, char **values, char **names)
{
	int i;

	for (i = 0; i < nr; i++)
		printf("%s%c", values[i] ?: "", i + 1 < nr ? '|' : '\n');
	return 0;
}

int main(int argc, char **argv)
{
	FILE *file = argc == 3 ? fopen(argv[1], "r") : NULL;
	char *sql = NULL, *error = NULL;
	size_t size = 0;
	long rounds;
	sqlite3 *db;

	if (!file || getdelim(&sql, &size, '\0', file) < 0) {
		fputs("Usage: sqlite FILE ROUNDS\n", stderr);
		return 2;
	}
	for (rounds = strtol(argv[2], NULL, 10); rounds > 0; rounds--) {
		if (sqlite3_open(":memory:", &db) ||
		    sqlite3_exec(db, sql, print_row, NULL, &error)) {
			fprintf(stderr, "%s\n", error ?: "cannot open a database");
			return 1;
		}
		sqlite3_close(db);
	}
	return 0;
}
