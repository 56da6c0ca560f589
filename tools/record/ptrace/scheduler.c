// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/base/clock.h"
#include "tools/record/ptrace/scheduler.h"

/* A thread is busy if it uses at least this fraction of a CPU, and warm if it uses any. */
#define BUSY_DIVISOR 8

#define WARM_CYCLE (100 * NSEC_PER_MSEC)
#define IDLE_CYCLE NSEC_PER_SEC

/* What polls may take of a round, or of a CPU if rounds are short */
#define MAX_POLLS_PER_MSEC 10

#define SHORT_BURST NSEC_PER_MSEC

/* In periods: what a thread may be owed, and what it may take out of the pool ahead of its time */
#define MOST_OWED   8
#define MOST_AHEAD  2
#define MOST_POOLED 32

/* Rounds come this seldom once nothing has needed one for the second time. */
#define RESTING_PAUSE (100 * NSEC_PER_MSEC)
#define TIME_TO_REST  (50 * NSEC_PER_MSEC)

#define POLLS_UNTIL_DEMOTION 8
#define CATCH_UP_SPEED	     3

/* A running thread's time is brought up to date at the scheduler's tick, at least this often. */
#define SCHEDULER_TICK (10 * NSEC_PER_MSEC)

#define SHORTEST_SLICE (100 * NSEC_PER_USEC)

/* Files are kept open only below this number, so that other work always finds a free one. */
static int max_kept_fd;

static void enqueue(struct scheduler_queue *queue, struct scheduler_thread *thread)
{
	TAILQ_INSERT_TAIL(&queue->threads, thread, link);
	thread->queue = queue;
	queue->nr++;
}

static void dequeue(struct scheduler_thread *thread)
{
	TAILQ_REMOVE(&thread->queue->threads, thread, link);
	thread->queue->nr--;
}

/* Random, so as not to fall into step with the program, and short enough to catch up. */
static void plan_round(struct scheduler *scheduler, u64 pause)
{
	scheduler->next_round = clock__now() + (u64)((double)pause * (0.45 + drand48()));
}

/*
 * A timer that is late by a time slice never finds a thread whose bursts are
 * shorter. Since Linux 6.12, the task with the shorter slice preempts the other.
 */
static void ask_to_wake_on_time(void)
{
	struct {
		u32 size, policy;
		u64 flags;
		s32 nice;
		u32 priority;
		u64 slice, deadline, period;
	} attr = {};

	prctl(PR_SET_TIMERSLACK, 1L);
	/* Where this is allowed, many busy threads do not crowd us out. */
	setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) - 10);
	if (syscall(SYS_sched_getattr, 0, &attr, sizeof(attr), 0) || attr.policy != SCHED_OTHER)
		return;
	attr.slice = SHORTEST_SLICE;
	syscall(SYS_sched_setattr, 0, &attr, 0);
}

void scheduler__init(struct scheduler *scheduler, u64 period, bool can_wait)
{
	unsigned int level;

	*scheduler = (struct scheduler){
		.period = period,
		.can_wait = can_wait,
		.queues[SCHEDULER_IDLE].cycle = IDLE_CYCLE,
		.queues[SCHEDULER_WARM].cycle = WARM_CYCLE,
		.queues[SCHEDULER_IDLE].polls_per_round = 8,
		.queues[SCHEDULER_WARM].polls_per_round = 32,
		.queues[SCHEDULER_BUSY].polls_per_round =
			BUSY_DIVISOR * sysconf(_SC_NPROCESSORS_ONLN),
		.queues[SCHEDULER_NEW].polls_per_round = 32,
	};
	for (level = 0; level < SCHEDULER_NR_LEVELS; level++)
		TAILQ_INIT(&scheduler->queues[level].threads);
	ask_to_wake_on_time();
	proc__raise_file_limit();
	max_kept_fd = getdtablesize() / 2;
	srand48(clock__now());
	plan_round(scheduler, scheduler->period);
}

void scheduler__remove(struct scheduler_thread *thread)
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
static void read_schedstat(struct scheduler_thread *thread, u64 *runtime, u64 *slices)
{
	char text[80], *at;

	*runtime = *slices = 0;
	if (read_kept(thread->tid, "schedstat", &thread->schedstat_fd, text, sizeof(text)))
		return;
	*runtime = strtoull(text, &at, 10);
	strtoull(at, &at, 10);
	*slices = strtoull(at, NULL, 10);
}

static void add_owed(struct scheduler *scheduler, struct scheduler_thread *thread, s64 time)
{
	s64 period = (s64)scheduler->period;

	thread->owed = min(thread->owed + time, MOST_OWED * period + 2 * (s64)SCHEDULER_TICK);
	scheduler->owed = min(scheduler->owed + time, MOST_POOLED * period);
}

