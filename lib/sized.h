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
	static const u64 masks[] = { 0,		  ~0ULL >> 56, ~0ULL >> 48,
				     ~0ULL >> 40, ~0ULL >> 32, ~0ULL >> 24,
				     ~0ULL >> 16, ~0ULL >> 8,  ~0ULL };

	return masks[size];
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
	static const u64 sign_bits[] = { 0,	      BIT_ULL(7),  BIT_ULL(15),
					 BIT_ULL(23), BIT_ULL(31), BIT_ULL(39),
					 BIT_ULL(47), BIT_ULL(55), BIT_ULL(63) };

	return (brt_get_le(bytes, size) ^ sign_bits[size]) - sign_bits[size];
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
