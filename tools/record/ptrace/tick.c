// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "tools/base/clock.h"
#include "tools/live/event.h"
#include "tools/record/ptrace/tick.h"

#define MIN_PERIOD (50 * NSEC_PER_USEC)
#define MAX_PERIOD (10 * NSEC_PER_MSEC)

/* A period is long enough if most of a few ticks come within a third of it of their time. */
#define PROBE_TICKS 5

int tick__open(pid_t tid, u64 period)
{
	struct perf_event_attr attr = event__user_clock(period);

	return event__open(&attr, tid, -1);
}

int tick__set_period(int fd, u64 period)
{
	return ioctl(fd, PERF_EVENT_IOC_PERIOD, &period) ? -errno : 0;
}

int tick__arm(int fd, pid_t to, int signal)
{
	struct f_owner_ex owner = { F_OWNER_TID, to };

	if (fcntl(fd, F_SETOWN_EX, &owner) || fcntl(fd, F_SETSIG, signal) ||
	    fcntl(fd, F_SETFL, O_ASYNC) || ioctl(fd, PERF_EVENT_IOC_REFRESH, 1))
		return -errno;
	return 0;
}

u64 tick__elapsed(int fd)
{
	u64 count;

	return read(fd, &count, sizeof(count)) == sizeof(count) ? count : 0;
}

static bool comes_on_time(int fd, u64 period, int signal)
{
	u64 before = tick__elapsed(fd), end;
	volatile unsigned int spin;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, signal);
	if (tick__arm(fd, gettid(), signal))
		return false;
	/* Reading the clock may take a system call. */
	for (end = clock__now() + 2 * period; clock__now() < end;)
		for (spin = 0; spin < 2000; spin++)
			;
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);
	return sigtimedwait(&set, NULL, &(struct timespec){}) == signal &&
	       tick__elapsed(fd) - before < period + period / 3;
}

/*
 * Some releases of these two series hang the machine when a cpu-clock event turns itself off, as
 * its timer then waits for its own handler. No trial is safe, and Ubuntu hides the third number.
 */
static bool kernel_may_hang(void)
{
	struct utsname system;

	return uname(&system) || !fnmatch("6.1[67].*", system.release, 0);
}

u64 tick__probe(int signal)
{
	u64 period;

	if (kernel_may_hang())
		return 0;
	for (period = MIN_PERIOD; period < MAX_PERIOD; period *= 2) {
		unsigned int i, on_time = 0;
		int fd = tick__open(0, period);

		if (fd < 0)
			return 0;
		for (i = 0; i < PROBE_TICKS; i++)
			on_time += comes_on_time(fd, period, signal);
		/* It stays open, as the kernel takes milliseconds to prepare for a first event. */
		if (on_time > PROBE_TICKS / 2)
			return period;
		close(fd);
	}
	return 0;
}
