// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/base/clock.h"
#include "tools/record/ptrace/privileges.h"
#include "tools/record/ptrace/stop.h"
#include "tools/record/ptrace/syscall_restart.h"
#include "tools/record/ptrace/tick.h"
#include "tools/record/ptrace/tracee.h"

/* It ends a tracing thread's wait, for a tick or for an alarm. */
#define WAKE_SIGNAL (SIGRTMAX - 1)

/* A thread that is slow to stop is looked at after the first time, and then ever more seldom. */
#define FIRST_ALARM (500 * NSEC_PER_USEC)
#define LAST_ALARM  (16 * NSEC_PER_MSEC)

/* How long to wait for the tick of a thread that sleeps, while it is untraced and while it is traced */
#define UNTRACED_PATIENCE (50 * NSEC_PER_MSEC)
#define TRACED_PATIENCE	  (10 * NSEC_PER_MSEC)

/* The same for one that works in bursts, and for a process's first thread that does */
#define BURST_PATIENCE	      (2 * NSEC_PER_SEC)
#define FIRST_THREAD_PATIENCE (100 * NSEC_PER_MSEC)

/* A shorter burst would be over before we had attached, so the thread is traced while it sleeps. */
#define LONG_BURST (4 * NSEC_PER_MSEC)

/* glibc's own. No thread can block it, and its handler ignores one that libc has not sent. */
#define SETXID_SIGNAL 33

/* A thread on another CPU stops sooner than we could sleep and wake. */
#define SPIN_TIME (100 * NSEC_PER_USEC)

/* A tick on a CPU with cold caches comes several times as late as the probe's did. */
#define COLD_TICK_FACTOR 3

#define USUAL_FORK NSEC_PER_MSEC

#define MAX_CHILDREN 64

/* The kernel's PROC_USER_INIT_INO */
#define FIRST_USER_NAMESPACE 0xeffffffd

static const struct trace_cpu *cpu;
static u64 tick_period;
static bool may_signal_anybody;
static atomic_bool giving_up;
static __thread volatile sig_atomic_t ticked;

static void note_wake(int signal, siginfo_t *info, void *context)
{
	ticked |= info->si_code == POLL_HUP;
}

bool stop__init(const struct trace_cpu *trace_cpu)
{
	const struct sigaction action = { .sa_sigaction = note_wake, .sa_flags = SA_SIGINFO };
	struct stat namespace;

	cpu = trace_cpu;
	tick_period = tick__probe(WAKE_SIGNAL);
	may_signal_anybody = !geteuid() && (stat("/proc/self/ns/user", &namespace) ||
					    namespace.st_ino == FIRST_USER_NAMESPACE);
	sigaction(WAKE_SIGNAL, &action, NULL);
	return tick_period;
}

void stop__give_up(void)
{
	giving_up = true;
}

int stopper__init(struct stopper *stopper)
{
	struct sigevent event = {
		.sigev_notify = SIGEV_THREAD_ID,
		.sigev_signo = WAKE_SIGNAL,
		._sigev_un._tid = gettid(),
	};
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, WAKE_SIGNAL);
	pthread_sigmask(SIG_UNBLOCK, &set, NULL);
	if (timer_create(CLOCK_MONOTONIC, &event, &stopper->alarm))
		return -errno;
	stopper->cpu = cpu;
	stopper->regs = xcalloc(1, cpu->regs_size);
	return 0;
}

void stopper__exit(struct stopper *stopper)
{
	timer_delete(stopper->alarm);
	free(stopper->regs);
}

/* It repeats, as it may come just before the wait that it is meant to end. */
static void set_alarm(const struct stopper *stopper, u64 period)
{
	struct timespec time = { .tv_nsec = (long)period };

	timer_settime(stopper->alarm, 0, &(struct itimerspec){ time, time }, NULL);
}

/* Such a thread is soon free again. */
static bool is_traced_by_us(pid_t tid)
{
	struct proc_status status;

	return !proc__status(tid, &status) && status.tracer && !tgkill(getpid(), status.tracer, 0);
}

static enum stop_result explain_failure(struct stopper *stopper, pid_t tid)
{
	struct proc_status status;
	struct proc_stat stat;

