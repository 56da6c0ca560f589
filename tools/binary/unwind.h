/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread's callers, from its registers and its stack, on x86-64 and arm64. Code that has no
 * unwind table, such as a JIT compiler's, is taken to have frame pointers.
 */
#ifndef BRTYPE_TOOLS_BINARY_UNWIND_H
#define BRTYPE_TOOLS_BINARY_UNWIND_H

#include "tools/binary/frame_rules.h"

#define UNWIND_MAX_CALLERS 1022

/**
 * struct unwind_host - the thread's process
 * @read: Fetch a word of its memory, or return false.
 * @locate: Return false unless @address is in code. @rules are those of its file, or NULL.
 */
struct unwind_host {
	bool (*read)(struct unwind_host *host, u64 address, u64 *word);
	bool (*locate)(struct unwind_host *host, u64 address, struct frame_rules **rules,
		       u64 *offset);
};

/* @regs are in the order of their DWARF numbers. */
struct unwind_start {
	enum cpu_family family;
	u64 ip;
	u64 regs[UNWIND_NR_REGS];
};

/*
 * Fill in the return addresses, innermost first, and return how many there are. Code that a
 * signal has interrupted is given as its address plus 1, as if it had made a call.
 */
unsigned int unwind(struct unwind_host *host, const struct unwind_start *start,
		    u64 callers[UNWIND_MAX_CALLERS]);

#endif /* BRTYPE_TOOLS_BINARY_UNWIND_H */
