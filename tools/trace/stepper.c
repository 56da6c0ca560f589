// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/ptrace.h>

#include "tools/trace/stepper.h"

static void set_blocked(const struct stepper *stepper, u64 blocked)
{
	if (stepper->blocked & proc__signal_bit(SIGTRAP))
		ptrace(PTRACE_SETSIGMASK, stepper->thread->tid, sizeof(blocked), &blocked);
}

/* Taking turns on one CPU is several times as fast as waking each other on two. */
static bool pin(struct stepper *stepper)
{
	pid_t tid = stepper->thread->tid;
	cpu_set_t here;

	CPU_ZERO(&here);
	CPU_SET(stepper->thread->pace.stat.cpu, &here);
	if (sched_getaffinity(0, sizeof(here), &stepper->own_cpus) ||
	    sched_getaffinity(tid, sizeof(here), &stepper->thread_cpus))
		return false;
	sched_setaffinity(tid, sizeof(here), &here);
	sched_setaffinity(0, sizeof(here), &here);
	return true;
}

int stepper__begin(struct stepper *stepper, struct tracer *tracer, struct traced_thread *thread)
{
	struct proc_status status;

	*stepper = (struct stepper){ .ip = tracer->cpu->ip(), .tracer = tracer, .thread = thread };

	/* A trap that finds SIGTRAP ignored or blocked resets its action to the default. */
	if (proc__status(thread->tid, &status) || (status.ignored & proc__signal_bit(SIGTRAP)) ||
	    ptrace(PTRACE_GETSIGMASK, thread->tid, sizeof(stepper->blocked), &stepper->blocked))
		return -EOPNOTSUPP;
	set_blocked(stepper, stepper->blocked & ~proc__signal_bit(SIGTRAP));
	stepper->pinned = pin(stepper);
	return 0;
}

static bool is_exception(const siginfo_t *info)
{
	return info->si_code > SI_USER &&
	       (info->si_signo == SIGSEGV || info->si_signo == SIGBUS || info->si_signo == SIGILL ||
		info->si_signo == SIGFPE || info->si_signo == SIGTRAP);
}

static int run_to_trap(struct stepper *stepper, enum __ptrace_request request)
{
	pid_t tid = stepper->thread->tid;
	siginfo_t info;

	for (;;) {
		if (ptrace(request, tid, NULL, NULL) ||
		    tracer__wait_for(stepper->tracer, tid, &info) || info.si_code != CLD_TRAPPED)
			return -EINTR;
		if (info.si_status >> 8 != PTRACE_EVENT_STOP)
			break;
		/* Our trap may be queued behind this stop, so job control has to wait. */
		stepper->missed_stop = true;
	}
	if (info.si_status >> 8 || ptrace(PTRACE_GETSIGINFO, tid, NULL, &info))
		return -EINTR;
	if (info.si_signo != SIGTRAP || (info.si_code != TRAP_TRACE && info.si_code != TRAP_HWBKPT))
		return is_exception(&info) ? -EFAULT : -EINTR;
	stepper->ip = (unsigned long)info.si_addr;
	return 0;
}

int stepper__step(struct stepper *stepper, const u8 *code, const struct brt_insn *insn)
{
	const struct trace_cpu *cpu = stepper->tracer->cpu;
	pid_t tid = stepper->thread->tid;
	int err;

	if (!cpu->resists_stepping || !cpu->resists_stepping(code, insn->len)) {
		err = run_to_trap(stepper, PTRACE_SINGLESTEP);
	} else {
		if (cpu->load(tid) || cpu->break_at(stepper->ip + insn->len))
			return -EOPNOTSUPP;
		err = run_to_trap(stepper, PTRACE_CONT);
		if (!cpu->load(tid))
			cpu->break_at(0);
	}
	stepper->lost = err;
	return err;
}

bool stepper__end(struct stepper *stepper)
{
	struct traced_thread *thread = stepper->thread;

	set_blocked(stepper, stepper->blocked);
	if (stepper->pinned) {
		sched_setaffinity(thread->tid, sizeof(cpu_set_t), &stepper->thread_cpus);
		sched_setaffinity(0, sizeof(cpu_set_t), &stepper->own_cpus);
	}
	if (stepper->missed_stop)
		ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL);
	pace__restart(&stepper->tracer->pace, &thread->pace);
	return !stepper->lost;
}