/*
 * A young thread is sampled when it is first found running, which gives short lives their share.
 * For the others, that would be a sample each too many.
 */
static void put_in_phase(const struct scheduler *scheduler, struct scheduler_thread *thread)
{
	thread->is_in_phase = true;
	if (!thread->was_sampled)
		thread->owed -= (s64)((double)scheduler->period * drand48());
}

void scheduler__add(struct scheduler *scheduler, struct scheduler_thread *thread, pid_t tid,
		    bool is_old)
{
	*thread = (struct scheduler_thread){ .tid = tid, .stat_fd = -1, .schedstat_fd = -1 };
	enqueue(&scheduler->queues[is_old ? SCHEDULER_WARM : SCHEDULER_NEW], thread);
	scheduler->last_needed = clock__now();
	thread->nr_added_at_child = ++scheduler->nr_added;
	if (!is_old)
		return;
	read_schedstat(thread, &thread->runtime, &thread->slices);
	if (!proc__stat(tid, &thread->stat) && !thread->slices)
		thread->runtime = thread->stat.runtime;
	thread->polled_at = clock__now();
	put_in_phase(scheduler, thread);
}

static bool may_use_pool(const struct scheduler *scheduler, const struct scheduler_thread *thread)
{
	return !scheduler->can_wait && thread->is_in_phase && scheduler->owed > 0 &&
	       thread->owed > -MOST_AHEAD * (s64)scheduler->period;
}

/* Whether the thread or the pool is owed a sample, once the time that it has @used is added */
static bool may_become_due(const struct scheduler *scheduler, const struct scheduler_thread *thread,
			   s64 used)
{
	return thread->owed + used >= 0 || (!scheduler->can_wait && scheduler->owed + used > 0);
}

static bool read_stat(struct scheduler_thread *thread)
{
	char text[1024];

	if (!read_kept(thread->tid, "stat", &thread->stat_fd, text, sizeof(text)) &&
	    !proc__parse_stat(text, &thread->stat))
		return true;
	thread->stat.state = 'X';
	return false;
}

/* With no new task since the last such child, this one has come and gone unseen. More may follow. */
static void note_ended_child(struct scheduler *scheduler, struct scheduler_thread *thread)
{
	if (scheduler->is_resting && thread->nr_added_at_child == scheduler->nr_added)
		scheduler->may_rest = false;
	thread->nr_added_at_child = scheduler->nr_added;
}

/* Return how active the thread has been since the last poll. */
static enum scheduler_level poll_thread(struct scheduler *scheduler,
					struct scheduler_thread *thread)
{
	u64 runtime, slices, used, elapsed, now, child_time = thread->stat.child_user_time;

	read_schedstat(thread, &runtime, &slices);
	if (slices && slices == thread->slices && runtime == thread->runtime &&
	    thread->stat.state != 'R' && thread->stat.state != 'Z')
		return SCHEDULER_IDLE;
	/* The state costs several times as much to read, and it matters only if a sample is due. */
	if (slices && runtime > thread->runtime &&
	    !may_become_due(scheduler, thread, (s64)(runtime - thread->runtime)))
		thread->stat.state = 'R';
	else if (!read_stat(thread))
		return SCHEDULER_IDLE;
	if (!slices)
		runtime = thread->stat.runtime;

	if (thread->stat.child_user_time != child_time)
		note_ended_child(scheduler, thread);

	now = clock__now();
	/* After an exec, the first thread's id can be that of a younger thread. */
	used = runtime - min(runtime, thread->runtime);
	elapsed = now - thread->polled_at;
	if (used)
		thread->burst = slices > thread->slices ? used / (slices - thread->slices) : used;
	if (!thread->is_in_phase && thread->polled_at && ++thread->age > POLLS_UNTIL_DEMOTION)
		put_in_phase(scheduler, thread);
	add_owed(scheduler, thread, (s64)used);
	thread->runtime = runtime;
	thread->slices = slices;
	thread->polled_at = now;
	if (used >= elapsed / BUSY_DIVISOR)
		return SCHEDULER_BUSY;
	return used || thread->stat.state == 'R' ? SCHEDULER_WARM : SCHEDULER_IDLE;
}

bool scheduler__is_bursty(const struct scheduler_thread *thread)
{
	return thread->is_in_phase && thread->burst &&
	       (thread->stat.state != 'R' || thread->burst < SHORT_BURST);
}

