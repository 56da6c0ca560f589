// SPDX-License-Identifier: GPL-2.0
#include "leaf.h"

#define INLINE static inline __attribute__((always_inline))

static volatile unsigned long sink;

INLINE void mix(int number)
{
	sink = sink * 3 + number;
}

INLINE void step(int number)
{
	mix(number);
	if (number % 5 == 0)
		mix(-number);
}

/* Once the linker has dropped it, its addresses count from 0 and reach over the live code. */
void never_called(int rounds)
{
	step(rounds);
	__asm__ volatile(".skip 4096");
#pragma GCC unroll 128
	for (int i = 0; i < 128; i++)
		step(rounds + i);
}

__attribute__((noinline)) void leaf(int rounds)
{
	for (int i = 0; i < rounds; i++)
		step(i);
}
