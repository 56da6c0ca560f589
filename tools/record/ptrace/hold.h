/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Holding threads of a program for their samples.
 *
 * Each is traced by a thread of ours that does nothing else. Whatever keeps the main
 * thread, be it a slow page or a stalled disk, that one lets go after a short time.
 * All calls here are for the main thread.
 */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_HOLD_H
#define BRTYPE_TOOLS_RECORD_PTRACE_HOLD_H

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/queue.h>

#include "tools/record/carry.h"

/**
 * struct hold - one attempt to sample a thread
 * @owner: the caller's
 * @result: how it went
 * @stopper: what is known of the thread
 * @is_held: the thread has stopped, and has not been let go
 * @carries: set by the user before the release, to have @carry run then
 * @carry: see there
 * @carried: its result, which is the user's once the hold is over
 */
struct hold {
	void *owner;
	enum stop_result result;
	struct stopper stopper;
	atomic_bool is_held;
	bool carries;
	struct carry carry;
	struct computed_sample *carried;

	struct holds *holds;
	pid_t tid;
	pthread_t thread;
	bool thread_has_left;
	int pinned_to;
	sem_t wake;
	sem_t task_done;
	void (*task)(void *arg);
	void *task_arg;
	SLIST_ENTRY(hold) link;
};

/* @news[0] can be read when holds__next() has something. */
struct holds {
	int news[2];
	unsigned int nr_busy;
	unsigned int nr_started;
	cpu_set_t cpus;
	struct hold *pinned;
	SLIST_HEAD(, hold) idle;
};

enum hold_news {
	HOLD_STOPPED, /* in user space; call hold__release() */
	HOLD_OVER, /* call hold__end() */
};

int holds__init(struct holds *holds);

/* @cpu is where the thread runs. Return NULL if too many are under way. */
struct hold *holds__begin(struct holds *holds, pid_t tid, int cpu, struct stop_plan plan,
			  void *owner);

/* Only a few threads are started between two of these calls. */
void holds__new_round(struct holds *holds);

/* Return NULL if there is no news. */
struct hold *holds__next(struct holds *holds, enum hold_news *news);

/*
 * Let the thread go on, but first call any @task in the thread that traces it. Return
 * false if it was let go already; what was read of it is then of no use.
 */
bool hold__release(struct hold *hold, void (*task)(void *arg), void *arg);

void hold__end(struct hold *hold);

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_HOLD_H */
