/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Arithmetic on all the lanes of a 64-bit word at once. String functions
 * compare 32 or 64 bytes in one instruction, which a loop would make slow.
 * @size is that of a lane: 1, 2, 4 or 8 bytes.
 */
#ifndef BRTYPE_LIB_LANES_H
#define BRTYPE_LIB_LANES_H

#include "lib/sized.h"

/* A word with @value in every lane. */
static inline u64 brt_lanes_repeat(u64 value, unsigned int size)
{
	static const u64 ones[] = {
		[1] = 0x0101010101010101,
		[2] = 0x0001000100010001,
		[4] = 0x0000000100000001,
		[8] = 1,
	};

	return (value & brt_size_mask(size)) * ones[size];
}

static inline u64 brt_lanes_signs(unsigned int size)
{
	return brt_lanes_repeat(1, size) << (8 * size - 1);
}

/* All ones in each lane whose sign bit is set, and zeros in the others. */
static inline u64 brt_lanes_negative(u64 word, unsigned int size)
{
	u64 signs = word & brt_lanes_signs(size);

	return signs | (signs - (signs >> (8 * size - 1)));
}

static inline u64 brt_lanes_add(u64 a, u64 b, unsigned int size)
{
	u64 signs = brt_lanes_signs(size);

	return ((a & ~signs) + (b & ~signs)) ^ ((a ^ b) & signs);
}

static inline u64 brt_lanes_sub(u64 a, u64 b, unsigned int size)
{
	u64 signs = brt_lanes_signs(size);

	return ((a | signs) - (b & ~signs)) ^ (~(a ^ b) & signs);
}

/* The comparisons give all ones for true. */
static inline u64 brt_lanes_nonzero(u64 word, unsigned int size)
{
	u64 rest = ~brt_lanes_signs(size);

	return brt_lanes_negative(((word & rest) + rest) | word, size);
}

static inline u64 brt_lanes_less(u64 a, u64 b, unsigned int size, bool is_signed)
{
	u64 differ = a ^ b;

	return brt_lanes_negative(
		(differ & (is_signed ? a : b)) | (~differ & brt_lanes_sub(a, b, size)), size);
}

static inline u64 brt_select_bits(u64 mask, u64 if_set, u64 if_clear)
{
	return (if_set & mask) | (if_clear & ~mask);
}

/* The low halves of lanes that have twice @size, side by side in 32 bits. */
static inline u64 brt_lanes_narrow(u64 word, unsigned int size)
{
	for (; size < 4; size *= 2) {
		word &= brt_lanes_repeat(brt_size_mask(size), 2 * size);
		word |= word >> 8 * size;
	}
	return (u32)word;
}

/* The other way: extend the lanes of @half to twice their @size. */
static inline u64 brt_lanes_widen(u32 half, unsigned int size, bool is_signed)
{
	u64 word = half, low = brt_size_mask(4);
	unsigned int step;

	for (step = 2; step >= size; step /= 2) {
		low = brt_lanes_repeat(brt_size_mask(step), 2 * step);
		word = (word | word << 8 * step) & low;
	}
	if (is_signed)
		word |= (brt_lanes_negative(word, size) & low) << 8 * size;
	return word;
}

/* Reverse the order of the pieces of @unit bits within each piece of @group bits. */
static inline u64 brt_lanes_reverse(u64 word, unsigned int unit, unsigned int group)
{
	static const u64 low_halves[] = {
		0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
		0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff,
	};

	for (; unit < group; unit *= 2)
		word = brt_select_bits(low_halves[__builtin_ctz(unit)], word >> unit, word << unit);
	return word;
}

#endif /* BRTYPE_LIB_LANES_H */
