// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/libbrtype/process.h"

#pragma GCC visibility push(default)
#include "uapi/brtype-self.h"
#pragma GCC visibility pop

#define MAX_OPTIONS 64

static pid_t recorder, owner;

/* The library lies in the build folder's preload/, or in the prefix's lib/brtype/. */
static const char *find_recorder(char path[PATH_MAX])
{
	static const char *const places[] = { "../brtype", "../../bin/brtype" };
	Dl_info library;
	struct stat st;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(places) && dladdr(&recorder, &library); i++) {
		snprintf(path, PATH_MAX, "%.*s%s",
			 (int)(basename(library.dli_fname) - library.dli_fname), library.dli_fname,
			 places[i]);
		if (!stat(path, &st) && S_ISREG(st.st_mode))
			return path;
	}
	return "brtype";
}

/* It has a process group of its own, so that the terminal's signals are for the program alone. */
static int start_recorder(const char *path, const char *const *options, int reply)
{
	char program[PATH_MAX], pid[16];
	const char *argv[MAX_OPTIONS + 8] = { "brtype", "record", "-q", "--self", pid, "-o", path };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attr;
	size_t i;
	int err;

	for (i = 0; options && options[i]; i++) {
		if (i == MAX_OPTIONS)
			return -E2BIG;
		argv[7 + i] = options[i];
	}
	snprintf(pid, sizeof(pid), "%d", getpid());
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, reply, STDOUT_FILENO);
	posix_spawnattr_init(&attr);
	posix_spawnattr_setflags(&attr, POSIX_SPAWN_SETPGROUP);
	err = posix_spawnp(&recorder, find_recorder(program), &actions, &attr, (char **)argv,
			   environ);
	posix_spawnattr_destroy(&attr);
	posix_spawn_file_actions_destroy(&actions);
	return -err;
}

/* A program that ignores SIGCHLD, or reaps all its children, leaves us no status. */
static int end_recorder(void)
{
	int status = 0;

	if (!waitpid(recorder, &status, WNOHANG)) {
		kill(recorder, SIGTERM);
		TEMP_FAILURE_RETRY(waitpid(recorder, &status, 0));
	}
	owner = 0;
	return status ? -EIO : 0;
}

int brtype_start(const char *path, const char *const *options)
{
	char channel[64] = {};
	int reply[2], err;

	process__init();
	if (process__is_sampling() || owner == getpid())
		return -EBUSY;
	if (!path || !strcmp(path, "-"))
		return -EINVAL;
	if (pipe2(reply, O_CLOEXEC))
		return -errno;
	err = start_recorder(path, options, reply[1]);
	close(reply[1]);
	if (!err) {
		owner = getpid();
		err = TEMP_FAILURE_RETRY(read(reply[0], channel, sizeof(channel) - 1)) > 0 ?
			      process__join(channel) :
			      -EIO;
		if (err)
			end_recorder();
	}
	close(reply[0]);
	return err;
}

int brtype_stop(void)
{
	if (owner != getpid())
		return -EINVAL;
	if (process__is_sampling())
		process__leave();
	return end_recorder();
}