static bool is_due(const struct scheduler *scheduler, const struct scheduler_thread *thread,
		   enum scheduler_level activity)
{
	if (scheduler->is_extra_round && !thread->is_in_phase && !thread->was_sampled &&
	    thread->owed < (s64)scheduler->period)
		return false;
	if (thread->stat.state == 'R')
		return thread->owed >= 0 || may_use_pool(scheduler, thread);
	return scheduler->can_wait && thread->owed >= 0 && activity > SCHEDULER_IDLE &&
	       thread->stat.state == 'S' && scheduler__is_bursty(thread);
}

static unsigned int polls_for(const struct scheduler *scheduler,
			      const struct scheduler_queue *queue)
{
	u64 polls = 0, most = max(scheduler->period * MAX_POLLS_PER_MSEC / NSEC_PER_MSEC, 1U);

	if (queue->cycle)
		polls = queue->nr * scheduler->period / queue->cycle;
	if (queue->cycle == WARM_CYCLE && !scheduler->can_wait && scheduler->owed > 0)
		polls = most;
	polls = max(min(polls, most), (u64)queue->polls_per_round);
	return min(polls, (u64)queue->nr);
}

static void requeue(struct scheduler *scheduler, struct scheduler_thread *thread,
		    enum scheduler_level level)
{
	enum scheduler_level present = thread->queue - scheduler->queues;

	if (present == SCHEDULER_NEW || level >= present)
		thread->polls_below_queue = 0;
	else if (++thread->polls_below_queue % POLLS_UNTIL_DEMOTION)
		level = present;
	dequeue(thread);
	enqueue(&scheduler->queues[level], thread);
}

/* A first thread that has ended stands for its process until the others have. */
static bool has_ended(const struct proc_stat *stat)
{
	return stat->state == 'X' || (stat->state == 'Z' && stat->nr_threads <= 1);
}

void scheduler__round(struct scheduler *scheduler, const struct scheduler_ops *ops)
{
	unsigned int polls[SCHEDULER_NR_LEVELS], level;
	bool behind = false, any_active = false, is_needed = false;

	for (level = 0; level < SCHEDULER_NR_LEVELS; level++)
		polls[level] = polls_for(scheduler, &scheduler->queues[level]);
	for (level = 0; level < SCHEDULER_NR_LEVELS; level++) {
		while (polls[level]--) {
			struct scheduler_thread *thread =
				TAILQ_FIRST(&scheduler->queues[level].threads);
			enum scheduler_level activity =
				thread->is_sampled ? level : poll_thread(scheduler, thread);

			any_active |= activity > SCHEDULER_IDLE;
			is_needed |= activity > SCHEDULER_IDLE && !thread->is_left_out;
			requeue(scheduler, thread, activity);
			if (thread->is_sampled)
				continue;
			thread->is_sampled =
				is_due(scheduler, thread, activity) && ops->due(scheduler, thread);
			if (thread->is_sampled) {
				add_owed(scheduler, thread, -(s64)scheduler->period);
				thread->was_sampled = true;
			}
			behind |=
				activity > SCHEDULER_IDLE && thread->owed > (s64)scheduler->period;
			if (has_ended(&thread->stat))
				ops->ended(scheduler, thread);
		}
	}
	behind |=
		!scheduler->can_wait && scheduler->owed > 2 * (s64)scheduler->period && any_active;
	if (is_needed)
		scheduler->last_needed = clock__now();
	scheduler->is_resting = scheduler->may_rest && scheduler->period < RESTING_PAUSE &&
				clock__now() - scheduler->last_needed > TIME_TO_REST;
	if (scheduler->is_resting) {
		plan_round(scheduler, RESTING_PAUSE);
		return;
	}
	/* A thread that works in bursts can be missed several times in a row. */
	plan_round(scheduler, behind ? scheduler->period / CATCH_UP_SPEED : scheduler->period);
	scheduler->is_extra_round = behind && lrand48() % CATCH_UP_SPEED;
}

void scheduler__refund(struct scheduler *scheduler, struct scheduler_thread *thread)
{
	add_owed(scheduler, thread, (s64)scheduler->period);
}

void scheduler__write_off(struct scheduler *scheduler, struct scheduler_thread *thread)
{
	add_owed(scheduler, thread, -thread->owed);
}

void scheduler__allow_for(struct scheduler *scheduler, u64 start)
{
	u64 now = clock__now();

	if (scheduler->next_round < now)
		scheduler->next_round = now + min(now - start, scheduler->period);
}

void scheduler__share_wakeup(struct scheduler *scheduler, u64 time)
{
	if (scheduler->is_resting && scheduler->next_round > clock__now())
		scheduler->next_round = time;
}

void scheduler__restart(struct scheduler *scheduler, struct scheduler_thread *thread)
{
	poll_thread(scheduler, thread);
	scheduler__write_off(scheduler, thread);
	plan_round(scheduler, scheduler->period);
}
