// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "tools/base/escape.h"
#include "tools/views/markdown.h"

void markdown__print_text(const char *raw)
{
	char *text = escape_text(raw), *at;

	for (at = text; *at; at++)
		printf(strchr("\\`*_[]<>|&~#$@", *at) ? "\\%c" : "%c", *at);
	free(text);
}

/* A code span knows no escapes, except that a table needs one for its bars. */
static void print_name(const char *raw)
{
	char *text = escape_text(raw), *at;

	putchar('`');
	for (at = text; *at; at++)
		printf(*at == '`' ? "\\x%02x" : *at == '|' ? "\\%c" : "%c", *at);
	putchar('`');
	free(text);
}

static void print_cell(const struct column *column, const struct cell *cell)
{
	char *text = cell__format(cell, column->format);

	if (cell_format__is_text(column->format) && *text)
		print_name(text);
	else
		markdown__print_text(text);
	free(text);
}

/* Lines 0 and 1 are the heading. */
static void print_line(const struct table *table, size_t line)
{
	size_t i;

	for (i = 0; i < table->nr_columns; i++) {
		const struct column *column = &table->columns[i];

		if (!table__shows(table, i))
			continue;
		fputs("| ", stdout);
		if (!line)
			markdown__print_text(column->title);
		else if (line == 1)
			fputs(cell_format__is_text(column->format) ? "---" : "--:", stdout);
		else
			print_cell(column, &table->rows.at[line - 2].cells[i]);
		putchar(' ');
	}
	puts("|");
}

void markdown__print_table(const struct table *table)
{
	char *heading = table__heading(table);
	size_t line;

	if (table->rows.nr) {
		printf("\n#### %s\n\n", heading);
		for (line = 0; line < table->rows.nr + 2; line++)
			print_line(table, line);
	}
	free(heading);
}
