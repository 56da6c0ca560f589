// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/syscall.h>

#include "tools/live/proc.h"
#include "tools/record/ptrace/syscall_restart.h"
#include "tools/record/ptrace/tracee.h"
#include "tools/record/ptrace/transfer.h"

/* The range of the kernel's own codes for an interrupted call */
#define ERESTART_FIRST 512
#define ERESTART_LAST  516

/* Waits that do nothing until they end */
static const long plain_waits[] = {
	SYS_accept4,  SYS_clock_nanosleep, SYS_epoll_pwait, SYS_futex,	SYS_nanosleep, SYS_ppoll,
	SYS_pselect6, SYS_rt_sigtimedwait, SYS_wait4,	    SYS_waitid,
#ifdef __x86_64__
	SYS_accept,   SYS_epoll_wait,	   SYS_poll,	    SYS_select,
#endif
#if defined(__x86_64__) || defined(__aarch64__)
	SYS_semop,    SYS_semtimedop,
#endif
};

bool syscall_restart__can_hide(pid_t tid)
{
	char text[256], *at;
	size_t i;
	long nr;

	proc__read(tid, "syscall", text, sizeof(text));
	/* It may be running, or be in a page fault. */
	nr = strtol(text, &at, 10);
	if (at == text || nr < 0)
		return true;
	for (i = 0; i < ARRAY_SIZE(plain_waits); i++)
		if (nr == plain_waits[i])
			return true;
	return transfer__is_known(tid, nr, strtoull(at, NULL, 16));
}

static bool was_interrupted(s64 result)
{
	return result == -EINTR || (result <= -ERESTART_FIRST && result >= -ERESTART_LAST);
}

/* Whether the kernel would have dropped @signal unseen, had the thread not been traced. */
static bool is_ignored(pid_t tid, int signal)
{
	struct proc_status status;

	return !proc__status(tid, &status) && (status.ignored & proc__signal_bit(signal));
}

bool syscall_restart__is_needed(const struct trace_call *call, struct trace_ids ids)
{
	struct trace_call next;

	return call->nr == TRACE_CALL_FOREIGN || was_interrupted(call->result) ||
	       transfer__rest(call, ids, &next);
}

static int wait_for_stop(const struct syscall_restart *restart, struct tracee_stop *stop)
{
	int err;

	while ((err = tracee__wait(restart->regs->tid, WNOWAIT, stop)) == -EINTR)
		if (*restart->give_up)
			ptrace(PTRACE_INTERRUPT, restart->regs->tid, NULL, NULL);
	return err ?: stop->has_ended ? -ESRCH : 0;
}

/* Have the thread make @call. Fail with -EINTR if a signal that counts comes first. */
static int make_call(struct syscall_restart *restart, struct trace_call *call)
{
	unsigned int call_stops = 0;
	struct tracee_stop stop;
	int err;

	call->result = -ERESTARTNOINTR;
	err = restart->cpu->set_call(restart->regs, call);
	while (!err && call_stops < 2) {
		ptrace(PTRACE_SYSCALL, restart->regs->tid, NULL, NULL);
		err = wait_for_stop(restart, &stop);
		if (err || tracee__is_interrupted(&stop))
			continue;
		if (stop.signal == TRACEE_CALL_STOP) {
			call_stops++;
		} else if (stop.event || !is_ignored(stop.tid, stop.signal)) {
			restart->signal = stop.event ? 0 : stop.signal;
			err = -EINTR;
		}
	}
	err = err ?: restart->cpu->load(restart->regs);
	return err ?: restart->cpu->get_call(restart->regs, call) ? 0 : -ESRCH;
}

static void continue_transfer(struct syscall_restart *restart, struct trace_call *call,
			      struct trace_ids ids)
{
	bool continued = false, broken = false;
	struct trace_call next;

	while (!*restart->give_up && transfer__rest(call, ids, &next)) {
		continued = true;
		restart->signal = 0;
		if (make_call(restart, &next))
			break;
		/* One more turn brings the thread to the SIGPIPE, if there is one. */
		if (next.result == -EPIPE && !broken)
			broken = true;
		else if (next.result > 0)
			call->result += next.result;
		else if (!was_interrupted(next.result))
			break;
	}
	/* A send that has moved some bytes raises none. */
	if (broken && restart->signal == SIGPIPE && transfer__is_on_socket(call, ids))
		restart->signal = 0;
	if (continued)
		restart->cpu->set_call(restart->regs, call);
}

/* A handler's signal is blocked until it returns. */
static bool has_left_handler(const struct syscall_restart *restart, u64 caught)
{
	u64 blocked = 0;

	ptrace(PTRACE_GETSIGMASK, restart->regs->tid, sizeof(blocked), &blocked);
	return restart->was_blocked & ~blocked & caught;
}

void syscall_restart__run(struct syscall_restart *restart)
{
	const struct trace_cpu *cpu = restart->cpu;
	struct proc_status status;
	struct trace_call call;
	u64 signals;

	if (!cpu->get_call(restart->regs, &call) || (call.result <= 0 && call.result != -EINTR) ||
	    proc__status(restart->regs->tid, &status))
		return;
	/* The program's own signals cut a call with no tracer too. */
	signals = (status.pending & ~status.blocked) |
		  (restart->signal ? proc__signal_bit(restart->signal) : 0);
	if (cpu->forgets_calls &&
	    ((signals & ~status.ignored) || has_left_handler(restart, status.caught)))
		return;
	if (restart->signal && !(status.ignored & proc__signal_bit(restart->signal)))
		return;

	if (call.result != -EINTR) {
		continue_transfer(restart, &call,
				  (struct trace_ids){ status.pid, restart->regs->tid });
	} else if (call.nr != SYS_close) {
		/* Should a handler run after all, the kernel turns this back into EINTR. */
		call.result = -ERESTARTNOHAND;
		cpu->set_call(restart->regs, &call);
		restart->is_afresh = true;
	}
}
