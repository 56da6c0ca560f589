/* SPDX-License-Identifier: GPL-2.0 */
/* The callers of a thread of another process, which stands still meanwhile. */
#ifndef BRTYPE_TOOLS_RECORD_UNWINDER_H
#define BRTYPE_TOOLS_RECORD_UNWINDER_H

#include "tools/binary/unwind.h"
#include "tools/record/ptrace/snapshot.h"

/* It serves one thread of ours, and keeps the files whose tables it has read. */
struct unwinder;

struct unwinder *unwinder__new(void);

/* As unwind(), from the registers that @snapshot began with. That gains the callers' mappings. */
unsigned int unwinder__run(struct unwinder *unwinder, struct snapshot *snapshot,
			   u64 callers[UNWIND_MAX_CALLERS]);

#endif /* BRTYPE_TOOLS_RECORD_UNWINDER_H */