	stopper->error = -errno;
	/* Its last tracer may have been a thread of ours that has ended since. */
	if (is_traced_by_us(tid) || proc__status(tid, &status) ||
	    status.tracer != stopper->status.tracer || proc__stat(tid, &stat) ||
	    stat.state == 'Z' || stat.state == 'X')
		return STOP_MISSED;
	return STOP_REFUSED;
}

/* Return 0 if there is none that the thread would take and do nothing about. */
static int harmless_signal(pid_t tid, const struct proc_status *status)
{
	u64 usable = status->ignored & ~status->blocked;

	if (!may_signal_anybody && status->uid != getuid())
		return 0;
	if (usable & proc__signal_bit(SIGURG))
		return SIGURG;
	if (usable & proc__signal_bit(SIGWINCH))
		return SIGWINCH;
	/* An exec would take the handler away, but a first thread is the likely one to make that. */
	if (status->pid != tid &&
	    (status->caught & ~status->blocked & proc__signal_bit(SETXID_SIGNAL)))
		return SETXID_SIGNAL;
	return 0;
}

/*
 * An ignored signal for a traced thread is queued. If that thread is stopped, it wakes
 * another, where nobody can hide it. SIGCHLD is the one that comes often.
 */
static bool fears_sigchld(const struct stopper *stopper)
{
	return stopper->stat.nr_threads > 1 && !stopper->status.drops_sigchld &&
	       (stopper->status.ignored & proc__signal_bit(SIGCHLD));
}

/* The news of a traced child's end goes to its tracer, and only later to its parent. */
static int seize_child(pid_t pid, void *arg)
{
	struct stopper *stopper = arg;
	struct tracee_stop stop;

	if (stopper->nr_children++ >= MAX_CHILDREN)
		return 0;
	/* We may have it already. Another thread of ours might let it go too soon. */
	if (ptrace(PTRACE_SEIZE, pid, NULL, PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD) &&
	    tracee__wait(pid, WNOWAIT | WNOHANG, &stop) == -ECHILD)
		return is_traced_by_us(pid) ? -EBUSY : 0;
	return proc__for_each_child(pid, seize_child, stopper);
}

static int delay_sigchld(struct stopper *stopper)
{
	stopper->nr_children = 0;
	return proc__for_each_child(stopper->regs->tid, seize_child, stopper);
}

static void spin_for_stop(const struct stopper *stopper)
{
	u64 end = clock__now() + SPIN_TIME;
	struct tracee_stop stop;

	while (stopper->may_spin && clock__now() < end &&
	       tracee__wait(stopper->regs->tid, WNOWAIT | WNOHANG, &stop) == -EAGAIN)
		;
}

static bool is_running(pid_t tid)
{
	struct proc_stat stat;

	return !proc__stat(tid, &stat) && stat.state == 'R';
}

/* A tick that falls in the kernel does not fire, and the next comes a period later. */
static bool has_skipped_tick(const struct stopper *stopper)
{
	return tick__elapsed(stopper->tick) - stopper->armed_at >=
	       stopper->tick_period + max(stopper->tick_period, COLD_TICK_FACTOR * tick_period);
}

static void set_tick_period(struct stopper *stopper, u64 period)
{
	if (period != stopper->tick_period && !tick__set_period(stopper->tick, period))
		stopper->tick_period = period;
}

/*
 * That of the tick which tells user space from the kernel. It must not be a whole period late,
 * and a thread that works in bursts must not be sampled only at their start. A young thread
 * may not live to see a long one.
 */
static u64 deciding_period(const struct stopper *stopper)
{
	u64 spread = max(stopper->plan.burst, 4 * tick_period);

	if (stopper->plan.only_if_on_cpu)
		return tick_period;
	return COLD_TICK_FACTOR * tick_period + (stopper->plan.burst ? random() % spread : 0);
}

static bool is_traced_asleep(const struct stopper *stopper)
{
	return stopper->plan.burst && stopper->plan.burst < LONG_BURST;
}

static u64 traced_patience(const struct stopper *stopper)
{
	/* The thread may be waiting for one of the children that we hold. */
	if (!is_traced_asleep(stopper) || stopper->nr_children)
		return TRACED_PATIENCE;
	return stopper->plan.is_first_thread ? FIRST_THREAD_PATIENCE : BURST_PATIENCE;
}

