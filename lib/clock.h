/* SPDX-License-Identifier: GPL-2.0 */
/* The counter from which the vDSO tells the time. */
#ifndef BRTYPE_LIB_CLOCK_H
#define BRTYPE_LIB_CLOCK_H

#include "lib/base.h"

/* On x86, Linux gives this segment the same limit that it puts into TSC_AUX. */
#define BRT_CPU_SEGMENT 0x7b
#define BRT_NODE_SHIFT	12

/**
 * struct brt_clock - one reading
 * @count: the TSC, or CNTVCT_EL0
 * @frequency: CNTFRQ_EL0. x86 does not tell, and has a common value here.
 * @cpu: on x86 the CPU's number, with its node's from BRT_NODE_SHIFT up
 */
struct brt_clock {
	u64 count;
	u64 frequency;
	u32 cpu;
};

/* Read this CPU's. In user space that raises SIGSEGV if PR_SET_TSC has forbidden it. */
static inline bool brt_clock_read(struct brt_clock *clock)
{
#if defined(__x86_64__)
	u32 low, high;
	bool has_cpu;

	asm volatile("lfence; rdtsc" : "=a"(low), "=d"(high) : : "memory");
	asm volatile("lsl %2, %0" : "=r"(clock->cpu), "=@ccz"(has_cpu) : "r"(BRT_CPU_SEGMENT));
	clock->count = (u64)high << 32 | low;
	clock->frequency = 2000000000;
	return has_cpu;
#elif defined(__aarch64__)
	asm volatile("isb; mrs %0, cntvct_el0; mrs %1, cntfrq_el0"
		     : "=r"(clock->count), "=r"(clock->frequency)
		     :
		     : "memory");
	return true;
#else
	return false;
#endif
}

#endif /* BRTYPE_LIB_CLOCK_H */
