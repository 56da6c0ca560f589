/* SPDX-License-Identifier: GPL-2.0 */
/* The part of tracing that depends on the CPU. Each CPU's folder implements it. */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_CPU_H
#define BRTYPE_TOOLS_RECORD_PTRACE_CPU_H

#include <sys/types.h>

#include "lib/classify.h"
#include "lib/lookahead.h"

/* The kernel's own codes for "repeat this call", always or unless a signal handler runs. */
#define ERESTARTNOINTR 513
#define ERESTARTNOHAND 514

#define TRACE_CALL_FOREIGN (-1L)

#define TRACE_NR_KEYS 16

/**
 * struct trace_call - a system call that a thread is leaving
 * @nr: a SYS_* number, or TRACE_CALL_FOREIGN for a call that cannot be continued:
 *	one of another ABI, or one that the kernel has set up to be made again
 * @args: as the program passed them
 * @result: a negative errno on failure
 * @ip: where the call returns to
 * @free_stack: the program keeps nothing on its stack below this address
 */
struct trace_call {
	long nr;
	u64 args[6];
	s64 result;
	u64 ip;
	u64 free_stack;
};

/**
 * struct trace_regs - the registers of a stopped thread; each CPU embeds this
 * @tid: the thread
 * @user: as the look-ahead takes them
 * @vectors: for the reader's vector_state()
 * @key_access: the enum brt_access bits that each protection key leaves it
 * @uses_keys: it has changed those from what a new program gets
 * @lacks_userfaultfd: its process is known to have none, which ptrace cannot tell
 */
struct trace_regs {
	pid_t tid;
	const struct brt_regs *user;
	const void *vectors;
	u8 key_access[TRACE_NR_KEYS];
	bool uses_keys;
	bool lacks_userfaultfd;
};

/**
 * struct trace_cpu - access to the registers of a thread that is in a ptrace stop
 * @regs_size: that of the CPU's own form of struct trace_regs
 * @description: for the look-ahead
 * @gpr_names: in the order of struct brt_regs, and then NULL
 * @call_number: the index there of the register that holds the number of a system call
 * @call_argument: that of its first argument
 * @has_keys: the CPU and the kernel have protection keys
 * @load: Read the general registers of @regs->tid.
 * @load_rest: Read all else that the look-ahead needs.
 * @get_call: Return whether the thread came to its stop from a system call.
 * @set_call: Make the thread leave the kernel as from @call, or make it again if
 *	its result is one of the codes above.
 * @forgets_calls: The kernel drops its record of a call before it stops a thread.
 *	So @get_call goes by the code at the ip, and can take a signal handler's
 *	return to there for the end of a call; and the kernel does not call off
 *	a repeat if a handler runs.
 * @is_guarded: as in struct brt_reader
 * @classify: the classifier for the mode that has a model
 * @resists_stepping: Whether single-stepping this instruction, which is no
 *	branch, would be slow or would show in its result. Optional, with @break_at.
 * @break_at: Make the thread trap when it reaches @addr, without a change to
 *	its memory. An @addr of 0 takes the breakpoint away.
 */
struct trace_cpu {
	size_t regs_size;
	const struct brt_cpu *description;
	const char *const *gpr_names;
	unsigned int call_number;
	unsigned int call_argument;
	bool has_keys;
	int (*load)(struct trace_regs *regs);
	void (*load_rest)(struct trace_regs *regs);
	bool (*get_call)(const struct trace_regs *regs, struct trace_call *call);
	int (*set_call)(struct trace_regs *regs, const struct trace_call *call);
	bool forgets_calls;
	bool (*is_guarded)(struct brt_reader *reader, u64 addr);
	brt_classify_fn *classify;
	bool (*resists_stepping)(const u8 *code, unsigned int len);
	int (*break_at)(pid_t tid, u64 addr);
};

/* Return NULL if this CPU has no look-ahead. */
const struct trace_cpu *trace_cpu__probe(void);

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_CPU_H */
