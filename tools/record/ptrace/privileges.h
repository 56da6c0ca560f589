/* SPDX-License-Identifier: GPL-2.0 */
/* Where the kernel's security rules and tracing meet. */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_PRIVILEGES_H
#define BRTYPE_TOOLS_RECORD_PTRACE_PRIVILEGES_H

#include <sys/types.h>

#include "lib/base.h"

/* Say why attaching to @pid failed with @err, and what to do. The caller frees the result. */
char *privileges__explain_refusal(pid_t pid, int err, bool is_descendant);

/* Warn if the program that @pid has just started lacks rights that it would have untraced. */
void privileges__warn_if_stripped(pid_t pid);

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_PRIVILEGES_H */
