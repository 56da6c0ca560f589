// SPDX-License-Identifier: GPL-2.0
#include "tools/libbrtype/clock.h"
#include "tools/libbrtype/cpu.h"

#define FADE	  8
#define RATIO_ONE 1024ULL

u64 clock__read(int id)
{
	struct timespec time = {};

	sys(clock_gettime, id, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* Short and long threads then weigh by their CPU time. */
static u64 first_period(int tid, u64 period)
{
	u64 random = (clock__read(CLOCK_MONOTONIC) ^ (u64)tid << 32) * 0x9e3779b97f4a7c15ULL;

	return 1 + (random ^ random >> 29) % period;
}

static void set_timer(struct thread_clock *clock, u64 expiry)
{
	const struct itimerspec next = { .it_value = { (long)(expiry / NSEC_PER_SEC),
						       (long)(expiry % NSEC_PER_SEC) } };

	clock->expiry = expiry;
	sys(timer_settime, clock->timer, TIMER_ABSTIME, &next, NULL);
}

/* A thread's user time advances only at the ticks that find it in user space. */
bool thread_clock__start(struct thread_clock *clock, int tid, u64 period)
{
	const struct sigevent event = {
		.sigev_notify = SIGEV_THREAD_ID,
		.sigev_signo = CLOCK_SIGNAL,
		._sigev_un._tid = tid,
	};

	*clock = (struct thread_clock){};
	if (sys(timer_create, USER_CLOCK_OF(tid), &event, &clock->timer))
		return false;
	clock->period = period;
	set_timer(clock, clock__read(USER_CLOCK_OF(tid)) + first_period(tid, period));
	return true;
}

void thread_clock__stop(struct thread_clock *clock)
{
	if (clock->period)
		sys(timer_delete, clock->timer);
	clock->period = 0;
}

static void measure(const struct thread_clock *clock, struct time_measure *measure, int id)
{
	u64 now = clock__read(id);

	measure->recent = clock->is_measured ?
				  measure->recent - measure->recent / FADE + now - measure->last :
				  2 * clock->period;
	measure->last = now;
}

/*
 * A thread that shares its CPU can fall into step with the tick, and get too few or too many.
 * So the period is stretched by what the ticks have lately made of its true time.
 */
void thread_clock__set_again(struct thread_clock *clock)
{
	u64 now = clock__read(USER_CLOCK_OF(0)), ratio;

	measure(clock, &clock->ticked, TICK_CLOCK_OF(0));
	measure(clock, &clock->exact, CLOCK_THREAD_CPUTIME_ID);
	clock->is_measured = true;
	ratio = min(clock->ticked.recent * RATIO_ONE / (clock->exact.recent + 1), 4 * RATIO_ONE);
	/* An expiry that has passed would send the signal at once. */
	set_timer(clock, max(clock->expiry + clock->period * ratio / RATIO_ONE, now + 1));
}
