// SPDX-License-Identifier: GPL-2.0
/*
 * Print the nanoseconds that one debug trap costs, with no tracer and no signal:
 * a perf event merely counts the hits of a hardware breakpoint. A single step
 * raises the same exception.
 */
#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/base.h"
#include "tools/base/clock.h"
#include "uapi/brtype.h"

#define HITS 2000

static __attribute__((__noinline__)) void target(void)
{
	asm volatile("");
}

int main(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(attr),
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = (u64)target,
		.bp_len = sizeof(long),
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	int fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	u64 time = clock__now(), hits;

	if (fd < 0) {
		perror("trap: cannot open a breakpoint event; run as root");
		return 1;
	}
	for (int i = 0; i < HITS; i++)
		target();
	time = clock__now() - time;
	if (read(fd, &hits, sizeof(hits)) != sizeof(hits) || hits != HITS) {
		fprintf(stderr, "trap: the breakpoint did not count its hits\n");
		return 1;
	}
	printf("%llu\n", time / hits);
	return 0;
}
