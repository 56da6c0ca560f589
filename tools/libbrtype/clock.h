/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A clock on a thread's CPU time that sends it a signal, and only while it is in user space.
 * Such a signal cannot cut a system call short. It sends one, and must then be set again.
 */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_CLOCK_H
#define BRTYPE_TOOLS_LIBBRTYPE_CLOCK_H

#include "tools/base/clock.h"
#include "tools/libbrtype/channel.h"

#define CLOCK_SIGSET BIT_ULL(CLOCK_SIGNAL - 1)

/* @recent is a sum of the latest increases of @last, in which older ones fade. */
struct time_measure {
	u64 last;
	u64 recent;
};

/**
 * struct thread_clock - a zeroed one is off
 * @period: 0 while it is off
 * @timer: the kernel's id
 * @expiry: the user time at which the timer is due
 * @is_measured: the next two have begun
 * @ticked: the thread's CPU time, as ticks have counted it
 * @exact: the same, as the scheduler has
 */
struct thread_clock {
	u64 period;
	int timer;
	u64 expiry;
	bool is_measured;
	struct time_measure ticked, exact;
};

/* As clock_gettime(), without libc */
u64 clock__read(int id);

bool thread_clock__start(struct thread_clock *clock, int tid, u64 period);
void thread_clock__stop(struct thread_clock *clock);

/* Call this in the thread itself, after each signal. */
void thread_clock__set_again(struct thread_clock *clock);

#endif /* BRTYPE_TOOLS_LIBBRTYPE_CLOCK_H */
