// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/base/alloc.h"

_Noreturn void out_of_memory(void)
{
	fprintf(stderr, "%s: error: out of memory; free some, or raise the limit (ulimit -v)\n",
		program_invocation_short_name);
	exit(2);
}

static void *checked(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size));
}

void *xalign(size_t alignment, size_t size)
{
	void *memory;

	if (posix_memalign(&memory, alignment, size))
		out_of_memory();
	return memset(memory, 0, size);
}

void *xreallocarray(void *array, size_t count, size_t size)
{
	return checked(reallocarray(array, count ? count : 1, size));
}

char *xstrdup(const char *string)
{
	return checked(strdup(string));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *string;

	va_start(args, format);
	if (vasprintf(&string, format, args) < 0)
		out_of_memory();
	va_end(args);
	return string;
}

FILE *buffer__open(struct buffer *buffer)
{
	buffer->stream = open_memstream(&buffer->bytes, &buffer->size);
	if (!buffer->stream)
		out_of_memory();
	return buffer->stream;
}

char *buffer__close(struct buffer *buffer)
{
	if (fclose(buffer->stream))
		out_of_memory();
	return buffer->bytes;
}
