// SPDX-License-Identifier: GPL-2.0
/*
 * The ptrace source's scheduler, among made-up threads. The linker sends its calls of /proc and of
 * the clock here. A group of threads must get one sample for each period of its CPU time.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/base/clock.h"
#include "tools/base/ktap.h"
#include "tools/record/ptrace/scheduler.h"

#define US	    NSEC_PER_USEC
#define MS	    NSEC_PER_MSEC
#define PERIOD	    (10 * MS)
#define START	    (100 * NSEC_PER_SEC)
#define DURATION    (20 * NSEC_PER_SEC)
#define NR_GROUPS   2
#define MAX_THREADS 7000

/**
 * struct group - threads of one kind
 * @nr: how many. They take turns, evenly spread over the cycle.
 * @burst: each runs for so long
 * @cycle: in every so much time
 * @samples: what they must get together
 * @tolerance: how far that may be missed
 * @life: if not 0, each lives so long, one after the other
 * @from: they sleep until then. If it is negative, they ran before the recording began.
 */
struct group {
	unsigned int nr;
	u64 burst, cycle;
	unsigned int samples, tolerance;
	u64 life;
	s64 from;
};

enum {
	CAN_WAIT = 1,
	NO_SCHEDSTAT = 2,
	EVERY_OTHER_STOP_FAILS = 4,
};

static const struct scenario {
	const char *name;
	unsigned int flags;
	struct group groups[NR_GROUPS];
} scenarios[] = {
	{ "a busy thread", 0, { { 1, MS, MS, 2000, 5 } } },
	{ "a busy thread, by the ticks of its stat file",
	  NO_SCHEDSTAT,
	  { { 1, MS, MS, 2000, 5 } } },
	{ "a sample that fails is made up for",
	  EVERY_OTHER_STOP_FAILS,
	  { { 1, MS, MS, 2000, 10 } } },
	{ "time from before the recording",
	  0,
	  { { 1, MS, MS, 2000, 3, .from = -5000 * (s64)MS } } },
	{ "a thread at a quarter of another's rate",
	  CAN_WAIT,
	  { { 1, MS, MS, 2000, 5 }, { 1, 5 * MS, 20 * MS, 500, 5 } } },
	{ "a thread whose cycle is the period", 0, { { 1, PERIOD / 2, PERIOD, 1000, 20 } } },
	{ "a busy thread among sleepers", 0, { { 1, MS, MS, 2000, 20 }, { 2000, 0, MS, 0, 0 } } },
	{ "a sleeper that wakes halfway is found within a second",
	  0,
	  { { 1, MS, MS, 950, 50, .from = DURATION / 2 }, { 2000, 0, MS, 0, 0 } } },
	{ "a pool of light and heavy workers",
	  CAN_WAIT,
	  { { 100, 100 * US, 40 * MS, 500, 30 }, { 100, 300 * US, 40 * MS, 1500, 30 } } },
	{ "a pool that cannot be waited for", 0, { { 8, MS, 16 * MS, 1000, 30 } } },
	{ "processes that live for less than a period",
	  CAN_WAIT,
	  { { 6666, MS, MS, 2000, 200, .life = 3 * MS } } },
	{ "processes that live for ten periods",
	  CAN_WAIT,
	  { { 200, MS, MS, 2000, 200, .life = 100 * MS } } },
};

/* Its index is its id. @first is when its first burst begins. */
struct thread {
	struct scheduler_thread polled;
	const struct group *group;
	u64 birth, first, death;
	bool is_followed;
	unsigned int samples;
};

static const struct scenario *scenario;
static struct thread threads[MAX_THREADS];
static unsigned int nr_threads, nr_stops, nr_sleepers_stopped;
static u64 now;

static u64 age_of(const struct thread *thread)
{
	return min(now, thread->death) - min(now, thread->first);
}

static u64 runtime_of(const struct thread *thread)
{
	const struct group *group = thread->group;

	return age_of(thread) / group->cycle * group->burst +
	       min(age_of(thread) % group->cycle, group->burst);
}

/* Each has had a CPU once, to start. */
static u64 slices_of(const struct thread *thread)
{
	const struct group *group = thread->group;
	bool sleeps = group->burst < group->cycle;

	if (!group->burst || now < thread->first)
		return 1;
	return 2 + (sleeps ? age_of(thread) / group->cycle : 0);
}

static bool is_running(const struct thread *thread)
{
	return now >= thread->first && age_of(thread) % thread->group->cycle < thread->group->burst;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_close(int fd);
int __wrap_proc__open(pid_t tid, const char *name);
int __wrap_proc__reread(int fd, char *text, size_t size);
int __wrap_proc__stat(pid_t tid, struct proc_stat *stat);

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
	*time = (struct timespec){ now / NSEC_PER_SEC, now % NSEC_PER_SEC };
	return 0;
}

