/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Choosing the threads to sample, by the CPU time that they use, without waking any.
 *
 * /proc is polled at random moments, about once a period, for the time that each thread is owed
 * samples for. Each round looks at some threads from each of a few queues, which hold threads of
 * similar activity, so that a crowd of idle ones does not hide a busy one.
 *
 * A thread that works in bursts is seldom found running. Where it can be waited for, it is due
 * all the same. Elsewhere the threads pool what they are owed, and any that is found running
 * takes a sample out of that.
 */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_SCHEDULER_H
#define BRTYPE_TOOLS_RECORD_PTRACE_SCHEDULER_H

#include <sys/queue.h>

#include "tools/live/proc.h"

/* In the order of polling, which keeps a stopped thread from waiting for many more polls. */
enum scheduler_level {
	SCHEDULER_NEW,
	SCHEDULER_IDLE,
	SCHEDULER_WARM,
	SCHEDULER_BUSY,
	SCHEDULER_NR_LEVELS
};

/**
 * struct scheduler_thread - embed this in each thread
 * @stat: as of the last poll that found a change
 * @runtime: CPU time, in nanoseconds
 * @slices: how often the thread was given a CPU, or 0 if the kernel does not say
 * @burst: how long it has lately run at a time
 * @is_in_phase: its samples need not begin with its first run
 * @owed: CPU time for which no sample was taken; negative if one was taken ahead
 * @is_sampled: a sample has been asked for, so it is not polled; the user clears this
 * @is_left_out: the user samples it in some other way at present
 * @polled_at: the last poll that gave a new @stat
 */
struct scheduler_thread {
	struct proc_stat stat;
	u64 runtime;
	u64 slices;
	u64 burst;
	bool is_in_phase;
	s64 owed;
	bool is_sampled;
	bool is_left_out;
	u64 polled_at;

	pid_t tid;
	unsigned int age;
	u64 nr_added_at_child;
	bool was_sampled;
	int stat_fd;
	int schedstat_fd;
	unsigned int polls_below_queue;
	struct scheduler_queue *queue;
	TAILQ_ENTRY(scheduler_thread) link;
};

struct scheduler_queue {
	TAILQ_HEAD(, scheduler_thread) threads;
	unsigned int nr;
	unsigned int polls_per_round;
	u64 cycle; /* if not 0, all are polled in about this time */
};

/*
 * @owed is the sum for all threads, within limits. @is_extra_round says that the next is only for
 * catching up, so that it must not add to a young thread's chances. The user sets @may_rest if
 * rounds are to be rare while only threads that are left out run.
 */
struct scheduler {
	u64 period;
	bool can_wait;
	s64 owed;
	bool may_rest;
	bool is_resting;
	u64 last_needed;
	u64 nr_added;
	u64 next_round;
	bool is_extra_round;
	struct scheduler_queue queues[SCHEDULER_NR_LEVELS];
};

/* @period is the CPU time for each sample. With @can_wait, a thread that sleeps can be due. */
void scheduler__init(struct scheduler *scheduler, u64 period, bool can_wait);

/* The time that a thread has used so far counts unless it @is_old. */
void scheduler__add(struct scheduler *scheduler, struct scheduler_thread *thread, pid_t tid,
		    bool is_old);
void scheduler__remove(struct scheduler_thread *thread);

/**
 * struct scheduler_ops - what a round finds
 * @due: The thread is due for a sample. Return whether one was asked for.
 * @ended: It has ended, and may be removed.
 */
struct scheduler_ops {
	bool (*due)(struct scheduler *scheduler, struct scheduler_thread *thread);
	void (*ended)(struct scheduler *scheduler, struct scheduler_thread *thread);
};

void scheduler__round(struct scheduler *scheduler, const struct scheduler_ops *ops);

/* The sample that was asked for could not be taken, and is still due. */
void scheduler__refund(struct scheduler *scheduler, struct scheduler_thread *thread);

/* The thread is sampled in some other way. */
void scheduler__write_off(struct scheduler *scheduler, struct scheduler_thread *thread);

/* Whether it runs so little, or so briefly, that it would be asleep by the time of a stop. */
bool scheduler__is_bursty(const struct scheduler_thread *thread);

/* A sample took from @start to now. However high the rate, the program must get time to run. */
void scheduler__allow_for(struct scheduler *scheduler, u64 start);

/* The caller will wake at @time anyway, so let that serve for a round that is not urgent. */
void scheduler__share_wakeup(struct scheduler *scheduler, u64 time);

/* Leave out the time that @thread has used up to now, and let it run before the next round. */
void scheduler__restart(struct scheduler *scheduler, struct scheduler_thread *thread);

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_SCHEDULER_H */
