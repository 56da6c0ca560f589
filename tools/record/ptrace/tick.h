/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A timer on a thread's CPU time that fires only while the thread is in user space.
 * A signal that is sent then cannot fall in a system call. It is a perf event.
 */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_TICK_H
#define BRTYPE_TOOLS_RECORD_PTRACE_TICK_H

#include <signal.h>

#include "lib/base.h"

/*
 * Try the timer on ourselves, with @signal, which the caller has blocked. Return
 * the shortest period that this machine keeps to, or 0 if there is no such timer.
 */
u64 tick__probe(int signal);

/* Return a descriptor or a negative errno. */
int tick__open(pid_t tid, u64 period);

int tick__set_period(int fd, u64 period);

/* Send @signal to the thread @to, once, at the first tick that falls in user space. */
int tick__arm(int fd, pid_t to, int signal);

/* The CPU time for which it has been armed */
u64 tick__elapsed(int fd);

static inline bool tick__sent(int fd, const siginfo_t *info)
{
	return info->si_code == POLL_HUP && info->si_fd == fd;
}

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_TICK_H */
