// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/base/clock.h"
#include "tools/record/ptrace/hold.h"

#define LONGEST_HOLD (250 * NSEC_PER_MSEC)

#define USUAL_RELEASE (200 * NSEC_PER_USEC)

/* Most of so many wait for a thread to be given a CPU. */
#define MAX_BUSY   128
#define MAX_STARTS 4

#define STACK_SIZE (256 * 1024)

struct message {
	struct hold *hold;
	enum hold_news news;
};

static void tell(struct hold *hold, enum hold_news news)
{
	struct message message = { hold, news };

	TEMP_FAILURE_RETRY(write(hold->holds->news[1], &message, sizeof(message)));
}

static bool wait_until(sem_t *semaphore, u64 end)
{
	struct timespec limit = { end / NSEC_PER_SEC, end % NSEC_PER_SEC };

	return !TEMP_FAILURE_RETRY(sem_clockwait(semaphore, CLOCK_MONOTONIC, &limit));
}

static void wait_for_release(struct hold *hold)
{
	hold->is_held = true;
	tell(hold, HOLD_STOPPED);
	if (!wait_until(&hold->wake, clock__now() + LONGEST_HOLD)) {
		if (atomic_exchange(&hold->is_held, false))
			return;
		TEMP_FAILURE_RETRY(sem_wait(&hold->wake));
	}
	if (hold->task) {
		hold->task(hold->task_arg);
		sem_post(&hold->task_done);
	}
	if (hold->carries)
		hold->carried = carry__run(&hold->carry, &hold->stopper);
}

static void *serve(void *arg)
{
	struct hold *hold = arg;
	bool stays;

	TEMP_FAILURE_RETRY(sem_wait(&hold->wake));
	hold->result = STOP_REFUSED;
	hold->stopper.error = stopper__init(&hold->stopper);
	for (stays = !hold->stopper.error; stays;) {
		hold->result = stopper__stop(&hold->stopper, hold->tid);
		if (hold->result == STOP_IN_USER)
			wait_for_release(hold);
		stays = stopper__let_go(&hold->stopper);
		if (stays) {
			tell(hold, HOLD_OVER);
			TEMP_FAILURE_RETRY(sem_wait(&hold->wake));
		}
	}
	hold->thread_has_left = true;
	tell(hold, HOLD_OVER);
	return NULL;
}

int holds__init(struct holds *holds)
{
	*holds = (struct holds){};
	sched_getaffinity(0, sizeof(holds->cpus), &holds->cpus);
	return pipe2(holds->news, O_CLOEXEC | O_NONBLOCK) ? -errno : 0;
}

static bool start_thread(struct hold *hold)
{
	pthread_attr_t attr;
	int err;

	hold->pinned_to = CPU_SETSIZE;
	sem_init(&hold->wake, 0, 0);
	sem_init(&hold->task_done, 0, 0);
	pthread_attr_init(&attr);
	pthread_attr_setdetachstate(&attr, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	err = pthread_create(&hold->thread, &attr, serve, hold);
	pthread_attr_destroy(&attr);
	return !err;
}

/* @cpu is -1 for any. */
static void pin(const struct holds *holds, pthread_t thread, int cpu)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	if (cpu >= 0)
		CPU_SET(cpu, &one);
	pthread_setaffinity_np(thread, sizeof(one), cpu >= 0 ? &one : &holds->cpus);
}

/*
 * Waking a thread on an idle CPU takes longer than all else in a small sample, and that CPU would
 * be the held thread's, whose caches we would spoil. So our two threads take turns on this one,
 * unless the @thread_cpu is not known.
 */
static void share_cpu(struct holds *holds, struct hold *hold, int thread_cpu)
{
	int cpu = holds->pinned || thread_cpu < 0 || sched_getcpu() == thread_cpu ? -1 :
										    sched_getcpu();

	hold->stopper.may_spin = cpu >= 0;
	if (cpu >= 0) {
		holds->pinned = hold;
		pin(holds, pthread_self(), cpu);
	}
	if (cpu != hold->pinned_to)
		pin(holds, hold->thread, cpu);
	hold->pinned_to = cpu;
}

struct hold *holds__begin(struct holds *holds, pid_t tid, int cpu, struct stop_plan plan,
			  void *owner)
{
	struct hold *idle = SLIST_FIRST(&holds->idle), *hold;

	/* Starting a thread is work that the samples in hand would wait for. */
	if (holds->nr_busy == MAX_BUSY || (!idle && holds->nr_started == MAX_STARTS))
		return NULL;
	holds->nr_started += !idle;
	hold = idle ?: xcalloc(1, sizeof(*hold));
	hold->holds = holds;
	hold->owner = owner;
	hold->tid = tid;
	hold->carries = false;
	hold->carried = NULL;
	hold->stopper.plan = plan;
	if (idle) {
		SLIST_REMOVE_HEAD(&holds->idle, link);
	} else if (!start_thread(hold)) {
		free(hold);
		return NULL;
	}
	share_cpu(holds, hold, plan.burst ? -1 : cpu);
	sem_post(&hold->wake);
	holds->nr_busy++;
	return hold;
}

void holds__new_round(struct holds *holds)
{
	holds->nr_started = 0;
}

struct hold *holds__next(struct holds *holds, enum hold_news *news)
{
	struct message message;

	if (read(holds->news[0], &message, sizeof(message)) != sizeof(message))
		return NULL;
	*news = message.news;
	return message.hold;
}

bool hold__release(struct hold *hold, void (*task)(void *arg), void *arg)
{
	if (!atomic_exchange(&hold->is_held, false))
		return false;
	hold->task = task;
	hold->task_arg = arg;
	sem_post(&hold->wake);
	if (task)
		TEMP_FAILURE_RETRY(sem_wait(&hold->task_done));
	/* It needs our CPU to let go. Yielding would cost us our turn on a busy machine. */
	else if (hold == hold->holds->pinned)
		ppoll(&(struct pollfd){ hold->holds->news[0], POLLIN, 0 }, 1,
		      &(struct timespec){ .tv_nsec = USUAL_RELEASE }, NULL);
	return true;
}

void hold__end(struct hold *hold)
{
	hold->holds->nr_busy--;
	if (hold == hold->holds->pinned) {
		hold->holds->pinned = NULL;
		pin(hold->holds, pthread_self(), -1);
	}
	if (!hold->thread_has_left) {
		SLIST_INSERT_HEAD(&hold->holds->idle, hold, link);
		return;
	}
	stopper__exit(&hold->stopper);
	free(hold);
}
