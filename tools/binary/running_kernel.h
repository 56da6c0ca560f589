/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The running kernel and its modules. The kernel patches its text as it boots and as it
 * runs, so only its memory tells which instruction is at an address.
 */
#ifndef BRTYPE_TOOLS_BINARY_RUNNING_KERNEL_H
#define BRTYPE_TOOLS_BINARY_RUNNING_KERNEL_H

#include "tools/binary/kallsyms.h"

#define KERNEL_NAME "[kernel.kallsyms]"

/* The kernel, whose @module is "", or a module. The @start is 0 if addresses are hidden. */
struct kernel_part {
	char module[64];
	u64 start;
	u64 size;
	struct build_id id;
};

DEFINE_ARRAY(kernel_parts, struct kernel_part);

/* It is empty if there is none. */
struct build_id running_kernel__id(const char *module);

/* The kernel itself */
struct kernel_part running_kernel__core(const struct kallsyms *kallsyms);

/* By address. The caller frees the array. */
struct kernel_parts running_kernel__modules(void);

/* The path by which perf would name the module, for the caller to free. */
char *running_kernel__module_path(const char *module);

/* An image of the part's names, and of its text if /proc/kcore can be read; or NULL. */
struct image *running_kernel__copy(const struct kernel_part *part, const struct kallsyms *kallsyms);

/* Where the build-id cache at @cache keeps such an image. The caller frees the result. */
char *running_kernel__copy_path(const char *cache, const struct build_id *id);

#endif /* BRTYPE_TOOLS_BINARY_RUNNING_KERNEL_H */
