/* SPDX-License-Identifier: GPL-2.0 */
/* The callers of a thread of another process, which stands still meanwhile. */
#ifndef BRTYPE_TOOLS_RECORD_UNWINDER_H
#define BRTYPE_TOOLS_RECORD_UNWINDER_H

#include "tools/binary/unwind.h"
#include "tools/record/ptrace/snapshot.h"

/* It serves one thread of ours, and keeps the files whose tables it has read. */
struct unwinder;

struct unwinder *unwinder__new(void);

/*
 * As unwind(), from @regs. Memory is as @lookahead has left it, unless that is NULL.
 * @snapshot gains the callers' mappings.
 */
unsigned int unwinder__run(struct unwinder *unwinder, struct snapshot *snapshot,
			   const struct brt_regs *regs, const struct brt_lookahead *lookahead,
			   u64 callers[UNWIND_MAX_CALLERS]);

#endif /* BRTYPE_TOOLS_RECORD_UNWINDER_H */
