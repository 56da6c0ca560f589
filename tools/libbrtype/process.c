// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/base/clock.h"
#include "tools/libbrtype/code.h"
#include "tools/libbrtype/cpu.h"
#include "tools/libbrtype/process.h"
#include "tools/libbrtype/sample.h"
#include "tools/libbrtype/thread.h"
#include "tools/live/status.h"

#define CHANNEL_LINK "/memfd:" CHANNEL_NAME " (deleted)"

struct process process;

static atomic_bool is_sampling, has_given_up;
static atomic_uint nr_inside;

u64 process__now(void)
{
	struct timespec now = {};

	sys(clock_gettime, CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

bool process__is_sampling(void)
{
	return is_sampling;
}

bool process__enter(void)
{
	nr_inside++;
	if (!has_given_up)
		return true;
	nr_inside--;
	return false;
}

void process__exit(void)
{
	nr_inside--;
}

/* A handler of the program's may have brought us here from within the library. */
static void wait_for_other_threads(void)
{
	u64 end = process__now() + NSEC_PER_SEC;

	while (nr_inside && process__now() < end)
		sys(sched_yield);
}

void process__leave(void)
{
	is_sampling = false;
	wait_for_other_threads();
	threads__stop_clocks();
}

void process__give_up(void)
{
	/* A child of vfork() shares its parent's memory, and has no clock. */
	if (has_given_up || (process.pid && sys(getpid) != process.pid))
		return;
	has_given_up = true;
	process__leave();
}

/*
 * The dynamic linker has just opened and read files, so no filter kills us for that. Before Linux
 * 5.9 the filters are not counted.
 */
static bool is_like_recorder(const struct channel_settings *settings)
{
	static char status[4096];
	long fd = sys(openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC);
	long len = sys(read, fd, status, sizeof(status) - 1);
	u64 tracer;

	sys(close, fd);
	status[max(len, 0)] = '\0';
	if (!status__find(status, "\nSeccomp:") ||
	    status__value(status, "\nSeccomp_filters:", 0, 10) != settings->seccomp_filters ||
	    status__count(status, "\nNSpid:") != settings->pid_levels)
		return false;
	/* A debugger would stop at our signal. The recorder is gone again in a moment. */
	tracer = status__value(status, "\nTracerPid:", 0, 10);
	return !tracer || sys(tgkill, settings->recorder, tracer, 0) != -ESRCH ||
	       sys(kill, tracer, 0) == -ESRCH;
}

static bool read_settings(long fd, struct channel_settings *settings)
{
	return sys(pread64, fd, settings, sizeof(*settings), 0) == sizeof(*settings) &&
	       settings->depth - 1 < BRT_MAX_RECORDED_DEPTH &&
	       settings->nr_slots <= CHANNEL_MAX_SLOTS && settings->period &&
	       !brt_filter_init(&process.filter, settings->branch_sample_type,
				PERF_SAMPLE_BRANCH_USER);
}

static int map_channel(long fd)
{
	struct channel_settings settings;
	size_t size;
	long mapped;

	if (!read_settings(fd, &settings))
		return -EPROTO;
	if (!is_like_recorder(&settings) || !cpu__init())
		return -EPERM;
	size = channel__slot_offset(&settings, settings.nr_slots);
	if (sys(lseek, fd, 0, SEEK_END) != (long)size)
		return -EPROTO;
	mapped = sys(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (mapped < 0)
		return (int)mapped;
	sys(madvise, mapped, size, MADV_DONTDUMP);
	if (process.channel)
		sys(munmap, process.channel,
		    channel__slot_offset(&process.settings, process.settings.nr_slots));
	process.channel = (struct channel *)mapped;
	process.settings = settings;
	return 0;
}

static void forget_parent(void)
{
	nr_inside = 0;
	if (has_given_up)
		return;
	process.pid = (pid_t)sys(getpid);
	process.program = process__now();
	process.has_exec = false;
	/* The first process of a new PID namespace has no parent there, and ids of its own. */
	if (!sys(getppid))
		is_sampling = false;
	code__after_fork();
	sample__after_fork();
	threads__after_fork();
}

static void prepare(void)
{
	if (process.pid)
		return;
	process.pid = (pid_t)sys(getpid);
	process.page_size = getauxval(AT_PAGESZ);
	process.program = process__now();
	process.has_exec = true;
	pthread_atfork(NULL, NULL, forget_parent);
	threads__init();
}

/* The recorder may have ended long ago, and its path may now lead to any file. */
static int open_channel(const char *path)
{
	char link[sizeof(CHANNEL_LINK)];
	long fd;
	int err;

	if (sys(readlinkat, AT_FDCWD, path, link, sizeof(link)) != sizeof(link) - 1 ||
	    memcmp(link, CHANNEL_LINK, sizeof(link) - 1) != 0)
		return -ENOENT;
	fd = sys(openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return (int)fd;
	err = map_channel(fd);
	sys(close, fd);
	return err;
}

int process__join(const char *path)
{
	int err = has_given_up ? -EPERM : open_channel(path);

	if (err)
		return err;
	prepare();
	err = sample__init();
	if (err)
		return err;
	is_sampling = true;
	threads__start_clocks();
	return 0;
}

__attribute__((constructor)) void process__init(void)
{
	static atomic_flag done = ATOMIC_FLAG_INIT;
	const char *path;

	if (atomic_flag_test_and_set(&done))
		return;
	path = secure_getenv(CHANNEL_VARIABLE);
	/* A program that has linked us may start a recording later. Valgrind runs other code. */
	if (!path)
		prepare();
	else if (strstr(getenv("LD_PRELOAD") ?: "", "/vgpreload_") || process__join(path))
		has_given_up = true;
}
