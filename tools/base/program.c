// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/base/program.h"

/* Return 0 or an errno. */
static int start(pid_t *pid, const char *const *argv, int input, int output)
{
	posix_spawn_file_actions_t actions;
	int err;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
	err = posix_spawnp(pid, argv[0], &actions, NULL, (char **)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return err;
}

/* Return whether any line was taken. @remark gets the last of the others. */
static bool read_output(int fd, program_line_fn *take, void *context, char **remark)
{
	FILE *output = fdopen(fd, "r");
	bool taken = false;
	char *line = NULL;
	size_t room = 0;

	if (!output)
		out_of_memory();
	while (getline(&line, &room, output) > 0) {
		line[strcspn(line, "\n")] = '\0';
		if (take(line, context)) {
			taken = true;
		} else if (*line) {
			free(*remark);
			*remark = xstrdup(line);
		}
	}
	free(line);
	fclose(output);
	return taken;
}

static char *run(const char *const *argv, int input, program_line_fn *take, void *context)
{
	int ends[2], err, status = 0;
	char *remark = NULL;
	bool taken;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return xasprintf("no pipe: %m");
	err = start(&pid, argv, input, ends[1]);
	close(ends[1]);
	taken = read_output(ends[0], take, context, &remark);
	if (!err)
		TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	if (!err && (status || !taken))
		return remark ?: xstrdup("no output");
	free(remark);
	return err ? xstrdup(strerror(err)) : NULL;
}

char *program__filter(const char *const *argv, const void *input, size_t size,
		      program_line_fn *take, void *context)
{
	int fd = memfd_create("input", MFD_CLOEXEC);
	char *failure;

	if (fd < 0 || pwrite(fd, input, size, 0) != (ssize_t)size)
		failure = xasprintf("no room for its input: %m");
	else
		failure = run(argv, fd, take, context);
	if (fd >= 0)
		close(fd);
	return failure;
}
