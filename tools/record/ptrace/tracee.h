/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting for the threads that the calling thread has seized. */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_TRACEE_H
#define BRTYPE_TOOLS_RECORD_PTRACE_TRACEE_H

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "lib/base.h"

/* With PTRACE_O_TRACESYSGOOD */
#define TRACEE_CALL_STOP (SIGTRAP | 0x80)

/* @event is a PTRACE_EVENT_*, or 0 if @signal is about to be delivered. */
struct tracee_stop {
	pid_t tid;
	bool has_ended;
	int event;
	int signal;
};

/*
 * Wait for @tid, or for any tracee if that is 0. With WNOHANG in @flags, fail with -EAGAIN.
 * With WNOWAIT the stop is only looked at, and keeps its signal even if the tracer dies.
 */
static inline int tracee__wait(pid_t tid, int flags, struct tracee_stop *stop)
{
	siginfo_t info = {};
	int failed = waitid(tid ? P_PID : P_ALL, tid, &info,
			    WEXITED | WSTOPPED | __WALL | __WNOTHREAD | flags);

	*stop = (struct tracee_stop){
		.tid = info.si_pid,
		.has_ended = info.si_code != CLD_TRAPPED,
		.event = info.si_status >> 8,
		.signal = info.si_status & 0xff,
	};
	return failed ? -errno : info.si_pid ? 0 : -EAGAIN;
}

/* Whether it comes from PTRACE_INTERRUPT or from a SIGCONT, and not from a stop of the job. */
static inline bool tracee__is_interrupted(const struct tracee_stop *stop)
{
	return stop->event == PTRACE_EVENT_STOP && stop->signal == SIGTRAP;
}

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_TRACEE_H */
