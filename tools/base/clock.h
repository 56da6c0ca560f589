/* SPDX-License-Identifier: GPL-2.0 */
/* Time in nanoseconds. */
#ifndef BRTYPE_TOOLS_BASE_CLOCK_H
#define BRTYPE_TOOLS_BASE_CLOCK_H

#include <time.h>

#include "lib/base.h"

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC  1000000000ULL

/* The ids of a thread's clocks that count ticks: all, and those in user space. 0 is the caller. */
#define TICK_CLOCK_OF(tid) ((int)(~(unsigned int)(tid) << 3 | 4))
#define USER_CLOCK_OF(tid) ((int)(~(unsigned int)(tid) << 3 | 5))

static inline u64 clock__now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* The time from now to @deadline, or 0 if that has passed. */
static inline struct timespec clock__until(u64 deadline)
{
	u64 now = clock__now();
	u64 left = deadline > now ? deadline - now : 0;

	return (struct timespec){ .tv_sec = left / NSEC_PER_SEC, .tv_nsec = left % NSEC_PER_SEC };
}

#endif /* BRTYPE_TOOLS_BASE_CLOCK_H */
