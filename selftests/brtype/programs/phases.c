// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: phases MILLISECONDS
 *
 * Spend about so much CPU time in four equal phases, with no system call, and print the
 * nanoseconds that each has taken.
 */
#include <stdio.h>
#include <stdlib.h>

#include "tools/base/clock.h"

#define DEFINE_PHASE(name)                                       \
	static __attribute__((noipa)) void name(u64 end)         \
	{                                                        \
		do                                               \
			for (volatile int i = 0; i < 20000; i++) \
				;                                \
		while (clock__now() < end);                      \
	}

DEFINE_PHASE(phase_1)
DEFINE_PHASE(phase_2)
DEFINE_PHASE(phase_3)
DEFINE_PHASE(phase_4)

static u64 cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

int main(int argc, char **argv)
{
	static void (*const phases[])(u64) = { phase_1, phase_2, phase_3, phase_4 };
	u64 length = strtoull(argv[1], NULL, 10) * NSEC_PER_MSEC / ARRAY_SIZE(phases);

	for (size_t i = 0; i < ARRAY_SIZE(phases); i++) {
		u64 start = cpu_time();

		phases[i](clock__now() + length);
		printf("phase_%zu %llu\n", i + 1, cpu_time() - start);
	}
	return 0;
}
