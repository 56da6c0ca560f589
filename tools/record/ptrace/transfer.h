/* SPDX-License-Identifier: GPL-2.0 */
/* The system calls that move all that they are asked to, unless something wakes them early. */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_TRANSFER_H
#define BRTYPE_TOOLS_RECORD_PTRACE_TRANSFER_H

#include "tools/record/ptrace/cpu.h"

struct trace_ids {
	pid_t pid;
	pid_t tid;
};

/*
 * If @call has moved only a part, and left alone would have gone on, return true and set @next
 * to move more. That is the same call on the same file with the same flags, which is all that a
 * sandbox may allow.
 */
bool transfer__rest(const struct trace_call *call, struct trace_ids ids, struct trace_call *next);

/* Whether the call @nr on @fd is one of these, or else returns whatever there is. */
bool transfer__is_known(pid_t tid, long nr, int fd);

bool transfer__is_on_socket(const struct trace_call *call, struct trace_ids ids);

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_TRANSFER_H */
