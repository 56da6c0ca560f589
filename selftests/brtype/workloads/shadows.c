// SPDX-License-Identifier: GPL-2.0
/*
 * shadows MODE MILLISECONDS: run four equal steps for each request, after a read of a clock, a
 * system call or a read of its own status. The mode "phases" has a slow loop and a fast one.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define NR_LINKS (1U << 25)

static volatile unsigned int sink;

#define STEP(name, factor)                          \
	__attribute__((noipa)) void name(void)      \
	{                                           \
		for (int i = 0; i < 50; i++)        \
			sink = sink * (factor) + i; \
	}

STEP(first, 3)
STEP(second, 5)
STEP(third, 7)
STEP(last, 9)

__attribute__((noipa)) void slow(const unsigned int *links)
{
	unsigned int at = sink % NR_LINKS;

	for (int i = 0; i < 100000; i++)
		at = links[at];
	sink = at;
}

__attribute__((noipa)) void fast(void)
{
	unsigned int x = 1;

	for (int i = 0; i < 9900000; i++)
		x = x * 5 + i;
	sink += x;
}

static void run_phases(clock_t end)
{
	unsigned int *links = malloc(NR_LINKS * sizeof(*links));

	for (unsigned int i = 0; i < NR_LINKS; i++)
		links[i] = (i * 1664525 + 1013904223) % NR_LINKS;
	while (clock() < end) {
		slow(links);
		fast();
	}
}

static void check_untraced(int status)
{
	char text[1024] = "";

	if (pread(status, text, sizeof(text) - 1, 0) <= 0 || !strstr(text, "TracerPid:\t0\n")) {
		fputs("traced\n", stderr);
		exit(1);
	}
}

int main(int argc, char **argv)
{
	clock_t end = argc == 3 ? atol(argv[2]) * (CLOCKS_PER_SEC / 1000) : 0;
	int status = open("/proc/self/status", O_RDONLY);
	struct timespec now;

	if (end && !strcmp(argv[1], "phases"))
		run_phases(end);
	for (unsigned int i = 1; end && (i % 4096 || clock() < end); i++) {
		if (!strcmp(argv[1], "clock"))
			clock_gettime(CLOCK_MONOTONIC, &now);
		else if (!strcmp(argv[1], "status"))
			check_untraced(status);
		else
			getppid();
		first();
		second();
		third();
		last();
	}
	return !end;
}
