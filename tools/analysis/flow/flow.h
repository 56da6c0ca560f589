/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The control flow that a profile shows: functions, blocks, and the ways between
 * them, with counts. brtype annotate and every view read this one model.
 */
#ifndef BRTYPE_TOOLS_ANALYSIS_FLOW_FLOW_H
#define BRTYPE_TOOLS_ANALYSIS_FLOW_FLOW_H

#include "tools/analysis/flow/block.h"
#include "tools/analysis/profile.h"

enum arc_kind {
	ARC_FALL,
	ARC_JUMP,
	ARC_OVER_CALL, /* from a call to where it returns */
};

/* A way from one block to another within a call of a function. @next leaves the same block. */
struct arc {
	u32 to;
	u32 next;
	u64 count;
	enum arc_kind kind;
};

enum step_kind {
	STEP_OTHER, /* an exception, a change of privilege, or unknown */
	STEP_JUMP,
	STEP_CALL,
	STEP_TAIL_CALL,
	STEP_RETURN,
};

/**
 * struct step - an edge of the profile, with the range that leads up to it
 * @from: the branch
 * @count: of its entries, or 0 if the branch was not taken
 * @first: the first block of the range, or NO_INDEX if it is unknown or impossible
 * @last: the range's last block, which ends in the branch
 * @target: the block that it lands on, or NO_INDEX if it has no @count
 * @instructions: in the range
 * @type: as the edge has it
 * @kind: enum step_kind
 */
struct step {
	struct place from;
	u64 count;
	u32 first;
	u32 last;
	u32 target;
	u32 instructions;
	u8 type;
	u8 kind;
};

/* The samples whose ticks fell at one place */
struct tick {
	struct place place;
	struct weight samples;
};

DEFINE_ARRAY(ticks, struct tick);

/**
 * struct flow - the model
 * @profile: what it was made from
 * @event: whose samples count, or NULL if there are none. Stacks count whatever their event.
 * @functions: those with samples or entries
 * @blocks: by start
 * @arcs: as the blocks list them
 * @steps: one for each of the profile's edges, which are what its kept stacks hold
 * @ticks: by place
 * @ranges: how many there are that the code can have run
 * @instructions: in those
 */
struct flow {
	const struct profile *profile;
	const struct profile_event *event;
	struct functions functions;
	struct blocks blocks;
	ARRAY_OF(struct arc) arcs;
	ARRAY_OF(struct step) steps;
	struct ticks ticks;
	u64 ranges;
	u64 instructions;
};

/* @profile must have been read with PROFILE_FLOW. */
void flow__init(struct flow *flow, const struct profile *profile,
		const struct profile_event *event);
void flow__exit(struct flow *flow);

/* The function that a step's branch is in */
struct function *flow__source_function(struct flow *flow, const struct step *step);

static inline struct arc *flow__arc(const struct flow *flow, u32 index)
{
	return index == NO_INDEX ? NULL : &flow->arcs.at[index];
}

/* Step @index of a kept stack, counting from the oldest */
static inline const struct step *flow__kept_step(const struct flow *flow,
						 const struct kept_stack *stack, u32 index)
{
	return &flow->steps.at[flow->profile->kept.entries.at[stack->first + index]];
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define block__for_each_arc(arc, block, flow)                             \
	for (const struct arc *arc = flow__arc(flow, (block)->arcs); arc; \
	     arc = flow__arc(flow, arc->next))

/* The blocks of a step's range, if it has one */
#define step__for_each_block(index, step, flow)            \
	for (u32 index = (step)->first; index != NO_INDEX; \
	     index = index == (step)->last ? NO_INDEX : (flow)->blocks.at[index].next)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif /* BRTYPE_TOOLS_ANALYSIS_FLOW_FLOW_H */
