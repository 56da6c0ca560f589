/* SPDX-License-Identifier: GPL-2.0 */
/* Where the kernel's security rules and tracing meet. */
#ifndef BRTYPE_TOOLS_TRACE_RIGHTS_H
#define BRTYPE_TOOLS_TRACE_RIGHTS_H

#include <sys/types.h>

#include "lib/base.h"

/* Say why attaching to @pid failed with @err, and what to do. */
void rights__explain_refusal(pid_t pid, int err);

/* Whether the program that @pid has just started lacks rights that it would have untraced. */
bool rights__were_stripped(pid_t pid);

#endif /* BRTYPE_TOOLS_TRACE_RIGHTS_H */
