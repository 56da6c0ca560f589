/* SPDX-License-Identifier: GPL-2.0 */
/* Running another program over some bytes, with no shell. */
#ifndef BRTYPE_TOOLS_BASE_PROGRAM_H
#define BRTYPE_TOOLS_BASE_PROGRAM_H

#include "lib/base.h"

/* Return false for a line that is no part of the result, and so may be a complaint. */
typedef bool program_line_fn(char *line, void *context);

/*
 * Run @argv with @input as a file on its standard input, and pass each line of
 * its output and errors to @take. Return NULL if it succeeded and a line was
 * taken; otherwise the reason, for the caller to free.
 */
char *program__filter(const char *const *argv, const void *input, size_t size,
		      program_line_fn *take, void *context);

#endif /* BRTYPE_TOOLS_BASE_PROGRAM_H */