int __wrap_close(int fd)
{
	return 0;
}

int __wrap_proc__open(pid_t tid, const char *name)
{
	bool is_schedstat = !strcmp(name, "schedstat");

	return is_schedstat && scenario->flags & NO_SCHEDSTAT ? -ENOENT : 2 * tid + is_schedstat;
}

int __wrap_proc__reread(int fd, char *text, size_t size)
{
	const struct thread *thread = &threads[fd / 2];

	if (now >= thread->death)
		return -ESRCH;
	if (fd % 2)
		snprintf(text, size, "%llu 0 %llu\n", runtime_of(thread), slices_of(thread));
	else
		snprintf(text, size, "1 (t) %c 0 0 0 0 0 0 0 0 0 0 %llu 0 0 0 0 0 1\n",
			 is_running(thread) ? 'R' : 'S', runtime_of(thread) / (10 * MS));
	return 0;
}

int __wrap_proc__stat(pid_t tid, struct proc_stat *stat)
{
	char text[128];

	return __wrap_proc__reread(2 * tid, text, sizeof(text)) ?: proc__parse_stat(text, stat);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static bool take_sample(struct scheduler *scheduler, struct scheduler_thread *polled)
{
	nr_sleepers_stopped += !scheduler->can_wait && !is_running(&threads[polled->tid]);
	return true;
}

static void forget(struct scheduler *scheduler, struct scheduler_thread *polled)
{
	threads[polled->tid].is_followed = false;
	scheduler__remove(polled);
}

static void make_threads(const struct group *group)
{
	for (unsigned int i = 0; i < group->nr; i++) {
		u64 birth = START + i * group->life;

		threads[nr_threads++] = (struct thread){
			.group = group,
			.birth = birth,
			.first = group->life ? birth :
					       START + group->from + i * group->cycle / group->nr,
			.death = group->life ? birth + group->life : ~0ULL,
		};
	}
}

/* As the tracer does: follow the new threads, run a round, and finish the samples. */
static void run_round(struct scheduler *scheduler)
{
	static const struct scheduler_ops ops = { .due = take_sample, .ended = forget };
	struct thread *thread;

	for (thread = threads; thread < threads + nr_threads && thread->birth <= now; thread++) {
		if (thread->is_followed || now >= thread->death)
			continue;
		scheduler__add(scheduler, &thread->polled, (pid_t)(thread - threads), now == START);
		thread->is_followed = true;
	}
	scheduler__round(scheduler, &ops);
	for (thread = threads; thread < threads + nr_threads; thread++) {
		if (!thread->polled.is_sampled)
			continue;
		thread->polled.is_sampled = false;
		if (scenario->flags & EVERY_OTHER_STOP_FAILS && nr_stops++ % 2)
			scheduler__refund(scheduler, &thread->polled);
		else
			thread->samples++;
	}
}

static bool gets_its_samples(const struct group *group)
{
	unsigned int samples = 0, nr_stale = 0;

	for (const struct thread *thread = threads; thread < threads + nr_threads; thread++) {
		samples += thread->group == group ? thread->samples : 0;
		nr_stale += thread->is_followed && thread->death < now - NSEC_PER_SEC;
	}
	if (abs((int)samples - (int)group->samples) <= (int)group->tolerance && !nr_stale)
		return true;
	ktap_diag("%u samples for %u; %u threads have ended unnoticed", samples, group->samples,
		  nr_stale);
	return false;
}

static bool scenario_holds(void)
{
	struct scheduler scheduler;
	bool holds = true;

	now = START;
	nr_threads = nr_stops = nr_sleepers_stopped = 0;
	for (size_t i = 0; i < NR_GROUPS; i++)
		make_threads(&scenario->groups[i]);
	scheduler__init(&scheduler, PERIOD, scenario->flags & CAN_WAIT);
	for (; now < START + DURATION; now = scheduler.next_round)
		run_round(&scheduler);

	for (size_t i = 0; i < NR_GROUPS; i++)
		holds &= gets_its_samples(&scenario->groups[i]);
	if (nr_sleepers_stopped)
		ktap_diag("%u threads were stopped in their sleep", nr_sleepers_stopped);
	return holds && !nr_sleepers_stopped;
}

int main(void)
{
	ktap_begin(ARRAY_SIZE(scenarios));
	for (scenario = scenarios; scenario < scenarios + ARRAY_SIZE(scenarios); scenario++)
		ktap_result(scenario_holds(), "%s", scenario->name);
	return ktap_end();
}
