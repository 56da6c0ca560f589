// SPDX-License-Identifier: GPL-2.0
/*
 * quarters MILLISECONDS: leaf() has nearly all of that CPU time, three quarters for heavy() and
 * one for light(). It is also valid C++, and main.rs and main.go do the same.
 */
#include <stdlib.h>
#include <time.h>

#include "leaf.h"

static volatile unsigned long calls;

static __attribute__((noinline)) void heavy(void)
{
	leaf(3 * ROUNDS);
	calls++;
}

static __attribute__((noinline)) void light(void)
{
	leaf(ROUNDS);
	calls++;
}

int main(int argc, char **argv)
{
	clock_t end = argc == 2 ? atol(argv[1]) * (CLOCKS_PER_SEC / 1000) : 0;

	while (clock() < end) {
		heavy();
		light();
	}
	return 0;
}
