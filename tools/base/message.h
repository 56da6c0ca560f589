/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Messages on standard error. Each is one line that starts with the program's
 * name; the format has no newline. Arguments may be names from untrusted files.
 */
#ifndef BRTYPE_TOOLS_BASE_MESSAGE_H
#define BRTYPE_TOOLS_BASE_MESSAGE_H

#include "lib/base.h"

/* Say what went wrong and what to do about it. */
__printf(1, 2) void pr_err(const char *format, ...);
__printf(1, 2) void pr_warn(const char *format, ...);
__printf(1, 2) void pr_info(const char *format, ...);

/* Return false, with an error, if any of standard output was lost. */
bool flush_stdout(void);

#endif /* BRTYPE_TOOLS_BASE_MESSAGE_H */
