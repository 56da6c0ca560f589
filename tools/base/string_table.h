/* SPDX-License-Identifier: GPL-2.0 */
/* Distinct strings, numbered in the order in which they came. */
#ifndef BRTYPE_TOOLS_BASE_STRING_TABLE_H
#define BRTYPE_TOOLS_BASE_STRING_TABLE_H

#include "tools/base/array.h"

/* A zeroed one is empty. */
struct string_table {
	ARRAY_OF(char *) strings;
	struct numbered_string *table;
};

/* Return the number of @text, which is copied if it is new. */
u32 string_table__add(struct string_table *table, const char *text);

void string_table__exit(struct string_table *table);

#endif /* BRTYPE_TOOLS_BASE_STRING_TABLE_H */
