/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hiding from a program that a stop has woken it in a system call.
 *
 * The kernel repeats most calls by itself, but some fail with EINTR and some return a short
 * count. The first kind is made again. The second is continued, and the counts are added.
 */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_SYSCALL_RESTART_H
#define BRTYPE_TOOLS_RECORD_PTRACE_SYSCALL_RESTART_H

#include <stdatomic.h>

#include "tools/record/ptrace/transfer.h"

/**
 * struct syscall_restart - a thread that the caller has seized, and that has stopped
 * @cpu: its CPU
 * @regs: its registers, which are loaded
 * @signal: the one that it is to be given, or 0; this may change
 * @was_blocked: the signals that it had blocked just before it was asked to stop
 * @give_up: once this is set, a signal to the caller cuts a continued call short
 * @is_afresh: set if the call is made again, with its whole timeout
 */
struct syscall_restart {
	const struct trace_cpu *cpu;
	struct trace_regs *regs;
	int signal;
	u64 was_blocked;
	const atomic_bool *give_up;
	bool is_afresh;
};

/* Return false if the thread sleeps in a call in which it would notice being woken. */
bool syscall_restart__can_hide(pid_t tid);

/* Whether a signal may have cut this call short */
bool syscall_restart__is_needed(const struct trace_call *call, struct trace_ids ids);

/* This lasts as long as a continued call does. The thread is then stopped, or has ended. */
void syscall_restart__run(struct syscall_restart *restart);

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_SYSCALL_RESTART_H */
