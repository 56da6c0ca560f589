// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/trace/clock.h"
#include "tools/trace/mend.h"

/* The range of the kernel's own codes for an interrupted call */
#define ERESTART_FIRST 512
#define ERESTART_LAST  516

/* A handler that makes more calls than this is taken to have left by longjmp(). */
#define HANDLER_CALLS_MAX 1000

#define CALLS_TO_WATCH 16
#define GIVE_WAY_TRIES 40
#define GIVE_WAY_USEC  100

/* This is far cheaper than reading the thread's status. */
static bool process_has_signal(pid_t tid)
{
	struct __ptrace_peeksiginfo_args first = { .flags = PTRACE_PEEKSIGINFO_SHARED, .nr = 1 };
	siginfo_t info;

	return ptrace(PTRACE_PEEKSIGINFO, tid, &first, &info);
}

void mend__give_way(const struct mend *mend)
{
	bool may_wait = mend->has_siblings && process_has_signal(mend->ids.tid);
	unsigned int tries = may_wait ? GIVE_WAY_TRIES : 0;
	struct proc_status status;

	while (tries-- && !proc__status(mend->ids.tid, &status) &&
	       (status.offered & status.ignored))
		usleep(GIVE_WAY_USEC);
}

/* Whether the kernel would have dropped @signal unseen, had the thread not been traced. */
static bool is_ignored(const struct mend *mend, int signal)
{
	struct proc_status status;

	return !proc__status(mend->ids.tid, &status) && (status.ignored & proc__signal_bit(signal));
}

static void begin_wait(struct mend *mend, const struct trace_call *call)
{
	u64 limit = call__time_limit(call, mend->ids, &mend->result_at_deadline);

	if (limit == CLOCK_NEVER && !mend->cpu->forgets_calls)
		return;
	mend->state = MEND_WAIT;
	mend->deadline = limit == CLOCK_NEVER ? limit : pace__asleep_since(mend->pace) + limit;
}

static void repeat(struct mend *mend, struct trace_call *call)
{
	if (mend->state != MEND_WAIT)
		begin_wait(mend, call);
	/* Should a handler run after all, the kernel turns this back into EINTR. */
	call->result = -ERESTARTNOHAND;
	if (mend->state == MEND_WAIT && clock__now() >= mend->deadline) {
		call->result = mend->result_at_deadline;
		mend->state = MEND_NONE;
	}
	mend->cpu->set_call(call);
}

static void begin_transfer(struct mend *mend, const struct trace_call *call,
			   struct trace_call *next)
{
	mend->state = MEND_TRANSFER;
	mend->call = *call;
	next->result = -ERESTARTNOHAND;
	mend->cpu->set_call(next);
}

static void end_transfer(struct mend *mend)
{
	if (mend->state != MEND_TRANSFER)
		return;
	mend->cpu->set_call(&mend->call);
	mend->state = MEND_NONE;
}

/* Leave the call as the handler of @signal must find it, and alone until that has returned. */
static void await_handler(struct mend *mend, int signal)
{
	struct proc_status status;
	struct trace_call call;

	if ((mend->state != MEND_HANDLER && !mend->cpu->get_call(&call)) ||
	    proc__status(mend->ids.tid, &status) || !(status.caught & proc__signal_bit(signal)))
		return;
	if (mend->state == MEND_WAIT) {
		call.result = -EINTR;
		mend->cpu->set_call(&call);
	}
	if (mend->state != MEND_HANDLER) {
		mend->nr_handlers = 0;
		mend->calls_left = HANDLER_CALLS_MAX;
	}
	mend->state = MEND_HANDLER;
	mend->nr_handlers++;
}

static void follow_handler(struct mend *mend)
{
	struct trace_call call;

	if (!mend->entered)
		return;
	if (!mend->nr_handlers || !mend->calls_left--)
		mend->state = MEND_NONE;
	else if (mend->cpu->get_call(&call) && call.nr == SYS_rt_sigreturn)
		mend->nr_handlers--;
}

void mend__woken(struct mend *mend, int signal, bool last)
{
	struct trace_call call, next;

	mend->entered = false;
	/* A handler must find the program's own registers. */
	end_transfer(mend);
	if (signal && mend->cpu->forgets_calls)
		await_handler(mend, signal);
	if (mend->state == MEND_WAIT && signal && !is_ignored(mend, signal))
		mend->state = MEND_NONE;
	if (mend->state == MEND_STOPPED || mend->state == MEND_HANDLER ||
	    !mend->cpu->get_call(&call))
		return;

	if (call.result == -EINTR) {
		if (!call__can_repeat(&call) || (signal && !is_ignored(mend, signal)))
			return;
		if (mend->has_siblings && (signal || mend->calls_to_watch))
			mend->calls_to_watch = CALLS_TO_WATCH;
		repeat(mend, &call);
	} else if (!last && call__continue(&call, mend->ids, &next)) {
		if (!signal || is_ignored(mend, signal))
			begin_transfer(mend, &call, &next);
	}
}

void mend__group_stopped(struct mend *mend)
{
	end_transfer(mend);
	if (mend->state != MEND_HANDLER)
		mend->state = MEND_STOPPED;
	mend->entered = false;
}

static bool was_interrupted(s64 result)
{
	return result == -EINTR || (result <= -ERESTART_FIRST && result >= -ERESTART_LAST);
}

bool mend__call_stopped(struct mend *mend)
{
	struct trace_call call, next;

	mend->entered = !mend->entered;
	if (mend->state == MEND_HANDLER) {
		follow_handler(mend);
		return false;
	}
	if (mend->state == MEND_STOPPED || !mend->cpu->get_call(&call)) {
		mend->state = MEND_NONE;
		return false;
	}
	if (mend->entered)
		return false;
	if (mend->state != MEND_TRANSFER) {
		if (call.result == -EINTR)
			return true;
		mend->state = MEND_NONE;
		mend->calls_to_watch -= !!mend->calls_to_watch;
		return false;
	}

	mend->call.result += max(call.result, 0);
	end_transfer(mend);
	return (call.result > 0 || was_interrupted(call.result)) &&
	       call__continue(&mend->call, mend->ids, &next);
}
