/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The bytes of a file or a pipe, by offset. A pipe is copied, as far as it has
 * been asked for, into a nameless temporary file, so that one reader can run
 * ahead of another. What both have passed is given back.
 */
#ifndef BRTYPE_TOOLS_PERFDATA_INPUT_H
#define BRTYPE_TOOLS_PERFDATA_INPUT_H

#include "lib/base.h"

struct input {
	int fd; /* the file, or the copy of the pipe */
	int pipe; /* -1 for a file, and once the pipe has ended */
	bool is_pipe;
	u64 size; /* of what @fd holds */
	u64 released;
	int error; /* the negative errno that ended the input early, or 0 */
};

/* @path is "-" for standard input. Return 0, or a negative errno after a message. */
int input__open(struct input *input, const char *path);
void input__close(struct input *input);

/* Return the number of bytes read, which is below @size only at the end or after an error. */
size_t input__read(struct input *input, u64 offset, void *buf, size_t size);

/* Whether all of the range exists. */
bool input__has(struct input *input, u64 offset, u64 size);

/* Promise to read nothing before @offset again. */
void input__release(struct input *input, u64 offset);

#endif /* BRTYPE_TOOLS_PERFDATA_INPUT_H */
