// SPDX-License-Identifier: GPL-2.0
/* Which way the hot conditional branches go, and which of them are hard to predict. */
#include "tools/analysis/flow/outcomes.h"
#include "tools/views/site.h"
#include "tools/views/view.h"

/* So many of the hottest, at the least, are searched for irregular ones. */
#define MIN_SEARCHED 200

/* Shares of a branch's runs */
#define ONE_WAY	   0.01
#define FEW_MISSES 0.03

static const char irregular[] = "irregular";

static const struct column columns[] = {
	{ "count", "Runs", CELL_COUNT, "how often the stacks reach the branch" },
	{ "share", "Of all", CELL_SHARE, "its share of the runs of all conditional branches" },
	{ "taken", "Taken", CELL_SHARE, "the share of its own runs in which it is taken" },
	MARGIN_COLUMN("taken_margin", CELL_POINTS),
	{ "estimated_misses", "Est. miss", CELL_SHARE,
	  "the share of its runs that a simple predictor gets wrong. It is an estimate, not the CPU's count" },
	{ "mispredicted", "CPU miss", CELL_SHARE,
	  "the share of its taken runs that the CPU flagged as mispredicted" },
	{ "cycles", "Cycles", CELL_NUMBER,
	  "the CPU's mean count from the entry before to this one" },
	{ "pattern", "Pattern", CELL_TEXT,
	  "irregular if no short history of it or of the path to it tells its way; blank if stacks are too short to say" },
	SITE_COLUMNS("Branch"),
};

DEFINE_ARRAY(branches, struct outcomes);

static const char *pattern_of(const struct outcomes *outcomes)
{
	double rarer = fmin(outcomes->taken.value, 1 - outcomes->taken.value);

	if (rarer < ONE_WAY)
		return "one-way";
	if (isnan(outcomes->misses))
		return NULL;
	if (outcomes->misses <= rarer / 3)
		return "regular";
	return outcomes->misses < FEW_MISSES ? "biased" : irregular;
}

static struct row *add_branch(struct table *table, const struct flow *flow,
			      const struct outcomes *outcomes, u64 all_runs)
{
	const struct block *block = &flow->blocks.at[outcomes->block];
	struct cell cells[ARRAY_SIZE(columns)] = {
		cell__count(block->runs),
		cell__number(share_of(block->runs, all_runs)),
		cell__number(outcomes->taken.value),
		cell__margin(outcomes->taken),
		cell__number(outcomes->misses),
		cell__number(share_of(outcomes->timing.mispredicted, outcomes->timing.flagged)),
		cell__number(share_of(outcomes->timing.cycles, outcomes->timing.timed)),
		cell__text(pattern_of(outcomes)),
	};

	return table__add_site(table, cells, estimate__is_thin(outcomes->taken), block->function,
			       block__branch(block), block__branch(block));
}

static int compare_runs(const void *left, const void *right, void *flow)
{
	const struct block *blocks = ((const struct flow *)flow)->blocks.at;
	u32 a = *(const u32 *)left, b = *(const u32 *)right;

	return COMPARE(blocks[b].runs, blocks[a].runs) ?: COMPARE(a, b);
}

/* How many misses make it worth listing. The CPU's word, where there is one, beats the estimate. */
static double nr_misses(const struct flow *flow, const struct outcomes *outcomes)
{
	const struct timing *timing = &outcomes->timing;

	if (timing->flagged)
		return share_of(timing->mispredicted, timing->flagged) < FEW_MISSES ?
			       0 :
			       (double)timing->mispredicted;
	return pattern_of(outcomes) == irregular ?
		       outcomes->misses * (double)flow->blocks.at[outcomes->block].runs :
		       0;
}

/* The hottest that pass the filters. Return how many pass. */
static size_t choose_branches(struct flow *flow, const struct report_options *options,
			      struct branches *chosen, u64 *all_runs)
{
	const struct function *function = NULL;
	ARRAY_OF(u32) hot = {};
	bool passes = false;
	size_t i;

	array__for_each(block, &flow->blocks) {
		if (!block->conditional || !block->runs)
			continue;
		*all_runs += block->runs;
		if (block->function != function)
			passes = function__passes(block->function, options);
		function = block->function;
		if (passes)
			array__push(&hot, block - flow->blocks.at);
	}
	array__sort_with(&hot, compare_runs, flow);
	for (i = 0; i < hot.nr && (i < options->top || i < MIN_SEARCHED); i++)
		array__push(chosen, (struct outcomes){ hot.at[i] });
	free(hot.at);
	return hot.nr;
}

struct tables view_bias(struct flow *flow, const struct report_options *options)
{
	struct table hottest = TABLE("bias", "Conditional branches", columns);
	struct table worst = TABLE(NULL, "Likely to be mispredicted, by number of misses", columns);
	struct branches branches = {};
	struct tables tables = {};
	u64 all_runs = 0;

	hottest.total = choose_branches(flow, options, &branches, &all_runs);
	flow__measure_outcomes(flow, branches.at, branches.nr, true);
	array__for_each(outcomes, &branches)
		if (hottest.rows.nr < options->top)
			add_branch(&hottest, flow, outcomes, all_runs);
	table__explain(&hottest, flow, options, "The stacks show no conditional branch.");
	array__push(&tables, hottest);

	array__for_each(outcomes, &branches)
		if (nr_misses(flow, outcomes) > 0)
			add_branch(&worst, flow, outcomes, all_runs)->interest =
				nr_misses(flow, outcomes);
	table__rank(&worst, options->top);
	array__push(&tables, worst);
	free(branches.at);
	return tables;
}
