/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Following a process and all that it starts with ptrace, and stopping its
 * threads for samples, in ways that the program cannot tell.
 *
 * Detaching from a sleeping thread would wake it, but the end of its tracer
 * does not. So a tracer needs a process of its own, which exits to let go.
 */
#ifndef BRTYPE_TOOLS_TRACE_TRACER_H
#define BRTYPE_TOOLS_TRACE_TRACER_H

#include <signal.h>

#include "tools/container/hash.h"
#include "tools/trace/mend.h"
#include "tools/trace/snapshot.h"

/* The tracer's user owns @data, and frees it in forget(). */
struct traced_process {
	pid_t pid;
	pid_t parent;
	unsigned int nr_threads;
	void *data;

	struct maps *maps;
	UT_hash_handle hh;
};

struct traced_thread {
	pid_t tid;
	struct traced_process *process;
	char comm[PROC_COMM_SIZE];

	bool interrupted; /* it is on its way to a stop */
	bool sample_wanted;
	bool has_deadline;
	struct pace_thread pace;
	struct mend mend;
	LIST_ENTRY(traced_thread) deadline_link;
	UT_hash_handle hh;
};

enum tracer_event {
	TRACER_FOUND, /* it was there when we attached */
	TRACER_BORN,
	TRACER_EXEC,
	TRACER_RENAMED,
	TRACER_EXIT,
};

struct tracer;

/**
 * struct tracer_ops - what a tracer tells its user; only @sample is required
 * @sample: The thread was stopped in user space, and its registers are loaded.
 *	Return false if it was moved on to another stop, which is not yet served.
 * @sampled: The thread that @sample kept in its stop has been resumed. Work that
 *	can wait belongs here.
 * @event: the life of a thread
 * @forget: the process has ended, or has replaced its address space
 */
struct tracer_ops {
	bool (*sample)(struct tracer *tracer, struct traced_thread *thread);
	void (*sampled)(struct tracer *tracer);
	void (*event)(struct tracer *tracer, struct traced_thread *thread, enum tracer_event event);
	void (*forget)(struct traced_process *process);
};

/**
 * struct tracer - embed this in the user's state
 * @snapshot: the memory that the last look-ahead saw
 * @interpreter: the state in which it ended, or NULL if it could not start
 * @root: the process that was attached to, or 0 once it has ended
 * @root_is_held: it has not yet started its program
 */
struct tracer {
	const struct tracer_ops *ops;
	const struct trace_cpu *cpu;
	struct snapshot *snapshot;
	struct brt_thread *interpreter;
	pid_t root;
	bool root_is_held;

	struct traced_thread *threads;
	struct traced_process *processes;
	LIST_HEAD(, traced_thread) deadlines;
	struct pace pace;
	int child_signals;
	u64 next_sweep;
	pid_t awaited;
	bool sampling;
	bool leaving;
	bool warned_unreadable;
	int error;
};

/*
 * Attach to @pid, to take a sample for each @period nanoseconds of CPU time.
 * It is @held if it waits to exec a command. Failures are explained to the user;
 * -EOPNOTSUPP means that this CPU has no look-ahead.
 */
int tracer__attach(struct tracer *tracer, const struct tracer_ops *ops, pid_t pid, bool held,
		   u64 period);

/*
 * Serve the threads until @deadline, until @fd can be read or until the root
 * process ends. An error has been explained: -ECANCELED if we kept the
 * command from running.
 */
int tracer__run(struct tracer *tracer, int fd, u64 deadline);

/* Leave every thread fit to go on alone. The caller must exit soon after. */
void tracer__let_go(struct tracer *tracer);

/* The calls below are for ops->sample(). */

/* Compute the thread's stack. It fails if the process's memory is closed to us. */
int tracer__look_ahead(struct tracer *tracer, struct traced_thread *thread,
		       const struct brt_filter *filter, unsigned int depth,
		       struct brt_stack *stack);

/* Wait for the next stop or the end of @tid, without serving it. Other threads are served. */
int tracer__wait_for(struct tracer *tracer, pid_t tid, siginfo_t *info);

#endif /* BRTYPE_TOOLS_TRACE_TRACER_H */
