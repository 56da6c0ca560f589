/* SPDX-License-Identifier: GPL-2.0 */
/* Making an ELF file of code that has none, so that it can be read like any other. */
#ifndef BRTYPE_TOOLS_BINARY_SYNTHETIC_H
#define BRTYPE_TOOLS_BINARY_SYNTHETIC_H

#include "tools/binary/image.h"

/* With a @size of 0, it reaches to the next. */
struct code_name {
	u64 address;
	u64 size;
	const char *name;
	bool global;
};

/**
 * struct code_object - one run of code; the caller frees @names.at
 * @machine: EM_*, or EM_NONE if the bytes are not known
 * @big_endian: the machine's byte order
 * @address: where it begins
 * @size: of @bytes
 * @bytes: the code, or NULL
 * @names: its functions
 */
struct code_object {
	u16 machine;
	bool big_endian;
	u64 address;
	u64 size;
	const u8 *bytes;
	ARRAY_OF(struct code_name) names;
};

/* Return NULL if there is no memory for it. @path is for messages. */
struct image *code_object__image(const struct code_object *code, const char *path);

#endif /* BRTYPE_TOOLS_BINARY_SYNTHETIC_H */
