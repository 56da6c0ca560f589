/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rows of a unit's DWARF line program. libdw refuses a whole table for one discriminator of
 * more than 24 bits, and clang writes such ones in just the builds that are made to be profiled.
 * It also gives out no checksums, and keeps the rows of code that the linker has dropped.
 */
#ifndef BRTYPE_TOOLS_BINARY_LINE_TABLE_H
#define BRTYPE_TOOLS_BINARY_LINE_TABLE_H

#include "tools/binary/dwarf_sections.h"
#include "tools/binary/image.h"

/* @file is an index. A row that @ends a sequence is at the address after its code. */
struct line_row {
	u64 address;
	u32 file;
	u32 line;
	u32 discriminator;
	u16 column;
	bool ends;
};

DEFINE_ARRAY(line_rows, struct line_row);

/* @md5 is NULL if the compiler wrote none. */
struct line_file {
	char *path;
	const u8 *md5;
};

/* A zeroed one is empty. */
struct line_table {
	struct line_rows rows; /* by address */
	struct line_rows statements; /* where each begins, even if it has no instruction */
	ARRAY_OF(struct line_file) files;
	bool has_discriminators;
};

/* Fill an empty @table, as far as it can be read, with the sequences that begin in @code. */
void line_table__read(struct line_table *table, Dwarf_Die *unit,
		      const struct dwarf_sections *sections, const struct extents *code);
void line_table__exit(struct line_table *table);

/* These return NULL if there is no such row or file. */
const struct line_row *line_table__find(const struct line_table *table, u64 address);
const struct line_file *line_table__file(const struct line_table *table, u64 index);

#endif /* BRTYPE_TOOLS_BINARY_LINE_TABLE_H */
