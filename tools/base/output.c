// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/base/message.h"
#include "tools/base/output.h"

/* For the signal handler. A child that has not yet started its program must leave it alone. */
static const char *volatile named_draft;
static pid_t draft_owner;

bool output__is_stdout(const char *path)
{
	return !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

static int explain(const struct output *output)
{
	int err = -errno;

	pr_err("cannot write %s: %s; name another file with %s", output->path, strerror(-err),
	       output->option ?: "-o");
	return err;
}

static void remove_draft_and_die(int signal)
{
	if (named_draft && getpid() == draft_owner)
		unlink(named_draft);
	raise(signal);
}

static void remove_on_signals(const char *draft)
{
	static const int signals[] = {
		SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ
	};
	const struct sigaction action = { .sa_handler = remove_draft_and_die,
					  .sa_flags = SA_RESETHAND };
	struct sigaction old;
	size_t i;

	named_draft = draft;
	draft_owner = getpid();
	for (i = 0; i < ARRAY_SIZE(signals); i++)
		if (!sigaction(signals[i], NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(signals[i], &action, NULL);
}

static void forget_draft(struct output *output)
{
	named_draft = NULL;
	free(output->draft);
	output->draft = NULL;
	if (output->unnamed >= 0)
		close(output->unnamed);
	output->unnamed = -1;
}

static char *path_of_descriptor(int fd)
{
	return xasprintf("/proc/self/fd/%d", fd);
}

/* Such a file goes with us, however we end. Naming it later needs /proc. */
static int open_unnamed(const char *folder)
{
	int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	char *path = path_of_descriptor(fd);

	if (fd >= 0 && access(path, F_OK)) {
		close(fd);
		fd = -1;
	}
	free(path);
	return fd;
}

static int open_draft(struct output *output)
{
	const char *slash = strrchr(output->path, '/');
	char *folder =
		xasprintf("%.*s.", slash ? (int)(slash + 1 - output->path) : 0, output->path);
	int fd;

	output->unnamed = open_unnamed(folder);
	output->draft = xasprintf("%sbrtype.XXXXXX", folder);
	free(folder);
	fd = mkostemp(output->draft, O_CLOEXEC);
	if (fd < 0) {
		forget_draft(output);
	} else if (output->unnamed < 0) {
		remove_on_signals(output->draft);
	} else {
		unlink(output->draft);
		dup3(output->unnamed, fd, O_CLOEXEC);
	}
	return fd;
}

/* Find now what would make the commit fail after the command has started. */
static int check_earlier(const struct output *output)
{
	const char *path = output->path;
	char *old = xasprintf("%s.old", path);
	struct stat st;
	int err = 0;

	if (access(path, W_OK)) {
		err = explain(output);
	} else if (!output->option && (lstat(old, &st) ? errno != ENOENT : S_ISDIR(st.st_mode))) {
		pr_err("cannot keep the earlier %s as %s; move it away, or name another file with -o",
		       path, old);
		err = -EEXIST;
	}
	free(old);
	return err;
}

int output__open(struct output *output, const char *path)
{
	struct stat st;
	bool exists = !stat(path, &st);
	int err;

	output->path = path;
	output->unnamed = -1;
	if (output__is_stdout(path)) {
		if (!output->is_text && isatty(STDOUT_FILENO)) {
			pr_err("a recording is not for a terminal; send it to a pipe or a file");
			return -EINVAL;
		}
		output->is_pipe = true;
		output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	} else if (!exists && (errno != ENOENT || !*path)) {
		return explain(output);
	} else if (exists && !S_ISREG(st.st_mode)) {
		output->is_pipe = true;
		output->fd = open(path, O_WRONLY | O_CLOEXEC);
	} else {
		output->resolved = output->option ? realpath(path, NULL) : NULL;
		output->path = output->resolved ?: path;
		err = exists ? check_earlier(output) : 0;
		if (err)
			return err;
		output->fd = open_draft(output);
	}
	return output->fd < 0 ? explain(output) : 0;
}

int output__open_draft(struct output *output, const char *path)
{
	*output = (struct output){ .path = path, .unnamed = -1 };
	output->fd = open_draft(output);
	return output->fd < 0 ? explain(output) : 0;
}

static int name_draft(const struct output *output)
{
	char *path = path_of_descriptor(output->unnamed);
	int err = 0;

	if (output->unnamed >= 0 &&
	    linkat(AT_FDCWD, path, AT_FDCWD, output->draft, AT_SYMLINK_FOLLOW))
		err = explain(output);
	free(path);
	return err;
}

static int rename_draft(const struct output *output)
{
	char *old = xasprintf("%s.old", output->path);
	struct stat st;
	int err = 0;

	if ((!output->option && !stat(output->path, &st) && st.st_size &&
	     rename(output->path, old)) ||
	    rename(output->draft, output->path)) {
		err = -errno;
		pr_err("cannot replace %s: %s; the new file is in %s", output->path, strerror(-err),
		       output->draft);
	}
	free(old);
	return err;
}

int output__commit(struct output *output)
{
	sigset_t all, former;
	int err;

	if (!output->draft)
		return 0;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &former);
	err = name_draft(output) ?: rename_draft(output);
	forget_draft(output);
	sigprocmask(SIG_SETMASK, &former, NULL);
	return err;
}

void output__abandon(struct output *output)
{
	if (output->draft && output->unnamed < 0)
		unlink(output->draft);
	forget_draft(output);
}

FILE *output__open_stream(struct output *output, const char *path)
{
	mode_t mask = umask(0);
	FILE *stream;

	umask(mask);
	if (output__open(output, path)) {
		free(output->resolved);
		return NULL;
	}
	if (output->option && output->draft)
		fchmod(output->fd, 0666 & ~mask);
	stream = fdopen(output->fd, "w");
	if (!stream)
		out_of_memory();
	return stream;
}

int output__close_stream(struct output *output, FILE *stream, int err)
{
	bool failed = ferror(stream);

	if ((fclose(stream) || failed) && !err) {
		errno = errno ?: EIO;
		err = explain(output);
	}
	err = err ?: output__commit(output);
	output__abandon(output);
	free(output->resolved);
	return err;
}
