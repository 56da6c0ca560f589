/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Little-endian values of 1 to 8 bytes. To spare a branch on the size, each
 * function touches all 8 bytes at its pointer.
 */
#ifndef BRTYPE_LIB_SIZED_H
#define BRTYPE_LIB_SIZED_H

#include "lib/base.h"

static inline u64 brt_size_mask(unsigned int size)
{
	return ~0ULL >> (64 - 8 * size);
}

static inline s64 brt_sign_extend(u64 value, unsigned int size)
{
	return sign_extend64(value, 8 * size - 1);
}

/* @value is zero-extended. The result has stray bits above its size. */
static inline u64 brt_rotate_right(u64 value, unsigned int count, unsigned int size)
{
	unsigned int mask = 8 * size - 1;

	return value >> (count & mask) | value << (-count & mask);
}

static inline u64 brt_swap_le64(u64 value)
{
	return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? value : __builtin_bswap64(value);
}

static inline u64 brt_get_le64(const void *bytes)
{
	u64 value;

	__builtin_memcpy(&value, bytes, sizeof(value));
	return brt_swap_le64(value);
}

static inline void brt_put_le64(void *bytes, u64 value)
{
	value = brt_swap_le64(value);
	__builtin_memcpy(bytes, &value, sizeof(value));
}

static inline u64 brt_get_le(const void *bytes, unsigned int size)
{
	return brt_get_le64(bytes) & brt_size_mask(size);
}

/* A @size of 0 gives 0. */
static inline s64 brt_get_signed_le(const void *bytes, unsigned int size)
{
	unsigned int unused = -8 * size % 64;

	return (s64)(brt_get_le64(bytes) << unused) >> unused & -(s64) !!size;
}

/* Replace the bits of @mask. */
static inline void brt_merge_le64(void *bytes, u64 mask, u64 value)
{
	brt_put_le64(bytes, (brt_get_le64(bytes) & ~mask) | (value & mask));
}

static inline void brt_put_le(void *bytes, unsigned int size, u64 value)
{
	brt_merge_le64(bytes, brt_size_mask(size), value);
}

#endif /* BRTYPE_LIB_SIZED_H */
