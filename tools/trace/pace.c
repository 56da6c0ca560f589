// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tools/trace/clock.h"
#include "tools/trace/pace.h"

#define BUSY_POLLS_PER_CPU 8
#define IDLE_POLLS	   8
#define POLLS_UNTIL_IDLE   8

/* A running thread's time is brought up to date at the scheduler's tick, at least this often. */
#define SCHEDULER_TICK (10 * NSEC_PER_MSEC)

/* Files are kept open only below this number, so that other work always finds a free one. */
static int max_kept_fd;

static void enqueue(struct pace_queue *queue, struct pace_thread *thread)
{
	TAILQ_INSERT_TAIL(&queue->threads, thread, link);
	thread->queue = queue;
	queue->nr++;
}

static void dequeue(struct pace_thread *thread)
{
	TAILQ_REMOVE(&thread->queue->threads, thread, link);
	thread->queue->nr--;
}

/* Random, so as not to fall into step with the program, and short enough to catch up. */
static void plan_round(struct pace *pace)
{
	pace->next_round = clock__now() + (u64)((double)pace->period * (0.45 + drand48()));
}

void pace__init(struct pace *pace, u64 period)
{
	*pace = (struct pace){
		.period = period,
		.busy.polls_per_round = BUSY_POLLS_PER_CPU * sysconf(_SC_NPROCESSORS_ONLN),
		.idle.polls_per_round = IDLE_POLLS,
	};
	TAILQ_INIT(&pace->busy.threads);
	TAILQ_INIT(&pace->idle.threads);
	proc__raise_file_limit();
	max_kept_fd = getdtablesize() / 2;
	srand48(clock__now());
	plan_round(pace);
}

void pace__add(struct pace *pace, struct pace_thread *thread, pid_t tid)
{
	*thread = (struct pace_thread){ .tid = tid, .stat_fd = -1, .schedstat_fd = -1 };
	enqueue(&pace->busy, thread);
}

void pace__remove(struct pace_thread *thread)
{
	dequeue(thread);
	if (thread->stat_fd >= 0)
		close(thread->stat_fd);
	if (thread->schedstat_fd >= 0)
		close(thread->schedstat_fd);
}

static int read_kept(pid_t tid, const char *name, int *fd, char *text, size_t size)
{
	int err;

	if (*fd < 0)
		*fd = proc__open(tid, name);
	if (*fd < 0)
		return *fd;
	err = proc__reread(*fd, text, size);
	if (*fd > max_kept_fd) {
		close(*fd);
		*fd = -1;
	}
	return err;
}

/* Kernels without CONFIG_SCHED_INFO have no such file. */
static void read_schedstat(struct pace_thread *thread, u64 *runtime, u64 *slices)
{
	char text[80], *at;

	*runtime = *slices = 0;
	if (read_kept(thread->tid, "schedstat", &thread->schedstat_fd, text, sizeof(text)))
		return;
	*runtime = strtoull(text, &at, 10);
	strtoull(at, &at, 10);
	*slices = strtoull(at, NULL, 10);
}

/* Return whether the thread has run since the last poll, or wants to. */
static bool poll_thread(const struct pace *pace, struct pace_thread *thread)
{
	s64 most_owed = 4 * pace->period + 2 * SCHEDULER_TICK;
	u64 runtime, slices;
	char text[1024];
	bool changed;

	read_schedstat(thread, &runtime, &slices);
	if (slices && slices == thread->slices && runtime == thread->runtime &&
	    thread->stat.state != 'R')
		return false;
	if (read_kept(thread->tid, "stat", &thread->stat_fd, text, sizeof(text)) ||
	    proc__parse_stat(text, &thread->stat)) {
		thread->stat.state = 'X';
		return false;
	}
	if (!slices)
		runtime = thread->stat.runtime;

	changed = runtime != thread->runtime || slices != thread->slices;
	thread->owed = min(thread->owed + (s64)(runtime - thread->runtime), most_owed);
	thread->runtime = runtime;
	thread->slices = slices;
	thread->unchanged_since = clock__now();
	return changed || thread->stat.state == 'R';
}

void pace__round(struct pace *pace, bool (*due)(struct pace_thread *thread, void *arg), void *arg)
{
	unsigned int nr_idle = min(pace->idle.nr, pace->idle.polls_per_round);
	unsigned int nr_busy = min(pace->busy.nr, pace->busy.polls_per_round);
	unsigned int i;

	plan_round(pace);
	/* The busy ones come last, so that they do not wait in their stops for the other polls. */
	for (i = 0; i < nr_idle + nr_busy; i++) {
		struct pace_queue *queue = i < nr_idle ? &pace->idle : &pace->busy;
		struct pace_thread *thread = TAILQ_FIRST(&queue->threads);

		if (poll_thread(pace, thread))
			thread->idle_polls = 0;
		else if (thread->idle_polls < POLLS_UNTIL_IDLE)
			thread->idle_polls++;
		dequeue(thread);
		enqueue(thread->idle_polls < POLLS_UNTIL_IDLE ? &pace->busy : &pace->idle, thread);

		if (thread->stat.state == 'R' && thread->owed >= 0 && due(thread, arg))
			thread->owed -= pace->period;
	}
}

void pace__allow_for(struct pace *pace, u64 start)
{
	u64 now = clock__now();

	if (pace->next_round < now)
		pace->next_round = now + min(now - start, pace->period);
}

void pace__restart(struct pace *pace, struct pace_thread *thread)
{
	poll_thread(pace, thread);
	thread->owed = 0;
	plan_round(pace);
}

u64 pace__asleep_since(struct pace_thread *thread)
{
	u64 runtime, slices;

	read_schedstat(thread, &runtime, &slices);
	if (thread->stat.state == 'S' && slices == thread->slices + 1)
		return thread->unchanged_since;
	return clock__now();
}
