/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What closes a mapping to a thread, other than its protection: a protection key, or
 * that it is a shadow stack.
 *
 * Only /proc/PID/smaps tells, and reading that walks all page tables. So it is read after a
 * sample, not during it, and only as often as the process's size allows.
 */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_KEYS_H
#define BRTYPE_TOOLS_RECORD_PTRACE_KEYS_H

#include "tools/base/array.h"
#include "tools/live/proc.h"
#include "tools/record/ptrace/cpu.h"

struct keyed_range {
	u64 start;
	u64 end;
	u8 key;
	bool is_shadow_stack;
};

DEFINE_ARRAY(keyed_ranges, struct keyed_range);

/* A zeroed one knows of no range. @spent is time that later samples have yet to pay for. */
struct keys {
	struct keyed_ranges ranges;
	s64 spent;
};

extern const struct keys no_keys;

/* The enum brt_access bits that the thread has to all of a range. */
unsigned int keys__access(const struct keys *keys, const struct trace_regs *regs, u64 start,
			  u64 end);

/* Call this after each sample. */
void keys__update(struct keys *keys, pid_t tid, bool uses_keys, const struct proc_status *status);

void keys__exit(struct keys *keys);

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_KEYS_H */
