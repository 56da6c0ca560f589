/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hiding from a program that tracing woke it in a system call.
 *
 * Both a request to stop and an ignored signal wake a traced thread. The kernel
 * repeats most calls by itself, but some fail with EINTR and some return a short
 * count. The first kind is made again, and ended when its original time is up.
 * The second is continued, and the counts are added.
 *
 * A signal for a whole process can wake one thread and be taken by another, so
 * that the first makes no stop. A thread that has been woken by one therefore
 * has its next few calls watched, which shows an EINTR in any case.
 */
#ifndef BRTYPE_TOOLS_TRACE_MEND_H
#define BRTYPE_TOOLS_TRACE_MEND_H

#include "tools/trace/calls.h"
#include "tools/trace/pace.h"

enum mend_state {
	MEND_NONE,
	MEND_WAIT, /* a call is being repeated until @deadline */
	MEND_TRANSFER, /* the registers hold a continuation of @call, and must be put back */
	MEND_STOPPED, /* job control woke the call, as it does without a tracer */
	MEND_HANDLER, /* a handler will return to the end of a call; see trace_cpu.forgets_calls */
};

/* The tracer sets the last group of members. */
struct mend {
	enum mend_state state;
	unsigned int calls_to_watch;
	bool entered;
	struct trace_call call;
	u64 deadline;
	s64 result_at_deadline;
	unsigned int nr_handlers;
	unsigned int calls_left;

	const struct trace_cpu *cpu;
	struct trace_ids ids;
	struct pace_thread *pace;
	bool has_siblings;
};

/* Whether the thread must be resumed with PTRACE_SYSCALL. */
static inline bool mend__watches_calls(const struct mend *mend)
{
	return mend->state != MEND_NONE || mend->calls_to_watch;
}

/* Before resuming the thread, give a sibling that an ignored signal has woken time to take it. */
void mend__give_way(const struct mend *mend);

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
