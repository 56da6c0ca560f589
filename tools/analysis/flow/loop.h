/* SPDX-License-Identifier: GPL-2.0 */
/* The loops among a flow's blocks, and how they nest. */
#ifndef BRTYPE_TOOLS_ANALYSIS_FLOW_LOOP_H
#define BRTYPE_TOOLS_ANALYSIS_FLOW_LOOP_H

#include "tools/analysis/flow/flow.h"

#define LOOP_MAX_DEPTH 32

/**
 * struct loop - blocks that each lead to all the others. The sums include inner loops.
 * @blocks: their indexes
 * @parent: the loop around it, or NO_INDEX
 * @depth: 1 if there is none
 * @head: the block at which it is entered
 * @test: the block that decides, before the body, whether to go round again; or NO_INDEX
 * @closing: the block whose branch stands for the loop in the source
 * @countable: false for a tangle with many entries, such as an interpreter's dispatch,
 *	and where entries of unknown type may lead out and back
 * @iterations: that the ranges show
 * @entries: likewise
 * @exits: likewise
 * @instructions: likewise, without those of callees
 * @bytes: the same in bytes, which needs no code
 * @samples: whose ticks fell in it
 */
struct loop {
	ARRAY_OF(u32) blocks;
	u32 parent;
	u32 depth;
	u32 head;
	u32 test;
	u32 closing;
	bool countable;
	u64 iterations;
	u64 entries;
	u64 exits;
	u64 instructions;
	u64 bytes;
	struct weight samples;
};

/* A loop comes after the one around it. @innermost has each block's loop, or NO_INDEX. */
struct loops {
	const struct flow *flow;
	ARRAY_OF(struct loop) all;
	u32 *innermost;
};

void loops__init(struct loops *loops, const struct flow *flow);
void loops__exit(struct loops *loops);

/* Whether the loop @inner, which may be NO_INDEX, is @outer or lies in it */
static inline bool loops__nest(const struct loops *loops, u32 outer, u32 inner)
{
	while (inner != NO_INDEX && inner > outer)
		inner = loops->all.at[inner].parent;
	return inner == outer;
}

#endif /* BRTYPE_TOOLS_ANALYSIS_FLOW_LOOP_H */
