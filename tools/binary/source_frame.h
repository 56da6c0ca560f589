/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that an instruction belongs to in the source, with those that were inlined. */
#ifndef BRTYPE_TOOLS_BINARY_SOURCE_FRAME_H
#define BRTYPE_TOOLS_BINARY_SOURCE_FRAME_H

#include "tools/base/array.h"

/**
 * struct source_frame - a place in one function
 * @name: the linker's, or if it has none, the name after those of its namespaces and classes
 * @dwarf_name: the linkage name in DWARF, or else the bare name. Compilers match profiles by it.
 * @file: of @line, or ""
 * @line: of the instruction, or of the call that was inlined; 0 if it has none
 * @discriminator: tells apart the blocks of that line
 * @start_line: where the function is declared, or 0
 */
struct source_frame {
	const char *name;
	const char *dwarf_name;
	const char *file;
	unsigned int line;
	unsigned int discriminator;
	unsigned int start_line;
};

DEFINE_ARRAY(source_frames, struct source_frame);

#endif /* BRTYPE_TOOLS_BINARY_SOURCE_FRAME_H */
