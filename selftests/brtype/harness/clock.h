/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BRTYPE_SELFTESTS_HARNESS_CLOCK_H
#define BRTYPE_SELFTESTS_HARNESS_CLOCK_H

#include <time.h>

#include "lib/base.h"

/* The CPU time that the calling thread has used. */
static inline u64 thread_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#endif /* BRTYPE_SELFTESTS_HARNESS_CLOCK_H */
