/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation that ends the program with a message, and exit status 2, when memory runs out. */
#ifndef BRTYPE_TOOLS_BASE_ALLOC_H
#define BRTYPE_TOOLS_BASE_ALLOC_H

#include "lib/base.h"

/* uthash's containers do the same when this header comes before theirs. */
#define uthash_fatal(message) out_of_memory()
#define utarray_oom()	      out_of_memory()

_Noreturn void out_of_memory(void);

/* The memory is zeroed. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xalign(size_t alignment, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *string) __attribute__((returns_nonnull));
__printf(1, 2) char *xasprintf(const char *format, ...) __attribute__((returns_nonnull));

#endif /* BRTYPE_TOOLS_BASE_ALLOC_H */
