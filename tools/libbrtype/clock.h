/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A clock on a thread's CPU time that sends it a signal, and only while it is in user space.
 * Such a signal cannot cut a system call short.
 */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_CLOCK_H
#define BRTYPE_TOOLS_LIBBRTYPE_CLOCK_H

#include <stdatomic.h>

#include "lib/base.h"

/*
 * glibc keeps this signal for changes of credentials. It lets no program block it, wait for it
 * or give it a handler, so no program uses it either.
 */
#define CLOCK_SIGNAL 33
#define CLOCK_SIGSET BIT_ULL(CLOCK_SIGNAL - 1)

enum clock_kind {
	CLOCK_OFF,
	CLOCK_CHANGING,
	CLOCK_TIMER, /* a POSIX timer, which expires at the kernel's tick */
	CLOCK_FIRST_EVENT, /* a perf event, with the length of the first period */
	CLOCK_EVENT,
};

/* @recent is a sum of the latest increases of @last, in which older ones fade. */
struct time_measure {
	u64 last;
	u64 recent;
};

/**
 * struct thread_clock - a zeroed one with a @page is off
 * @kind: what it is at present
 * @timer: the kernel's id
 * @expiry: the user time at which the timer is due
 * @is_measured: the next two have begun
 * @ticked: the thread's CPU time, as ticks have counted it
 * @exact: the same, as the scheduler has
 * @page: a perf event lives on, with no descriptor, as long as it is mapped here
 */
struct thread_clock {
	_Atomic enum clock_kind kind;
	int timer;
	u64 expiry;
	bool is_measured;
	struct time_measure ticked, exact;
	void *page;
};

/* Any thread may call these two, and at any time. */
void thread_clock__start(struct thread_clock *clock, int tid);
void thread_clock__stop(struct thread_clock *clock, int tid);

/* Call this at each signal. */
void thread_clock__tick(struct thread_clock *clock, int tid);

/* In a child, which has not inherited the clock */
void thread_clock__forget(struct thread_clock *clock);

#endif /* BRTYPE_TOOLS_LIBBRTYPE_CLOCK_H */
