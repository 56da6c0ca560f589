/* SPDX-License-Identifier: GPL-2.0 */
/* Where a recording goes. An earlier file is not touched until the new one is sure to be made. */
#ifndef BRTYPE_TOOLS_BASE_OUTPUT_H
#define BRTYPE_TOOLS_BASE_OUTPUT_H

#include "lib/base.h"

/* @is_pipe is set for anything but a regular file. The user of @fd closes it. */
struct output {
	int fd;
	bool is_pipe;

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

#endif /* BRTYPE_TOOLS_BASE_OUTPUT_H */
