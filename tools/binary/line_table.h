/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rows of a unit's DWARF line program. libdw refuses a whole table for one discriminator of
 * more than 24 bits, and clang writes such ones in just the builds that are made to be profiled.
 */
#ifndef BRTYPE_TOOLS_BINARY_LINE_TABLE_H
#define BRTYPE_TOOLS_BINARY_LINE_TABLE_H

#include <elfutils/libdw.h>

#include "tools/base/array.h"

/* @file is for dwarf_filesrc(). A row that @ends a sequence is at the address after its code. */
struct line_row {
	u64 address;
	u32 file;
	u32 line;
	u32 discriminator;
	bool ends;
};

DEFINE_ARRAY(line_table, struct line_row);

/* Return the rows by address, as far as they can be read. The caller frees the array. */
struct line_table line_table__read(Dwarf_Die *unit);

/* Return NULL if no row covers @address. */
const struct line_row *line_table__find(const struct line_table *table, u64 address);

#endif /* BRTYPE_TOOLS_BINARY_LINE_TABLE_H */
