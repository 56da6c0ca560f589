// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/base/clock.h"
#include "tools/libbrtype/channel.h"
#include "tools/live/proc.h"
#include "tools/record/preload/library.h"

/*
 * gcc's AddressSanitizer ends a program unless the path of the first library has its own name in
 * it. That guards its wrappers, which ours call. The folder is a link to the library's own.
 */
#define SANITIZER_FOLDER "before-libasan.so"

/* In the build folder, and after installation. The caller frees the result, which may be NULL. */
static char *find_folder(void)
{
	static const char *const places[] = { "preload", "../lib/brtype" };
	char *program = realpath("/proc/self/exe", NULL), *folder = NULL;
	const char *base = program ? dirname(program) : NULL;
	size_t i;

	for (i = 0; base && !folder && i < ARRAY_SIZE(places); i++) {
		char *path = xasprintf("%s/%s/%s/" LIBRARY_FILE, base, places[i],
				       (const char *)getauxval(AT_PLATFORM));

		folder = realpath(path, NULL);
		free(path);
	}
	free(program);
	return folder ? dirname(folder) : NULL;
}

char *library__why_not_loadable(void)
{
	char *folder = find_folder(), *reason = NULL;

	if (!folder)
		reason = xstrdup(LIBRARY_FILE " is not installed beside brtype");
	else if (strpbrk(folder, " :$"))
		reason = xasprintf(
			"LD_PRELOAD cannot name %s, which has a space, colon or dollar sign",
			folder);
	free(folder);
	return reason;
}

static bool limit_is_below(int resource, u64 least)
{
	struct rlimit limit;

	return !getrlimit(resource, &limit) && limit.rlim_cur < least;
}

/* These are the calls that a filter might refuse, which a program has no less than we. */
static bool calls_work(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_NONE };
	void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int timer;

	return !madvise(page, 1, MADV_WIPEONFORK) && !munmap(page, 1) &&
	       !syscall(SYS_timer_create, USER_CLOCK_OF(0), &event, &timer) &&
	       !syscall(SYS_timer_delete, timer);
}

/* On those, user time also advances between ticks, so a clock could fire inside a system call. */
static bool has_tickless_cpus(void)
{
	FILE *list = fopen("/sys/devices/system/cpu/nohz_full", "re");
	bool has_any = list && isdigit(fgetc(list));

	if (list)
		fclose(list);
	return has_any;
}

char *library__why_unusable(void)
{
	if (has_tickless_cpus())
		return xstrdup("with nohz_full, the preload library could interrupt system calls");
	if (limit_is_below(RLIMIT_AS, RLIM_INFINITY) || limit_is_below(RLIMIT_DATA, RLIM_INFINITY))
		return xstrdup(
			"the preload library would count against 'ulimit -v' or 'ulimit -d'");
	if (limit_is_below(RLIMIT_SIGPENDING, CHANNEL_MIN_SIGPENDING))
		return xstrdup("the preload library's timers would count against 'ulimit -i'");
	if (limit_is_below(RLIMIT_FSIZE, sizeof(struct channel)))
		return xstrdup(
			"'ulimit -f' leaves no room for the preload library's shared memory");
	if (!calls_work())
		return xasprintf("a system call that the preload library needs fails: %m");
	return NULL;
}

u64 library__tick(void)
{
	struct timespec tick;

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return tick.tv_nsec;
}

/*
 * The dynamic linker fills in $PLATFORM, so a 32-bit program finds an empty library of its own
 * kind and does not complain. musl's does not, and silently loads nothing.
 */
void library__set_environment(const char *channel)
{
	const char *others = getenv("LD_PRELOAD") ?: "";
	char *folder = find_folder(), *all;

	all = xasprintf("%s/" SANITIZER_FOLDER "/$PLATFORM/" LIBRARY_FILE "%s%s", folder,
			others[0] ? ":" : "", others);
	setenv("LD_PRELOAD", all, true);
	setenv(CHANNEL_VARIABLE, channel, true);
	free(all);
	free(folder);
}
