/* SPDX-License-Identifier: GPL-2.0 */
/* The code that a recording's processes made at run time. Each function becomes a binary. */
#ifndef BRTYPE_TOOLS_SESSION_JIT_H
#define BRTYPE_TOOLS_SESSION_JIT_H

#include "tools/perfdata/sample.h"
#include "tools/session/binary.h"
#include "tools/session/timeline.h"

/* A zeroed one is empty. */
struct jits {
	struct jit_process *processes;
	bool is_full;
};

/* The process has mapped the jitdump at @path. */
void jits__add_dump(struct jits *jits, u32 pid, const char *path);

/* A fork passes the parent's functions on to the child, and an exec ends that. */
void jits__add_change(struct jits *jits, const struct change *change);

/* Find the function that was at @address when @sample was taken. Without one, @span stays. */
void jits__locate(struct jits *jits, struct binaries *binaries,
		  const struct perfdata_sample *sample, u64 address, struct span *span);

void jits__exit(struct jits *jits);

#endif /* BRTYPE_TOOLS_SESSION_JIT_H */
