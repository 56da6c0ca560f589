// SPDX-License-Identifier: GPL-2.0
#include "tools/check/verify/stepper.h"
#include "tools/record/ptrace/tracee.h"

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
	CPU_SET(stepper->thread->scheduler.stat.cpu, &here);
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

	*stepper = (struct stepper){
		.ip = thread->hold->stopper.regs->user->ip,
		.tracer = tracer,
		.thread = thread,
	};

	/*
	 * A trap that finds SIGTRAP ignored or blocked resets its action to the default.
	 * One that finds it pending is merged with the program's.
	 */
	if (proc__status(thread->tid, &status) ||
	    ((status.ignored | status.pending) & proc__signal_bit(SIGTRAP)) ||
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
	struct tracee_stop stop;
	siginfo_t info;
	int err;

	/* Our trap may be queued behind a stop of the job, which the detach brings back. */
	do {
		if (ptrace(request, tid, NULL, NULL))
			return -EINTR;
		while ((err = tracee__wait(tid, WNOWAIT, &stop)) == -EINTR)
			;
		if (err || stop.has_ended)
			return -EINTR;
	} while (stop.event == PTRACE_EVENT_STOP);
	if (stop.event || ptrace(PTRACE_GETSIGINFO, tid, NULL, &info))
		return -EINTR;
	if (info.si_signo != SIGTRAP || (info.si_code != TRAP_TRACE && info.si_code != TRAP_HWBKPT))
		return is_exception(&info) ? -EFAULT : -EINTR;
	/* Taking the stop drops its signal, even if we die. */
	tracee__wait(tid, WNOHANG, &stop);
	stepper->ip = (unsigned long)info.si_addr;
	return 0;
}

int stepper__step(struct stepper *stepper, const u8 *code, const struct brt_insn *insn)
{
	const struct trace_cpu *cpu = stepper->tracer->cpu;
	pid_t tid = stepper->thread->tid;
	int err;

	if (!cpu->resists_stepping || !cpu->resists_stepping(code, insn->len))
		return run_to_trap(stepper, PTRACE_SINGLESTEP);
	if (cpu->break_at(tid, stepper->ip + insn->len))
		return -EOPNOTSUPP;
	err = run_to_trap(stepper, PTRACE_CONT);
	cpu->break_at(tid, 0);
	return err;
}

void stepper__end(struct stepper *stepper)
{
	struct traced_thread *thread = stepper->thread;

	set_blocked(stepper, stepper->blocked);
	if (stepper->pinned) {
		sched_setaffinity(thread->tid, sizeof(cpu_set_t), &stepper->thread_cpus);
		sched_setaffinity(0, sizeof(cpu_set_t), &stepper->own_cpus);
	}
	scheduler__restart(&stepper->tracer->tasks.scheduler, &thread->scheduler);
}
