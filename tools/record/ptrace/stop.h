/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Bringing a running thread to a stop in user space, and letting it go again.
 *
 * A traced thread is woken by signals that it ignores, so a thread is traced only for
 * the moment of its sample. PTRACE_INTERRUPT would wake it in a system call, so where
 * perf events are allowed it is stopped by an ignored signal from a tick instead.
 *
 * The calling thread is the tracer.
 */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_STOP_H
#define BRTYPE_TOOLS_RECORD_PTRACE_STOP_H

#include <stdatomic.h>
#include <time.h>

#include "tools/live/proc.h"
#include "tools/record/ptrace/cpu.h"
#include "tools/record/ptrace/tracee.h"

enum stop_result {
	STOP_IN_USER,
	STOP_IN_KERNEL, /* such time gives no sample, as with perf's :u */
	STOP_MISSED, /* it fell asleep or ended, or something else came first */
	STOP_REFUSED, /* we may not trace it */
};

/**
 * struct stop_plan - how to go about a stop
 * @burst: if not 0, the thread mostly sleeps, and runs for about so long at a time. It is then
 *	stopped at a random point of its next CPU time, however long that takes to come.
 * @is_first_thread: signals for its process are checked against it, so it is not traced for long
 * @only_if_on_cpu: it is not to be waited for while it waits for a CPU
 * @only_if_awake: it is not to be traced while it sleeps, however short its bursts are
 * @is_brief: it is interrupted at once, and not traced while it runs on to a tick
 */
struct stop_plan {
	u64 burst;
	bool is_first_thread;
	bool only_if_on_cpu;
	bool only_if_awake;
	bool is_brief;
};

/**
 * struct stopper - the state of one tracing thread
 * @may_spin: set by the user if the next thread runs on another CPU
 * @plan: set by the user
 * @regs: of the thread that stopped in user space
 * @stat: of that thread, as it was once it could no longer exec unseen
 * @status: likewise
 * @error: the reason for STOP_REFUSED
 * @has_prolonged_wait: an ignored signal has made a timeout start again
 */
struct stopper {
	bool may_spin;
	struct stop_plan plan;
	struct trace_regs *regs;
	struct proc_stat stat;
	struct proc_status status;
	int error;
	bool has_prolonged_wait;

	const struct trace_cpu *cpu;
	timer_t alarm;
	int tick;
	u64 tick_period;
	u64 armed_at;
	int tick_signal;
	bool has_stopped_at_tick;
	unsigned int nr_children;
};

/* Call this once, before any other thread is started. Return whether threads can be waited for. */
bool stop__init(const struct trace_cpu *cpu);

/* Make each tracing thread finish what it is doing soon. */
void stop__give_up(void);

/* These are called in the thread that is to trace. */
int stopper__init(struct stopper *stopper);
void stopper__exit(struct stopper *stopper);

/* Whatever the result, stopper__let_go() must follow. */
enum stop_result stopper__stop(struct stopper *stopper, pid_t tid);

/* Trace a thread that is about to stop by itself. If this succeeds, stopper__let_go() must follow. */
int stopper__seize(struct stopper *stopper, pid_t tid, const struct proc_status *status);

/*
 * Wait for the thread's next stop, with the alarm on. It fails at the time @end, or if the thread
 * sleeps in a call in which we could not hide an ignored signal.
 */
int stopper__wait(struct stopper *stopper, u64 end, struct tracee_stop *stop);
void stopper__set_alarm(const struct stopper *stopper, bool is_on);

/*
 * Detaching from a thread that has not stopped would wake it, but the end of its
 * tracer does not. Return false if the calling thread must exit for that reason.
 */
bool stopper__let_go(struct stopper *stopper);

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_STOP_H */