/* The first tick decides whether this is time in user space. The thread is not yet traced. */
static enum stop_result see_in_user(struct stopper *stopper)
{
	u64 end = clock__now() + (stopper->plan.burst ? BURST_PATIENCE : UNTRACED_PATIENCE);
	u64 pause = max(FIRST_ALARM, 2 * COLD_TICK_FACTOR * tick_period);

	if (tick__arm(stopper->tick, gettid(), WAKE_SIGNAL))
		return STOP_MISSED;
	for (;; pause = min(4 * pause, UNTRACED_PATIENCE)) {
		if (!ticked)
			nanosleep(&(struct timespec){ .tv_nsec = (long)pause }, NULL);
		if (has_skipped_tick(stopper))
			return STOP_IN_KERNEL;
		if (ticked)
			return STOP_IN_USER;
		if (giving_up || stopper->plan.only_if_on_cpu ||
		    (clock__now() > end && !is_running(stopper->regs->tid)))
			return STOP_MISSED;
	}
}

static bool is_at_tick(const struct stopper *stopper, const struct tracee_stop *stop)
{
	siginfo_t info;

	return stop->tid && !stop->has_ended && !stop->event &&
	       stop->signal == stopper->tick_signal &&
	       !ptrace(PTRACE_GETSIGINFO, stop->tid, NULL, &info) &&
	       tick__sent(stopper->tick, &info);
}

static bool is_for_handler(const struct stopper *stopper, const struct tracee_stop *stop)
{
	return stop->tid && !stop->has_ended && !stop->event &&
	       (stopper->status.caught & proc__signal_bit(stop->signal)) &&
	       !is_at_tick(stopper, stop);
}

/*
 * Wait until the traced thread stops, or until its tick comes to us and leaves @stop->tid at 0.
 *
 * An ignored signal that comes just as we give up is not hidden from the thread. So we stay for a
 * while, unless it is in a call in which we could hide none.
 */
static bool await_tick(struct stopper *stopper, bool may_spin, struct tracee_stop *stop)
{
	u64 alarm = max(FIRST_ALARM, 4 * tick_period),
	    end = clock__now() + traced_patience(stopper);
	pid_t tid = stopper->regs->tid;

	*stop = (struct tracee_stop){};
	for (;; alarm = min(2 * alarm, LAST_ALARM)) {
		int err;

		set_alarm(stopper, alarm);
		if (may_spin)
			spin_for_stop(stopper);
		may_spin = false;
		err = ticked ? 0 : tracee__wait(tid, WNOWAIT, stop);
		/* Some programs take signals all the time. */
		while (!err && is_for_handler(stopper, stop) && clock__now() < end) {
			ptrace(PTRACE_CONT, tid, NULL, (long)stop->signal);
			err = tracee__wait(tid, WNOWAIT, stop);
		}
		if (!err || ticked)
			return true;
		if (err != -EINTR || giving_up)
			return false;
		if (!is_running(tid) && (clock__now() > end || !syscall_restart__can_hide(tid)))
			return !tracee__wait(tid, WNOWAIT | WNOHANG, stop);
	}
}

int stopper__wait(struct stopper *stopper, u64 end, struct tracee_stop *stop)
{
	pid_t tid = stopper->regs->tid;
	u64 alarm = FIRST_ALARM;
	int err;

	while ((err = tracee__wait(tid, WNOWAIT, stop)) == -EINTR) {
		if (giving_up || clock__now() > end ||
		    (!is_running(tid) && !syscall_restart__can_hide(tid)))
			return tracee__wait(tid, WNOWAIT | WNOHANG, stop);
		alarm = min(2 * alarm, LAST_ALARM);
		set_alarm(stopper, alarm);
	}
	return err;
}

void stopper__set_alarm(const struct stopper *stopper, bool is_on)
{
	set_alarm(stopper, is_on ? FIRST_ALARM : 0);
}

int stopper__seize(struct stopper *stopper, pid_t tid, const struct proc_status *status)
{
	stopper->regs->tid = tid;
	stopper->status = *status;
	stopper->tick = -EBADF;
	return ptrace(PTRACE_SEIZE, tid, NULL, PTRACE_O_TRACESYSGOOD) ? -errno : 0;
}

