/* SPDX-License-Identifier: GPL-2.0 */
/* The stubs of the procedure linkage table, which no symbol table names. */
#ifndef BRTYPE_TOOLS_BINARY_PLT_H
#define BRTYPE_TOOLS_BINARY_PLT_H

#include "tools/binary/image.h"

struct plt_stub {
	u64 start;
	u64 end;
	const char *name; /* of the function that it leads to, in the image's memory */
	u64 resolver; /* if there is no name: the address of the function that picks one */
};

DEFINE_ARRAY(plt_stubs, struct plt_stub);

/* The caller frees the array. */
struct plt_stubs plt__find_stubs(const struct image *image);

#endif /* BRTYPE_TOOLS_BINARY_PLT_H */
