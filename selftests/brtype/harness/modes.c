// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "selftests/brtype/harness/modes.h"

char **mode_args;

int modes__main(const struct mode *modes, size_t nr, char **argv)
{
	size_t i;

	for (i = 0; argv[1] && i < nr; i++) {
		mode_args = argv + 2;
		if (!strcmp(argv[1], modes[i].name))
			return modes[i].run();
	}
	fprintf(stderr, "Usage: %s MODE [ARGUMENT]...\n", argv[0]);
	return 2;
}

void modes__fail(const char *condition, int line)
{
	fprintf(stderr, "%s: line %d: not true: %s (errno %d)\n", program_invocation_short_name,
		line, condition, errno);
	_exit(1);
}

static u64 thread_time_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000ULL + now.tv_nsec / 1000;
}

void spend_ms(unsigned int ms, void (*work)(void))
{
	u64 end = thread_time_us() + ms * 1000ULL;
	unsigned int i;

	while (thread_time_us() < end)
		for (i = 0; i < 20; i++)
			work();
}

static __attribute__((noinline)) void busy_leaf(volatile unsigned int *sum, unsigned int i)
{
	if (i % 3)
		*sum += i;
}

void busy_work(void)
{
	volatile unsigned int sum = 0;
	unsigned int i;

	for (i = 0; i < 2000; i++)
		busy_leaf(&sum, i);
}

bool is_done(void)
{
	return !access("done", F_OK);
}
