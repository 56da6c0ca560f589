// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/diag/alloc.h"
#include "tools/diag/message.h"
#include "tools/record/output.h"

bool output__is_stdout(const char *path)
{
	return !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

static int explain(const char *path)
{
	int err = -errno;

	pr_err("cannot write %s: %s; name another file with -o", path, strerror(-err));
	return err;
}

static int open_draft(struct output *output)
{
	const char *slash = strrchr(output->path, '/');
	int folder_len = slash ? slash + 1 - output->path : 0;
	int fd;

	output->draft = xasprintf("%.*s.brtype.XXXXXX", folder_len, output->path);
	fd = mkostemp(output->draft, O_CLOEXEC);
	if (fd < 0) {
		free(output->draft);
		output->draft = NULL;
	}
	return fd;
}

/* Find now what would make the commit fail after the command has started. */
static int check_earlier(const char *path)
{
	char *old = xasprintf("%s.old", path);
	struct stat st;
	int err = 0;

	if (access(path, W_OK)) {
		err = explain(path);
	} else if (lstat(old, &st) ? errno != ENOENT : S_ISDIR(st.st_mode)) {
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

	*output = (struct output){ .path = path };
	if (output__is_stdout(path)) {
		if (isatty(STDOUT_FILENO)) {
			pr_err("a recording is not for a terminal; send it to a pipe or a file");
			return -EINVAL;
		}
		output->is_pipe = true;
		output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	} else if (!exists && (errno != ENOENT || !*path)) {
		return explain(path);
	} else if (exists && !S_ISREG(st.st_mode)) {
		output->is_pipe = true;
		output->fd = open(path, O_WRONLY | O_CLOEXEC);
	} else {
		err = exists ? check_earlier(path) : 0;
		if (err)
			return err;
		output->fd = open_draft(output);
	}
	return output->fd < 0 ? explain(path) : 0;
}

int output__commit(struct output *output)
{
	struct stat st;
	int err = 0;
	char *old;

	if (!output->draft)
		return 0;
	old = xasprintf("%s.old", output->path);
	if ((!stat(output->path, &st) && st.st_size && rename(output->path, old)) ||
	    rename(output->draft, output->path)) {
		err = -errno;
		pr_err("cannot replace %s: %s; the recording is in %s", output->path,
		       strerror(-err), output->draft);
	}
	free(old);
	free(output->draft);
	output->draft = NULL;
	return err;
}

void output__abandon(struct output *output)
{
	if (output->draft)
		unlink(output->draft);
	free(output->draft);
	output->draft = NULL;
}
