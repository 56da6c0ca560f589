/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How many more instructions the same work takes.
 *
 * Two recordings catch the phases of a program in different proportions, so their totals differ by
 * some per cent. A function's instructions a call, and its calls for each call of its callers, are
 * much steadier. The change is therefore put together from those that have changed.
 */
#ifndef BRTYPE_TOOLS_VIEWS_DIFF_COST_CHANGES_H
#define BRTYPE_TOOLS_VIEWS_DIFF_COST_CHANGES_H

#include "tools/analysis/flow/costs.h"
#include "tools/views/diff/groups.h"

/**
 * struct cost_change - of one group of functions
 * @cost: its instructions for each unit of work, or without a unit as a share of all
 * @effect: the difference of those, as a share of BEFORE's total
 * @calls: the relative change in its calls
 * @has_new_code: it has another size
 * @has_changed: by more than noise
 */
struct cost_change {
	double cost[NR_SIDES];
	struct estimate effect;
	double calls;
	bool has_new_code;
	bool has_changed;
};

/**
 * struct cost_changes - of all groups
 * @costs: of each side
 * @has_unit: of work
 * @can_count: both sides show their instructions
 * @samples: that hold the unit, or any instruction, on the thinner side
 * @of: by group
 * @whole: BEFORE's total, in the terms of a group's cost
 * @total: the relative change of that, or NAN
 * @unexplained: @total is only the difference of the totals
 * @resolution: the largest effect that one function with the same code could have unnoticed
 * @unmeasured: the share of the instructions in new code that has nothing to be divided by
 */
struct cost_changes {
	struct costs costs[NR_SIDES];
	bool has_unit;
	bool can_count;
	double samples;
	struct cost_change *of;
	double whole;
	struct estimate total;
	bool unexplained;
	double resolution;
	double unmeasured;
};

/* @unit may be NULL. */
void cost_changes__init(struct cost_changes *changes, const struct flow *flows,
			const struct function_groups *groups, const char *unit);
void cost_changes__exit(struct cost_changes *changes);

/* The same for a part of a group, which has these @instructions on each side */
struct cost_change cost_changes__of_part(const struct cost_changes *changes, u32 group,
					 const struct series *instructions);

#endif /* BRTYPE_TOOLS_VIEWS_DIFF_COST_CHANGES_H */
