/* SPDX-License-Identifier: GPL-2.0 */
/* The bounds of functions, from the table that unwinders search. A stripped file still has it. */
#ifndef BRTYPE_TOOLS_BINARY_UNWIND_TABLE_H
#define BRTYPE_TOOLS_BINARY_UNWIND_TABLE_H

#include "tools/binary/image.h"

/* Find the function that holds @address. Return false if the table has none. */
bool image__unwind_bounds(struct image *image, u64 address, u64 *start, u64 *end);

#endif /* BRTYPE_TOOLS_BINARY_UNWIND_TABLE_H */
