/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stacks in the order of their entries, for what counts cannot tell: spreads,
 * patterns and errors. A long recording is thinned to a fair sample of them.
 */
#ifndef BRTYPE_TOOLS_ANALYSIS_KEPT_H
#define BRTYPE_TOOLS_ANALYSIS_KEPT_H

#include "tools/analysis/tally.h"

#define KEPT_MAX_ENTRIES 2000000

/*
 * A tick's stack and those that continue it after system calls are one cluster, since they say
 * much the same. They share a random @lot, which decides when they are dropped. @earlier is how
 * many of them come directly before this one.
 */
struct kept_stack {
	u32 first;
	u32 nr;
	u32 lot;
	u32 earlier;
};

/*
 * A zeroed one is empty. A stack is kept while its lot has none of the bits in @drop_mask.
 * @nr_offered counts clusters, and @threads notes the number of each one's latest.
 */
struct kept_stacks {
	ARRAY_OF(u32) entries;
	ARRAY_OF(struct kept_stack) stacks;
	struct tally threads;
	u64 nr_offered;
	u32 drop_mask;
};

/* Return room for up to @nr entries. Fill it, oldest first, and say how many there are. */
u32 *kept_stacks__begin(struct kept_stacks *kept, u32 nr);
void kept_stacks__end(struct kept_stacks *kept, u32 nr, u32 tid, bool continues);

void kept_stacks__exit(struct kept_stacks *kept);

static inline const struct kept_stack *kept_stack__cluster(const struct kept_stack *stack)
{
	return stack - stack->earlier;
}

#endif /* BRTYPE_TOOLS_ANALYSIS_KEPT_H */
