/* SPDX-License-Identifier: GPL-2.0 */
/* The callers of a sample that has a copy of the top of its stack, as from perf's --call-graph dwarf. */
#ifndef BRTYPE_TOOLS_ANALYSIS_STACK_COPY_H
#define BRTYPE_TOOLS_ANALYSIS_STACK_COPY_H

#include "tools/binary/unwind.h"
#include "tools/session/session.h"

/* A zeroed one is ready. @rules go by a binary's index. */
struct stack_copy_reader {
	struct unwind_host host;
	struct session *session;
	u64 sp;
	ARRAY_OF(struct frame_rules *) rules;
};

/*
 * Fill in the address at which the current sample's thread was in user space, and then its
 * return addresses. Return how many that makes, or 0 if it has no stack that can be unwound.
 */
unsigned int stack_copy_reader__unwind(struct stack_copy_reader *reader, struct session *session,
				       u64 ips[1 + UNWIND_MAX_CALLERS]);

void stack_copy_reader__exit(struct stack_copy_reader *reader);

#endif /* BRTYPE_TOOLS_ANALYSIS_STACK_COPY_H */
