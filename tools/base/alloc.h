/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation that ends the program with a message, and exit status 2, when memory runs out. */
#ifndef BRTYPE_TOOLS_BASE_ALLOC_H
#define BRTYPE_TOOLS_BASE_ALLOC_H

#include <stdio.h>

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

/* Bytes that are written with stdio. They end in a NUL that @size does not count. */
struct buffer {
	char *bytes;
	size_t size;
	FILE *stream;
};

FILE *buffer__open(struct buffer *buffer) __attribute__((returns_nonnull));

/* Return the bytes, for the caller to free. */
char *buffer__close(struct buffer *buffer) __attribute__((returns_nonnull));

#endif /* BRTYPE_TOOLS_BASE_ALLOC_H */
