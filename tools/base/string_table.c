// SPDX-License-Identifier: GPL-2.0
#include "tools/base/hash.h"
#include "tools/base/string_table.h"

struct numbered_string {
	UT_hash_handle hh;
	u32 number;
	char text[];
};

u32 string_table__add(struct string_table *table, const char *text)
{
	size_t len = strlen(text);
	struct numbered_string *string;

	HASH_FIND(hh, table->table, text, len, string);
	if (string)
		return string->number;
	string = xcalloc(1, sizeof(*string) + len + 1);
	string->number = table->strings.nr;
	memcpy(string->text, text, len + 1);
	HASH_ADD_KEYPTR(hh, table->table, string->text, len, string);
	array__push(&table->strings, string->text);
	return string->number;
}

void string_table__exit(struct string_table *table)
{
	HASH_DESTROY(table->table, free);
	free(table->strings.at);
}
