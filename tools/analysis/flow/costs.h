/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Instructions, branches and calls, to be divided by each other. The stacks hold an unknown part of
 * what ran, and such a ratio does not depend on how large that is.
 */
#ifndef BRTYPE_TOOLS_ANALYSIS_FLOW_COSTS_H
#define BRTYPE_TOOLS_ANALYSIS_FLOW_COSTS_H

#include "tools/analysis/flow/loop.h"
#include "tools/analysis/flow/series.h"

/* Of some code itself. @branches are taken or not, and @calls are those that land in it. */
struct cost {
	struct series instructions;
	struct series branches;
	struct series calls;
};

struct loop_cost {
	struct series instructions;
	struct series iterations;
};

/* Functions that count as one. @of has each function's group, of which there are @nr. */
struct function_classes {
	const u32 *of;
	size_t nr;
};

/**
 * struct costs - a flow's counts, with their errors
 * @flow: what they are from
 * @group_of: by function, or NULL if each is a group of its own
 * @steps: the entries of each step
 * @blocks: the runs of each block
 * @groups: the cost of each group
 * @total: of all
 * @units: the calls of the function that is the unit of work
 */
struct costs {
	const struct flow *flow;
	const u32 *group_of;
	struct series *steps;
	struct series *blocks;
	struct cost *groups;
	struct cost total;
	struct series units;
};

/* Both @classes and the name of the @unit may be NULL. */
void costs__init(struct costs *costs, const struct flow *flow,
		 const struct function_classes *classes, const char *unit);
void costs__exit(struct costs *costs);

static inline u32 costs__group(const struct costs *costs, u32 block)
{
	u32 function = costs->flow->blocks.at[block].function->index;

	return costs->group_of ? costs->group_of[function] : function;
}

/* Whether a step counts as a call. One into another part of the same group does not. */
bool costs__is_call(const struct costs *costs, const struct step *step);

/* Return false, after a message, if no such function ran in the recording that has this @name. */
bool flow__check_unit(const struct flow *flow, const char *unit, const char *name);

struct loop_cost costs__of_loop(const struct costs *costs, const struct loop *loop);

/* The standard error for such @deviations, with an allowance for time bias */
double costs__error(const struct costs *costs, const struct series *deviations);

/* An estimate of the program's true ratio, or none if @y rests on too few samples */
struct estimate costs__ratio(const struct costs *costs, const struct series *x,
			     const struct series *y);

#endif /* BRTYPE_TOOLS_ANALYSIS_FLOW_COSTS_H */
