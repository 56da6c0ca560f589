// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/base/clock.h"
#include "tools/libbrtype/channel.h"
#include "tools/live/event.h"
#include "tools/live/populate.h"
#include "tools/record/library.h"

#define LIBRARY_FILE "libbrtype.so.0"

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

char *library__why_unusable(void)
{
	u64 word = 0, copy;
	void *page = (void *)((unsigned long)&word & -(unsigned long)getpagesize());
	struct sigevent event = { .sigev_notify = SIGEV_NONE };
	unsigned char present;
	int timer;

	if (madvise(page, 1, MADV_POPULATE_READ))
		return xstrdup("the preload library needs Linux 5.14");
	if (mincore(page, 1, &present) ||
	    proc__read_memory(getpid(), (u64)&word, &copy, sizeof(copy)) ||
	    syscall(SYS_timer_create, USER_CLOCK_OF(0), &event, &timer) ||
	    syscall(SYS_timer_delete, timer) || access("/proc/self/map_files", X_OK))
		return xasprintf("a system call that the preload library needs fails: %m");
	return NULL;
}

bool library__has_fast_clock(void)
{
	struct perf_event_attr attr = event__user_clock(0);

	/* It stays open, as the kernel takes milliseconds to prepare for a first event. */
	return event__open(&attr, 0, -1) >= 0;
}

u64 library__tick(void)
{
	struct timespec tick;

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return tick.tv_nsec;
}

/* It frees @value. The variable's words are parted by colons. */
static void prepend(const char *variable, char *value)
{
	const char *old = getenv(variable) ?: "";
	char *new = xasprintf("%s%s%s", value, old[0] ? ":" : "", old);

	setenv(variable, new, true);
	free(new);
	free(value);
}

/*
 * The dynamic linker fills in $PLATFORM, so a 32-bit program finds an empty library of its own
 * kind and does not complain. musl's does not, and silently loads nothing.
 */
void library__set_environment(const char *channel)
{
	char *folder = find_folder();

	prepend("LD_PRELOAD", xasprintf("%s/$PLATFORM/" LIBRARY_FILE, folder));
	prepend("ASAN_OPTIONS", xstrdup("verify_asan_link_order=0"));
	setenv(CHANNEL_VARIABLE, channel, true);
	free(folder);
}
