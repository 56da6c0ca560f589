// SPDX-License-Identifier: GPL-2.0
/*
 * A sanitizer replaces libc's versions of these with ones that must not be called this early, or
 * in a signal handler. So the library has its own, which no other object sees.
 */
#include "lib/base.h"

typedef u64 __attribute__((aligned(1), may_alias)) word;

void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *left, const void *right, size_t size);
size_t strlen(const char *text);
int strcmp(const char *left, const char *right);

void *memcpy(void *to, const void *from, size_t size)
{
	const u8 *source = from;
	u8 *target = to;

	for (; size >= sizeof(word);
	     size -= sizeof(word), source += sizeof(word), target += sizeof(word))
		*(word *)target = *(const word *)source;
	while (size--)
		*target++ = *source++;
	return to;
}

void *memmove(void *to, const void *from, size_t size)
{
	if (to <= from)
		return memcpy(to, from, size);
	while (size--)
		((u8 *)to)[size] = ((const u8 *)from)[size];
	return to;
}

void *memset(void *to, int byte, size_t size)
{
	u8 *target = to;

	for (; size >= sizeof(word); size -= sizeof(word), target += sizeof(word))
		*(word *)target = (u8)byte * 0x0101010101010101ULL;
	while (size--)
		*target++ = byte;
	return to;
}

int memcmp(const void *left, const void *right, size_t size)
{
	const u8 *a = left, *b = right;

	for (; size; size--, a++, b++)
		if (*a != *b)
			return *a - *b;
	return 0;
}

size_t strlen(const char *text)
{
	size_t len = 0;

	while (text[len])
		len++;
	return len;
}

int strcmp(const char *left, const char *right)
{
	return memcmp(left, right, strlen(left) + 1);
}
