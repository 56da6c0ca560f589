/* SPDX-License-Identifier: GPL-2.0 */
/* GNU build-ids, cut to the length that perf keeps. */
#ifndef BRTYPE_TOOLS_BINARY_BUILD_ID_H
#define BRTYPE_TOOLS_BINARY_BUILD_ID_H

#include <libelf.h>

#include "lib/base.h"

#define BUILD_ID_MAX	  20
#define BUILD_ID_HEX_SIZE (2 * BUILD_ID_MAX + 1)

/* A @size of 0 means no id. The bytes past @size are 0. */
struct build_id {
	u8 bytes[BUILD_ID_MAX];
	u8 size;
};

void build_id__init(struct build_id *id, const void *bytes, size_t size);

/* Return 0, or -ENODATA if there is no id. */
int build_id__from_elf(struct build_id *id, Elf *elf);

/* As above, or the errors of elf_file__open(). */
int build_id__from_file(struct build_id *id, const char *path);

/* An id equals itself padded with zeros, which is how older recordings hold short ones. */
bool build_id__equal(const struct build_id *a, const struct build_id *b);

/* Return @hex. */
char *build_id__format(const struct build_id *id, char hex[BUILD_ID_HEX_SIZE]);

#endif /* BRTYPE_TOOLS_BINARY_BUILD_ID_H */
