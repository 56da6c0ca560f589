/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What no system call tells of a page: which code it holds, or that it is shared or holds clocks.
 *
 * That is in /proc/self/maps, and another thread could notice the descriptor. So a table is
 * kept, and read again only when it is known to be out of date.
 */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_CODE_H
#define BRTYPE_TOOLS_LIBBRTYPE_CODE_H

#include "tools/live/vma.h"

enum mapping_kind {
	MAPPING_ORDINARY,
	MAPPING_VDSO,
	MAPPING_CLOCKS,
};

/* @name_hash is that of a file's path. */
struct known_mapping {
	struct vma vma;
	enum mapping_kind kind;
	u32 name_hash;
};

/* These two are safe anywhere, and make no system call. */
void code__expire(void);
void code__expire_range(u64 start, u64 size);

void code__after_fork(void);

/* The rest is for a thread that has all signals blocked. */

/*
 * Bring the table up to date if it has expired, or in any case if @is_wrong. Return a number
 * that changes with the table, or 0 if there is none.
 */
unsigned int code__update(bool is_wrong);

/* Call this for each sample. It returns false if the table costs the process too much. */
bool code__is_affordable(void);

/* Find the first that ends after @addr. Return 0, -ENOENT, or -EBUSY if the table is changing. */
int code__next(u64 addr, struct known_mapping *mapping);

/* Get the name with its null byte, and return their size; or 0 if the mapping has changed. */
size_t code__name(const struct known_mapping *mapping, int tid, char *name, size_t size);

#endif /* BRTYPE_TOOLS_LIBBRTYPE_CODE_H */
