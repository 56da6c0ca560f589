/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hiding from a program that tracing woke it in a system call.
 *
 * Both a request to stop and an ignored signal wake a traced thread. The kernel
 * repeats most calls by itself, but some fail with EINTR and some return a short
 * count. The first kind is made again, and ended when its original time is up.
 * The second is continued, and the counts are added.
 */
#ifndef BRTYPE_TOOLS_TRACE_MEND_H
#define BRTYPE_TOOLS_TRACE_MEND_H

#include "tools/trace/calls.h"
#include "tools/trace/pace.h"

enum mend_state {
	MEND_NONE,
	MEND_WAIT, /* @call is being repeated until @deadline */
	MEND_TRANSFER, /* the registers hold a continuation of @call, and must be put back */
	MEND_STOPPED, /* job control woke the call, as it does without a tracer */
};

/* In any state but MEND_NONE, the thread must be resumed with PTRACE_SYSCALL. */
struct mend {
	enum mend_state state;
	bool entered;
	struct trace_call call;
	u64 deadline;
	s64 result_at_deadline;

	const struct trace_cpu *cpu;
	struct trace_ids ids;
	struct pace_thread *pace;
};

/* Each of these needs the thread's registers loaded. */

/*
 * The thread is about to be given @signal, or is in a PTRACE_EVENT_STOP if that
 * is 0. No transfer is continued if this is the @last stop that will be served.
 */
void mend__woken(struct mend *mend, int signal, bool last);
void mend__group_stopped(struct mend *mend);

/* At a system call stop. Return whether mend__woken() must follow, by PTRACE_INTERRUPT. */
bool mend__call_stopped(struct mend *mend);

#endif /* BRTYPE_TOOLS_TRACE_MEND_H */
