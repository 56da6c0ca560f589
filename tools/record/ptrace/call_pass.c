// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/base/clock.h"
#include "tools/record/ptrace/call_pass.h"
#include "tools/record/ptrace/syscall_restart.h"

/* For a thread that has only to be given a CPU */
#define PATIENCE (100 * NSEC_PER_MSEC)

#define MAX_THREADS_CHECKED 16

/* These start or end a task, or change who may trace it or what it may read. */
static const long unsafe_calls[] = {
	SYS_clone,  SYS_execve,	 SYS_execveat,	    SYS_exit,	      SYS_exit_group, SYS_prctl,
	SYS_ptrace, SYS_seccomp, SYS_pkey_mprotect, SYS_rt_sigreturn, SYS_clone3,
#ifdef __x86_64__
	SYS_fork,   SYS_vfork,
#endif
};

/* The kernel itself repeats these, with what is left of their timeouts. */
static const long repeated_waits[] = {
	SYS_futex,     SYS_clock_nanosleep,
	SYS_nanosleep, SYS_ppoll,
	SYS_pselect6,  SYS_restart_syscall,
	SYS_wait4,     SYS_waitid,
#ifdef __x86_64__
	SYS_pause,     SYS_poll,
	SYS_select,
#endif
};

static bool is_among(long nr, const long *calls, size_t size)
{
	while (size && calls[size - 1] != nr)
		size--;
	return size;
}

/* Test frameworks and runtimes look there for a debugger. */
static bool is_in_proc(pid_t tid, int fd)
{
	char link[64], start[sizeof("/proc/") - 1];

	snprintf(link, sizeof(link), "/proc/%d/fd/%d", tid, fd);
	return readlink(link, start, sizeof(start)) == sizeof(start) &&
	       !memcmp(start, "/proc/", sizeof(start));
}

bool call_pass__is_safe_call(pid_t tid, long nr, int argument)
{
	if (nr == SYS_read || nr == SYS_pread64 || nr == SYS_readv)
		return !is_in_proc(tid, argument);
	return nr >= 0 && !is_among(nr, unsafe_calls, ARRAY_SIZE(unsafe_calls));
}

static int refuse_child(pid_t pid, void *arg)
{
	return -EBUSY;
}

static int check_other_thread(pid_t tid, void *first)
{
	char text[32], *end;
	long nr;

	if (tid == *(pid_t *)first)
		return 0;
	proc__read(tid, "syscall", text, sizeof(text));
	nr = strtol(text, &end, 10);
	return end != text && is_among(nr, repeated_waits, ARRAY_SIZE(repeated_waits)) ? 0 : -EBUSY;
}

/*
 * The kernel does not drop an ignored signal that is aimed at a traced thread, and gives it to
 * another if that one is stopped. SIGCHLD, the one that comes often, is aimed at the parent, and
 * all else at the first thread.
 */
bool call_pass__is_safe_for(pid_t tid, const struct proc_status *status)
{
	if (!status->drops_sigchld && (status->ignored & proc__signal_bit(SIGCHLD)) &&
	    proc__for_each_child(tid, refuse_child, NULL))
		return false;
	return tid != status->pid || status->nr_threads <= 1 ||
	       (status->nr_threads <= MAX_THREADS_CHECKED &&
		!proc__for_each_thread(tid, check_other_thread, &tid));
}

bool call_pass__begin(struct stopper *stopper, int signal)
{
	struct tracee_stop stop;
	bool has_stopped;

	stopper__set_alarm(stopper, true);
	has_stopped = !stopper__wait(stopper, clock__now() + PATIENCE, &stop) && !stop.has_ended &&
		      !stop.event && stop.signal == signal;
	stopper__set_alarm(stopper, false);
	return has_stopped;
}

static bool run_to_call_stop(struct stopper *stopper, u64 end)
{
	struct tracee_stop stop;

	return !ptrace(PTRACE_SYSCALL, stopper->regs->tid, NULL, NULL) &&
	       !stopper__wait(stopper, end, &stop) && !stop.has_ended &&
	       stop.signal == TRACEE_CALL_STOP;
}

/* To detach here would make the call fail as if a signal had come, so the thread is sent on. */
static bool is_entering(const struct stopper *stopper, long nr)
{
	struct __ptrace_syscall_info info = {};

	if (ptrace(PTRACE_GET_SYSCALL_INFO, stopper->regs->tid, sizeof(info), &info) > 0 &&
	    info.op == PTRACE_SYSCALL_INFO_ENTRY && (long)info.entry.nr == nr)
		return true;
	ptrace(PTRACE_CONT, stopper->regs->tid, NULL, NULL);
	return false;
}

static bool has_returned_whole(struct stopper *stopper)
{
	const struct trace_ids ids = { stopper->status.pid, stopper->regs->tid };
	struct trace_call call;

	return !stopper->cpu->load(stopper->regs) && stopper->cpu->get_call(stopper->regs, &call) &&
	       !syscall_restart__is_needed(&call, ids);
}

/* Only in such a stop can a call be made again, and only there has arm64 all its registers. */
static bool run_to_signal_stop(struct stopper *stopper)
{
	pid_t tid = stopper->regs->tid;
	struct tracee_stop stop;
	int err;

	if (ptrace(PTRACE_INTERRUPT, tid, NULL, NULL) || ptrace(PTRACE_CONT, tid, NULL, NULL))
		return false;
	while ((err = tracee__wait(tid, WNOWAIT, &stop)) == -EINTR)
		;
	return !err && !stop.has_ended && tracee__is_interrupted(&stop);
}

bool call_pass__run(struct stopper *stopper, long nr, u64 end)
{
	bool has_returned;

	stopper__set_alarm(stopper, true);
	has_returned = run_to_call_stop(stopper, end) && is_entering(stopper, nr) &&
		       run_to_call_stop(stopper, end);
	stopper__set_alarm(stopper, false);
	if (has_returned && (stopper->cpu->forgets_calls || !has_returned_whole(stopper)))
		has_returned = run_to_signal_stop(stopper) && has_returned_whole(stopper);
	if (has_returned)
		stopper->cpu->load_rest(stopper->regs);
	return has_returned;
}