/* A fork that began before we seized the thread goes unreported. Return false if it has stopped. */
static bool outwait_fork(struct stopper *stopper)
{
	struct tracee_stop stop;

	ticked = false;
	if (stopper->tick >= 0)
		return !tick__arm(stopper->tick, gettid(), WAKE_SIGNAL) &&
		       await_tick(stopper, false, &stop) && !stop.tid;
	set_alarm(stopper, USUAL_FORK);
	return tracee__wait(stopper->regs->tid, WNOWAIT, &stop) == -EINTR;
}

static enum stop_result stop_by_tick(struct stopper *stopper, int signal)
{
	pid_t tid = stopper->regs->tid;
	struct tracee_stop stop;

	ticked = false;
	stopper->tick_signal = signal;
	if (is_traced_asleep(stopper))
		set_tick_period(stopper, deciding_period(stopper));
	stopper->armed_at = tick__elapsed(stopper->tick);
	if (tick__arm(stopper->tick, tid, signal) || proc__stat(tid, &stopper->stat))
		return STOP_MISSED;
	stopper->has_stopped_at_tick =
		await_tick(stopper, true, &stop) && is_at_tick(stopper, &stop);
	if (!stopper->has_stopped_at_tick)
		return STOP_MISSED;
	return is_traced_asleep(stopper) && has_skipped_tick(stopper) ? STOP_IN_KERNEL :
									STOP_IN_USER;
}

/* Once it is asked, we must see its stop, however late, to hide what that does to a call. */
static enum stop_result stop_by_interrupt(struct stopper *stopper)
{
	pid_t tid = stopper->regs->tid;
	struct tracee_stop stop;
	struct proc_stat stat;
	int err;

	if (!syscall_restart__can_hide(tid) || ptrace(PTRACE_INTERRUPT, tid, NULL, NULL))
		return STOP_MISSED;
	proc__stat(tid, &stopper->stat);
	set_alarm(stopper, LAST_ALARM);
	spin_for_stop(stopper);
	/* A first thread that has ended stays unreported while others live. */
	do {
		err = tracee__wait(tid, WNOWAIT, &stop);
	} while (err == -EINTR && !proc__stat(tid, &stat) && stat.state != 'Z');
	return !err && !stop.has_ended && tracee__is_interrupted(&stop) ? STOP_IN_USER :
									  STOP_MISSED;
}

static void close_tick(struct stopper *stopper)
{
	if (stopper->tick >= 0)
		close(stopper->tick);
	stopper->tick = -EBADF;
}

static int note_child(pid_t pid, void *newest)
{
	*(pid_t *)newest = pid;
	return 0;
}

/* LeakSanitizer and crash handlers clone such a child to trace its parent, and fail if we do. */
static bool expects_tracer(pid_t tid)
{
	struct proc_stat stat;
	pid_t newest = 0;

	proc__for_each_child(tid, note_child, &newest);
	return newest && !proc__stat(newest, &stat) && stat.ends_silently && !stat.has_exec &&
	       stat.state != 'Z' && stat.runtime < NSEC_PER_SEC;
}

static enum stop_result seize_and_stop(struct stopper *stopper)
{
	long options = PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD;
	pid_t tid = stopper->regs->tid;
	int signal;

	if (proc__status(tid, &stopper->status) || proc__stat(tid, &stopper->stat) ||
	    (stopper->tick < 0 && stopper->stat.state != 'R') || expects_tracer(tid))
		return STOP_MISSED;
	/* A fork then ends the attempt, so that delay_sigchld() misses no child. */
	if (fears_sigchld(stopper))
		options |= PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
	if (ptrace(PTRACE_SEIZE, tid, NULL, options))
		return explain_failure(stopper, tid);
	if (fears_sigchld(stopper)) {
		if (delay_sigchld(stopper))
			return STOP_MISSED;
		if ((stopper->nr_children || stopper->stat.had_children) &&
		    (!outwait_fork(stopper) || delay_sigchld(stopper) ||
		     proc__status(tid, &stopper->status)))
			return STOP_MISSED;
	}
	signal = stopper->tick >= 0 ? harmless_signal(tid, &stopper->status) : 0;
	return signal ? stop_by_tick(stopper, signal) : stop_by_interrupt(stopper);
}

