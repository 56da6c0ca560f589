/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sampling a process and all that it starts with ptrace, in ways that the program cannot tell.
 * A tracer needs a process of its own, in which all signals are blocked.
 */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_TRACER_H
#define BRTYPE_TOOLS_RECORD_PTRACE_TRACER_H

#include "tools/record/ptrace/hold.h"
#include "tools/record/ptrace/tasks.h"
#include "tools/record/sampler.h"

struct tracer;

/**
 * struct tracer_ops - what a tracer tells its user
 * @sample: The thread is held in user space. Call tracer__release() as soon as can be.
 * @carried: Optional. These stacks go on from the thread's last; see struct hold.
 * @lost: Optional. A sample was due, and could not be taken. The reason has been given once.
 * @event: as in struct tasks
 * @forget: likewise
 * @is_left_out: Optional. The thread is due, but has another source. That makes tracing optional.
 * @unwinds: as for sampler__init()
 */
struct tracer_ops {
	void (*sample)(struct tracer *tracer, struct traced_thread *thread);
	void (*carried)(struct traced_thread *thread, struct computed_sample *stacks);
	void (*lost)(struct traced_thread *thread);
	void (*event)(struct traced_thread *thread, enum task_event event);
	void (*forget)(struct traced_process *process);
	bool (*is_left_out)(struct traced_thread *thread);
	bool unwinds;
};

/**
 * struct tracer - embed this in the user's state
 * @sampler: has the last look-ahead
 * @may_trace: the kernel has let us trace it
 * @root: the process that was attached to, or 0 once it has ended
 */
struct tracer {
	const struct trace_cpu *cpu;
	struct sampler sampler;
	bool may_trace;
	pid_t root;

	const struct tracer_ops *ops;
	struct tasks tasks;
	struct holds holds;
	bool sampling;
	bool warned_refused;
	bool warned_slow;
};

/*
 * Follow @pid, to take a sample for each @period nanoseconds of CPU time. If it waits to exec a
 * command, then @reaper is its parent, which inherits all orphans; otherwise that is 0.
 * Failures are explained to the user; -EOPNOTSUPP means that this CPU has no look-ahead.
 */
int tracer__attach(struct tracer *tracer, const struct tracer_ops *ops, pid_t pid, pid_t reaper,
		   u64 period);

/* The same in steps, for several processes or for single threads. It leaves @root at 0. */
int tracer__init(struct tracer *tracer, const struct tracer_ops *ops, pid_t reaper, u64 period);
int tracer__follow(struct tracer *tracer, pid_t id, bool is_thread);

/* Take samples until @deadline, or until @fd can be read. */
void tracer__run(struct tracer *tracer, int fd, u64 deadline);

/* Leave every thread fit to go on alone, and report those that have ended. */
void tracer__let_go(struct tracer *tracer);

/* The calls below are for ops->sample(). */

/* Compute the thread's stack. It fails if the process's memory is closed to us. */
int tracer__look_ahead(struct tracer *tracer, struct traced_thread *thread,
		       struct brt_request request);

/*
 * Let the thread go on, with @task as for hold__release(). Return whether the last
 * look-ahead holds. If not, the sample has been counted as lost or is due again.
 */
bool tracer__release(struct tracer *tracer, struct traced_thread *thread, void (*task)(void *arg),
		     void *arg);

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_TRACER_H */
