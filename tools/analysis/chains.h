/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that were waiting for a return: at a sample's tick, or at each of its entries. */
#ifndef BRTYPE_TOOLS_ANALYSIS_CHAINS_H
#define BRTYPE_TOOLS_ANALYSIS_CHAINS_H

#include "tools/analysis/call_tree.h"
#include "tools/analysis/stack_copy.h"

/**
 * struct chains - those of all samples. A zeroed one is empty.
 * @tree: whose frames are places. That of a caller is the last byte of its call.
 * @steps: the current sample's, newest first
 * @callers: the current ones, outermost first
 * @contexts: by the index of an entry
 * @has_stack_copies: some samples have their stack in place of the chain's user part
 * @stack_copy: for those
 */
struct chains {
	struct call_tree tree;
	ARRAY_OF(struct chain_step) steps;
	ARRAY_OF(struct caller) callers;
	ARRAY_OF(u32) contexts;
	bool has_stack_copies;
	struct stack_copy_reader stack_copy;
};

/* Take in the current sample's chain, for one of the next two. Return whether it ends too soon. */
bool chains__load(struct chains *chains, struct session *session);

/* Add the sample to the weight of the path to @tick. The kind of its frames is @event. */
void chains__add_tick(struct chains *chains, struct session *session, struct place tick, u16 event);

/* Return for each entry the node of the calls, in its source's binary, that led to that source. */
const u32 *chains__contexts(struct chains *chains, struct session *session);

void chains__exit(struct chains *chains);

#endif /* BRTYPE_TOOLS_ANALYSIS_CHAINS_H */
