/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of functions and lines that Go's runtime needs for its tracebacks, and that stripping
 * therefore leaves. These are the forms of Go 1.18 and later, from runtime/symtab.go.
 */
#ifndef BRTYPE_TOOLS_BINARY_GO_TABLE_H
#define BRTYPE_TOOLS_BINARY_GO_TABLE_H

#include "tools/base/bytes.h"
#include "tools/binary/image.h"
#include "tools/binary/source_frame.h"

/**
 * struct go_table - a zeroed one is empty. Each part reaches to the end of its segment.
 * @layout: what differs between versions
 * @nr_functions: in @functions
 * @quantum: the unit of a step in the code
 * @text: the address that functions count from
 * @names: of functions
 * @units: for each unit, the offsets of its files
 * @files: their names
 * @values: lists that give a value for each address of a function
 * @functions: by address, and then their descriptions
 * @data: has the inlined calls
 */
struct go_table {
	const struct go_layout *layout;
	u64 nr_functions;
	u8 quantum;
	u64 text;
	struct parser names;
	struct parser units;
	struct parser files;
	struct parser values;
	struct parser functions;
	struct parser data;
};

struct go_function {
	u64 start;
	u64 end;
	const char *name;
	struct parser description;
};

/* @table is left empty unless @image is a Go program. It points into @image. */
void go_table__find(struct go_table *table, const struct image *image);

/* Return false if that function's entry is damaged. */
bool go_table__function(const struct go_table *table, u64 index, struct go_function *function);

bool go_table__line(const struct go_table *table, u64 address, const char **file,
		    unsigned int *line);

/* How far the function at @address has moved the stack pointer since its start */
bool go_table__frame_size(const struct go_table *table, u64 address, s32 *size);

/* Add the frames of @address, innermost first. */
void go_table__frames(const struct go_table *table, u64 address, struct source_frames *frames);

#endif /* BRTYPE_TOOLS_BINARY_GO_TABLE_H */
