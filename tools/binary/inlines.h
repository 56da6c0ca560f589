/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that an instruction belongs to in the source, with those that were inlined. */
#ifndef BRTYPE_TOOLS_BINARY_INLINES_H
#define BRTYPE_TOOLS_BINARY_INLINES_H

#include "tools/binary/debug.h"

/**
 * struct source_frame - a place in one function
 * @name: as the linker would have it
 * @file: of @line, or ""
 * @line: of the instruction, or of the call that was inlined; 0 if it has none
 * @discriminator: tells apart the blocks of that line
 * @start_line: where the function is declared, or 0
 */
struct source_frame {
	const char *name;
	const char *file;
	unsigned int line;
	unsigned int discriminator;
	unsigned int start_line;
};

DEFINE_ARRAY(source_frames, struct source_frame);

struct inlines;

/* Return NULL if there is no DWARF that describes code. @info must outlive the result. */
struct inlines *inlines__new(struct debug_info *info);
void inlines__delete(struct inlines *inlines);

/*
 * Replace @frames by those of @address, innermost first. There are none if no function is known
 * there. Their strings last as long as the struct debug_info.
 */
void inlines__find(struct inlines *inlines, u64 address, struct source_frames *frames);

#endif /* BRTYPE_TOOLS_BINARY_INLINES_H */
