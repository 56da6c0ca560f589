/* SPDX-License-Identifier: GPL-2.0 */
/* Where a file of ours goes. An earlier file is not touched until the new one is sure to be made. */
#ifndef BRTYPE_TOOLS_BASE_OUTPUT_H
#define BRTYPE_TOOLS_BASE_OUTPUT_H

#include <stdio.h>

#include "lib/base.h"

/**
 * struct output - the user zeroes it, and may set the first two before it is opened
 * @is_text: it may go to a terminal
 * @option: for a file that is only a view, the option that names it. Such a file has the usual
 *	permissions, goes where a symbolic link leads, and leaves no earlier one as ".old".
 * @fd: for the user to close
 * @is_pipe: it is anything but a regular file
 */
struct output {
	bool is_text;
	const char *option;
	int fd;
	bool is_pipe;

	char *resolved;
	const char *path;
	char *draft; /* the name that it has, or passes through, until it is committed */
	int unnamed; /* another descriptor if it has no name yet, or -1 */
};

/* Whether @path names our own standard output. */
bool output__is_stdout(const char *path);

/* Failures of these three have been explained. */
int output__open(struct output *output, const char *path);

/* For a file in the folder of @path, whose own path the caller sets before the commit */
int output__open_draft(struct output *output, const char *path);

/* Give the file its name, and an earlier file that name with ".old". It may be called again. */
int output__commit(struct output *output);

/* Remove the file, unless it was committed. */
void output__abandon(struct output *output);

/* As output__open(), but return a stream, or NULL. */
FILE *output__open_stream(struct output *output, const char *path);

/* Close it, and commit it unless there was an error, which may be the caller's @err. Return that. */
int output__close_stream(struct output *output, FILE *stream, int err);

#endif /* BRTYPE_TOOLS_BASE_OUTPUT_H */
