/* SPDX-License-Identifier: GPL-2.0 */
/* The part of tracing that depends on the CPU. Each CPU's folder implements it. */
#ifndef BRTYPE_TOOLS_TRACE_CPU_H
#define BRTYPE_TOOLS_TRACE_CPU_H

#include <sys/types.h>

#include "lib/classify.h"
#include "lib/lookahead.h"

/* The kernel's own code for "repeat this call, unless a signal handler runs". */
#define ERESTARTNOHAND 514

#define TRACE_CALL_FOREIGN (-1L)

/**
 * struct trace_call - a system call that a thread is entering or leaving
 * @nr: a SYS_* number, or TRACE_CALL_FOREIGN for a call of another ABI
 *	or one that the kernel has already set up to be made again
 * @args: as the program passed them
 * @result: a negative errno on failure
 * @ip: where the call returns to
 */
struct trace_call {
	long nr;
	u64 args[6];
	s64 result;
	u64 ip;
};

struct trace_register {
	const char *name;
	u64 computed;
	u64 real;
};

/**
 * struct trace_cpu - access to the registers of a thread that is in a ptrace stop
 * @state: optional: the memory that @interpreter works in, to be fetched into the cache early
 * @state_size: its size
 * @load: Read the thread's registers. The calls below work on that thread.
 * @ip: the next instruction
 * @get_call: Return whether the thread came to its stop from a system call.
 * @set_call: Make the thread leave the kernel as from @call. With a result of
 *	-ERESTARTNOHAND it makes @call instead; that is only asked for in a
 *	signal-delivery stop or a PTRACE_EVENT_STOP.
 * @forgets_calls: The kernel drops its record of a call before it stops a thread
 *	for a signal. So @get_call goes by the code at the ip, and cannot tell the
 *	end of a call from a signal handler's return to there; and the kernel does
 *	not call off a repeat that @set_call has asked for if a handler runs.
 * @interpreter: Set up the look-ahead. NULL if the thread's mode has no model.
 * @vector_state: as in struct brt_reader
 * @get_register: Give general register @index as the last look-ahead left it,
 *	and as last loaded. Return false if there is no such register.
 * @is_hidden: Whether the last look-ahead stored a mere stand-in at @addr. Optional.
 * @classify: the classifier for the mode that has a model
 * @resists_stepping: Whether single-stepping this instruction, which is no
 *	branch, would be slow or would show in its result. Optional, with @break_at.
 * @break_at: Make the thread trap when it reaches @addr, without a change to
 *	its memory. An @addr of 0 takes the breakpoint away.
 */
struct trace_cpu {
	const void *state;
	size_t state_size;
	int (*load)(pid_t tid);
	u64 (*ip)(void);
	bool (*get_call)(struct trace_call *call);
	int (*set_call)(const struct trace_call *call);
	bool forgets_calls;
	struct brt_thread *(*interpreter)(struct brt_reader *reader);
	const void *(*vector_state)(struct brt_reader *reader);
	bool (*get_register)(unsigned int index, struct trace_register *reg);
	bool (*is_hidden)(u64 addr);
	brt_classify_fn *classify;
	bool (*resists_stepping)(const u8 *code, unsigned int len);
	int (*break_at)(u64 addr);
};

/* Return NULL if this CPU has no look-ahead. */
const struct trace_cpu *trace_cpu__probe(void);

#endif /* BRTYPE_TOOLS_TRACE_CPU_H */
