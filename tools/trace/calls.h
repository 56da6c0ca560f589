/* SPDX-License-Identifier: GPL-2.0 */
/* What particular system calls do when something wakes them early. */
#ifndef BRTYPE_TOOLS_TRACE_CALLS_H
#define BRTYPE_TOOLS_TRACE_CALLS_H

#include "tools/trace/cpu.h"

struct trace_ids {
	pid_t pid;
	pid_t tid;
};

/* Whether a call that failed with EINTR has done nothing, and can be made again. */
bool call__can_repeat(const struct trace_call *call);

/*
 * Return how many nanoseconds @call waits at most, or CLOCK_NEVER if it has no
 * known limit. @result is set to what the call returns after that time.
 */
u64 call__time_limit(const struct trace_call *call, struct trace_ids ids, s64 *result);

/*
 * If @call has moved only some of its bytes, and left alone would have gone on,
 * return true and set @next to a call that moves more of them.
 */
bool call__continue(const struct trace_call *call, struct trace_ids ids, struct trace_call *next);

#endif /* BRTYPE_TOOLS_TRACE_CALLS_H */
