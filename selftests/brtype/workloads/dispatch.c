// SPDX-License-Identifier: GPL-2.0
/*
 * dispatch ROUNDS: a program of which a compiler cannot guess the hot path, the call that is worth
 * inlining, or the target of the indirect call.
 */
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

volatile unsigned long sink;

NOINLINE void usual_path(void)
{
	sink = sink + 2;
}

NOINLINE void rare_path(void)
{
	sink = sink + 3;
}

NOINLINE void same_line_path(void)
{
	sink = sink + 5;
}

NOINLINE void unused_path(void)
{
	sink = sink + 4;
}

NOINLINE void loop_step(void)
{
	sink = sink + 6;
}

volatile int trips = 8;

int usual_target(int number)
{
	return number + (int)sink;
}

int rare_target(int number)
{
	return number ^ (int)sink;
}

int (*volatile targets[])(int) = { rare_target, usual_target };

/* Too large to be inlined at -O2 without a profile */
void large(int number)
{
	sink = sink * 3 + number;
	sink = sink * 5 + number;
	sink = sink * 7 + number;
	sink = sink * 9 + number;
	sink = sink * 11 + number;
	sink = sink * 13 + number;
}

static inline __attribute__((always_inline)) void choose(int number)
{
	if (number % 10 != 9)
		usual_path();
	else
		rare_path();
	sink = sink + 1;
}

NOINLINE int work(int number, int mode)
{
	int (*target)(int) = targets[number % 16 != 0];

	choose(number);
	if (mode > 0)
		unused_path();
	sink = number % 4 ? 0 : (same_line_path(), 1);
	large(number);
	for (int left = trips; left; left--)
		loop_step();
	return target(number) + 1;
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? atol(argv[1]) * 1000000 : 0;
	unsigned int sum = 0;

	for (long i = 0; i < rounds; i++)
		sum += work((int)(i % 8000), argc - 2);
	printf("%u\n", sum);
	return 0;
}