enum stop_result stopper__stop(struct stopper *stopper, pid_t tid)
{
	enum stop_result result;
	struct trace_call call;

	stopper->regs->tid = tid;
	stopper->has_stopped_at_tick = false;
	stopper->has_prolonged_wait = false;
	ticked = false;
	stopper->tick =
		tick_period && !stopper->plan.is_brief ? tick__open(tid, tick_period) : -ENODEV;
	if (stopper->tick == -EMFILE || stopper->tick == -ESRCH)
		return STOP_MISSED;

	stopper->tick_period = tick_period;
	stopper->armed_at = 0;
	stopper->tick_signal = 0;
	stopper->nr_children = 0;
	if (stopper->tick < 0)
		stopper->plan.burst = 0;
	/* Only a signal can stop a thread in a burst that has yet to begin. */
	if (is_traced_asleep(stopper) &&
	    (stopper->plan.only_if_awake || proc__status(tid, &stopper->status) ||
	     !harmless_signal(tid, &stopper->status)))
		stopper->plan.burst = LONG_BURST;

	result = STOP_IN_USER;
	if (stopper->tick >= 0 && !is_traced_asleep(stopper)) {
		set_tick_period(stopper, deciding_period(stopper));
		result = see_in_user(stopper);
		set_tick_period(stopper, tick_period);
	}
	if (result == STOP_IN_USER)
		result = seize_and_stop(stopper);
	set_alarm(stopper, 0);
	/* A tick that has fired is off, and closing it can wait until the thread runs again. */
	if (!stopper->has_stopped_at_tick)
		close_tick(stopper);

	if (result || expects_tracer(tid) || cpu->load(stopper->regs))
		return result ?: STOP_MISSED;
	if (cpu->get_call(stopper->regs, &call))
		return STOP_IN_KERNEL;
	cpu->load_rest(stopper->regs);
	return STOP_IN_USER;
}

/* A stepper may have moved the thread on from our tick to a signal of its own. */
static int signal_to_deliver(const struct stopper *stopper, const struct tracee_stop *stop)
{
	if (stop->event || stop->signal == TRACEE_CALL_STOP || is_at_tick(stopper, stop))
		return 0;
	return stop->signal;
}

/* Return false if it is still traced. */
static bool detach(struct stopper *stopper, const struct tracee_stop *stop)
{
	struct syscall_restart restart = {
		.cpu = cpu,
		.regs = stopper->regs,
		.signal = signal_to_deliver(stopper, stop),
		.was_blocked = stop->tid == stopper->regs->tid ? stopper->status.blocked : 0,
		.give_up = &giving_up,
	};
	struct tracee_stop taken;
	struct trace_call call;

	stopper->regs->tid = stop->tid;
	/* This hands the news on to the real parent. */
	if (stop->has_ended)
		return !tracee__wait(stop->tid, WNOHANG, &taken);

	if (stop->event == PTRACE_EVENT_EXEC)
		privileges__warn_if_stripped(stop->tid);
	if (stop->signal != TRACEE_CALL_STOP && (!stop->event || tracee__is_interrupted(stop)) &&
	    !cpu->load(stopper->regs) && cpu->get_call(stopper->regs, &call)) {
		set_alarm(stopper, LAST_ALARM);
		syscall_restart__run(&restart);
		set_alarm(stopper, 0);
		stopper->has_prolonged_wait |= restart.is_afresh && restart.signal;
	}
	return !ptrace(PTRACE_DETACH, stop->tid, NULL, (long)restart.signal);
}

static bool detach_all(struct stopper *stopper)
{
	pid_t tid = stopper->regs->tid;
	struct tracee_stop stop;
	int err = tracee__wait(tid, WNOWAIT | WNOHANG, &stop);

	/* The thread goes before its children. A stepper leaves it in a stop that has been taken. */
	if (err == -EAGAIN)
		ptrace(PTRACE_DETACH, tid, NULL, NULL);
	else if (!err && !detach(stopper, &stop))
		return false;
	while (!(err = tracee__wait(0, WNOWAIT | WNOHANG, &stop)))
		if (!detach(stopper, &stop))
			return false;
	return err == -ECHILD;
}

bool stopper__let_go(struct stopper *stopper)
{
	bool is_free = detach_all(stopper);

	close_tick(stopper);
	return is_free;
}
