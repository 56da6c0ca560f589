/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of a diff. Each has only what passes the noise, the largest change first. */
#ifndef BRTYPE_TOOLS_VIEWS_DIFF_CHANGES_H
#define BRTYPE_TOOLS_VIEWS_DIFF_CHANGES_H

#include "tools/views/diff/cost_changes.h"
#include "tools/views/diff/match.h"
#include "tools/views/site.h"

#define NOISE_MEANING "the largest change that chance and drift could explain"

#define EFFECT_COLUMNS                                                              \
	{ "effect", "Effect", CELL_SHARE, "how much it adds to all instructions" }, \
		MARGIN_COLUMN("effect_margin", CELL_POINTS)

/* The two sides, and what of one corresponds to what of the other. @nr_minor changes were left out. */
struct comparison {
	struct flow *flows;
	const struct report_options *options;
	struct function_groups groups;
	struct matches matches;
	struct cost_changes changes;
	u64 conditional_runs; /* in AFTER */
	size_t nr_minor;
};

struct table diff_costs(const struct comparison *comparison);
struct table diff_lines(const struct comparison *comparison);
struct table diff_functions(const struct comparison *comparison);
struct table diff_types(const struct comparison *comparison);
struct table diff_bias(struct comparison *comparison);

/* Return the trip counts, and set @costs. */
struct table diff_loops(struct comparison *comparison, struct table *costs);

/* Whether the cost of a @group has changed, and the user wants to know */
bool comparison__explains(const struct comparison *comparison, u32 group);

/*
 * Whether to list a change that sends @moved runs of a branch another way, in
 * code that @stacks of AFTER's hold. One that is minor is counted instead.
 */
bool comparison__admits(struct comparison *comparison, const struct function *function,
			double moved, double stacks);

/* Rank the rows, and say what none would mean. */
void comparison__settle(const struct comparison *comparison, struct table *table,
			size_t nr_compared);

/* A difference of shares, with its sign */
struct cell cell__change(double before, double after);

/* A relative change, with its sign */
struct cell cell__growth(double growth);

#endif /* BRTYPE_TOOLS_VIEWS_DIFF_CHANGES_H */
