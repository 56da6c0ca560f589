// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "tools/base/clock.h"
#include "tools/libbrtype/clock.h"
#include "tools/libbrtype/cpu.h"
#include "tools/libbrtype/process.h"
#include "tools/live/event.h"

#define FADE	  8
#define RATIO_ONE 1024ULL
#define MIN_QUEUE 1024

extern void *__libc_stack_end;

/* Short and long threads then weigh by their CPU time. */
static u64 first_period(int tid)
{
	u64 random = (process__now() ^ (u64)tid << 32) * 0x9e3779b97f4a7c15ULL;

	return 1 + (random ^ random >> 29) % process.settings.period;
}

static struct timespec to_timespec(u64 time)
{
	return (struct timespec){ (long)(time / NSEC_PER_SEC), (long)(time % NSEC_PER_SEC) };
}

static u64 read_clock(int id)
{
	struct timespec time = {};

	sys(clock_gettime, id, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* A thread's user time advances only at the ticks that find it in user space. */
static bool start_timer(struct thread_clock *clock, int tid)
{
	u64 first = first_period(tid);
	const struct itimerspec periods = { to_timespec(process.settings.period),
					    to_timespec(first) };
	const struct sigevent event = {
		.sigev_notify = SIGEV_THREAD_ID,
		.sigev_signo = CLOCK_SIGNAL,
		._sigev_un._tid = tid,
	};

	clock->expiry = read_clock(USER_CLOCK_OF(tid)) + first;
	clock->is_measured = false;
	return !sys(timer_create, USER_CLOCK_OF(tid), &event, &clock->timer) &&
	       !sys(timer_settime, clock->timer, 0, &periods, NULL);
}

static void measure(struct time_measure *measure, int id, bool is_first)
{
	u64 now = read_clock(id);

	measure->recent = is_first ? 2 * process.settings.period :
				     measure->recent - measure->recent / FADE + now - measure->last;
	measure->last = now;
}

/*
 * A thread that shares its CPU can fall into step with the tick, and get too few or too many.
 * So the period is stretched by what the ticks have lately made of its true time.
 */
static void correct_timer(struct thread_clock *clock)
{
	u64 period = process.settings.period, now = read_clock(USER_CLOCK_OF(0)), ratio;
	struct itimerspec next = { .it_interval = to_timespec(period) };
	bool is_first = !clock->is_measured;

	measure(&clock->ticked, TICK_CLOCK_OF(0), is_first);
	measure(&clock->exact, CLOCK_THREAD_CPUTIME_ID, is_first);
	clock->is_measured = true;
	ratio = min(clock->ticked.recent * RATIO_ONE / (clock->exact.recent + 1), 4 * RATIO_ONE);
	/* An expiry that has passed would send the signal at once. */
	clock->expiry = max(clock->expiry + period * ratio / RATIO_ONE, now + 1);
	next.it_value = to_timespec(clock->expiry);
	sys(timer_settime, clock->timer, TIMER_ABSTIME, &next, NULL);
}

/* It takes the place of an earlier event. After an exec, its signal would kill the process. */
static bool start_event(struct thread_clock *clock, int tid, u64 period)
{
	const struct f_owner_ex owner = { F_OWNER_TID, tid };
	struct perf_event_attr attr = event__user_clock(period);
	bool started;
	long fd;

	event__set_flag(&attr, ATTR_REMOVE_ON_EXEC);
	fd = sys(perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return false;
	started = !sys(fcntl, fd, F_SETOWN_EX, &owner) && !sys(fcntl, fd, F_SETSIG, CLOCK_SIGNAL) &&
		  !sys(fcntl, fd, F_SETFL, O_ASYNC) &&
		  sys(mmap, clock->page, process.page_size, PROT_READ, MAP_SHARED | MAP_FIXED, fd,
		      0) > 0 &&
		  !sys(ioctl, fd, PERF_EVENT_IOC_ENABLE, 0);
	sys(close, fd);
	return started;
}

/* The page must stay ours. */
static void drop_event(struct thread_clock *clock)
{
	sys(mmap, clock->page, process.page_size, PROT_READ | PROT_WRITE,
	    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
}

static bool begin_change(struct thread_clock *clock, enum clock_kind from)
{
	return atomic_compare_exchange_strong(&clock->kind, &from, CLOCK_CHANGING);
}

static void end_change(struct thread_clock *clock, int tid, enum clock_kind kind)
{
	if (kind == CLOCK_OFF && process.settings.is_fast)
		drop_event(clock);
	process.channel->threads[tid % CHANNEL_THREADS] =
		kind == CLOCK_OFF ? 0 : channel__mark(tid, (u64)__libc_stack_end);
	clock->kind = kind;
}

/* If the kernel cannot queue an event's signal, it sends SIGIO, which kills. */
static bool may_queue_signals(void)
{
	struct rlimit limit = {};

	sys(prlimit64, 0, RLIMIT_SIGPENDING, NULL, &limit);
	return limit.rlim_cur >= MIN_QUEUE;
}

/* The period may be shorter than a signal takes, and the handler cannot replace the event yet. */
static void start_first_event(struct thread_clock *clock, int tid)
{
	const u64 signal = CLOCK_SIGSET;
	u64 mask = 0;
	bool started;

	sys(rt_sigprocmask, SIG_BLOCK, &signal, &mask, sizeof(mask));
	started = !(mask & signal) && may_queue_signals() &&
		  start_event(clock, tid, first_period(tid));
	end_change(clock, tid, started ? CLOCK_FIRST_EVENT : CLOCK_OFF);
	sys(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
}

void thread_clock__start(struct thread_clock *clock, int tid)
{
	if (!begin_change(clock, CLOCK_OFF))
		return;
	if (process.settings.is_fast)
		start_first_event(clock, tid);
	else
		end_change(clock, tid, start_timer(clock, tid) ? CLOCK_TIMER : CLOCK_OFF);
}

void thread_clock__stop(struct thread_clock *clock, int tid)
{
	enum clock_kind kind = clock->kind;

	if (kind == CLOCK_OFF || kind == CLOCK_CHANGING || !begin_change(clock, kind))
		return;
	if (kind == CLOCK_TIMER)
		sys(timer_delete, clock->timer);
	end_change(clock, tid, CLOCK_OFF);
}

void thread_clock__tick(struct thread_clock *clock, int tid)
{
	if (clock->kind == CLOCK_TIMER)
		correct_timer(clock);
	else if (begin_change(clock, CLOCK_FIRST_EVENT))
		end_change(clock, tid,
			   start_event(clock, tid, process.settings.period) ? CLOCK_EVENT :
									      CLOCK_OFF);
}

void thread_clock__forget(struct thread_clock *clock)
{
	if (clock->kind != CLOCK_OFF && process.settings.is_fast)
		drop_event(clock);
	clock->kind = CLOCK_OFF;
}
