/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Messages on standard error. Each is one line that starts with the program's
 * name; the format has no newline. Arguments may be names from untrusted files.
 */
#ifndef BRTYPE_TOOLS_BASE_MESSAGE_H
#define BRTYPE_TOOLS_BASE_MESSAGE_H

#include "lib/base.h"

extern const char warning_level[];

__printf(2, 3) void print_message(const char *level, const char *format, ...);

/* Say what went wrong and what to do about it. */
#define pr_err(...)  print_message("error: ", __VA_ARGS__)
#define pr_warn(...) print_message(warning_level, __VA_ARGS__)
#define pr_info(...) print_message("", __VA_ARGS__)

/* The text of an earlier warning, counting from 0; or NULL past the last that was kept */
const char *earlier_warning(size_t index);

/* Return false, with an error, if any of standard output was lost. */
bool flush_stdout(void);

#endif /* BRTYPE_TOOLS_BASE_MESSAGE_H */
