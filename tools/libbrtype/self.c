// SPDX-License-Identifier: GPL-2.0
/* This file calls only functions that the oldest glibc has, as the whole library does. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/libbrtype/cpu.h"
#include "tools/libbrtype/process.h"
#include "tools/libbrtype/symbols.h"
#include "tools/libbrtype/text.h"

#pragma GCC visibility push(default)
#include "uapi/brtype-self.h"
#pragma GCC visibility pop

#define MAX_OPTIONS 64

static pid_t recorder, owner;

/* The library lies in the build folder's preload/, or in the prefix's lib/brtype/. */
static const char *find_recorder(char path[PATH_MAX])
{
	static const char *const places[] = { "../brtype", "../../bin/brtype" };
	const char *library = symbols__own_path();
	char *name;
	size_t i;

	if (strlen(library) + strlen(places[1]) >= PATH_MAX)
		return "brtype";
	for (name = text__put(path, library); name > path && name[-1] != '/';)
		name--;
	for (i = 0; i < ARRAY_SIZE(places); i++) {
		/* Only a folder can be named with a slash at its end. */
		char *end = text__put(text__put(name, places[i]), "/") - 1;
		bool is_file = sys(faccessat, AT_FDCWD, path, F_OK) == -ENOTDIR;

		*end = '\0';
		if (is_file)
			return path;
	}
	return "brtype";
}

static int spawn(const char *const *argv, int reply)
{
	typeof(posix_spawnp) *call = symbols__next("posix_spawnp");
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attr;
	char program[PATH_MAX];
	int err;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, reply, STDOUT_FILENO);
	/* In a process group of its own, it leaves the terminal's signals to the program alone. */
	posix_spawnattr_init(&attr);
	posix_spawnattr_setflags(&attr, POSIX_SPAWN_SETPGROUP);
	err = call(&recorder, find_recorder(program), &actions, &attr, (char **)argv, environ);
	posix_spawnattr_destroy(&attr);
	posix_spawn_file_actions_destroy(&actions);
	return -err;
}

static int start_recorder(const char *path, const char *const *options, int reply)
{
	char pid[16];
	const char *argv[MAX_OPTIONS + 8] = { "brtype", "record", "-q", "--self", pid, "-o", path };
	size_t i;
	int err;

	for (i = 0; options && options[i]; i++) {
		if (i == MAX_OPTIONS)
			return -E2BIG;
		argv[7 + i] = options[i];
	}
	text__put_number(pid, getpid());
	err = spawn(argv, reply);
	/* Yama lets no child read its parent's memory unasked. */
	if (!err)
		sys(prctl, PR_SET_PTRACER, recorder);
	return err;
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

	if (process__is_recorded() || owner == getpid())
		return -EBUSY;
	if (!path || !strcmp(path, "-"))
		return -EINVAL;
	err = (int)sys(pipe2, reply, O_CLOEXEC);
	if (err)
		return err;
	err = start_recorder(path, options, reply[1]);
	close(reply[1]);
	if (!err) {
		owner = getpid();
		if (TEMP_FAILURE_RETRY(read(reply[0], channel, sizeof(channel) - 1)) > 0) {
			process__join(channel);
		} else {
			end_recorder();
			err = -EIO;
		}
	}
	close(reply[0]);
	return err;
}

int brtype_stop(void)
{
	if (owner != getpid())
		return -EINVAL;
	process__leave();
	return end_recorder();
}
