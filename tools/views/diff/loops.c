// SPDX-License-Identifier: GPL-2.0
/* Changes in loops. Two loops are the same if a branch that closes one lies directly in both. */
#include "tools/views/diff/changes.h"
#include "tools/views/diff/noise.h"
#include "tools/views/loops.h"

static const struct column columns[] = {
	{ "before", "Trips before", CELL_NUMBER, TRIPS_MEANING },
	{ "after", "Trips after", CELL_NUMBER },
	{ "before_at_least", NULL, CELL_COUNT },
	{ "after_at_least", NULL, CELL_COUNT },
	{ "noise", "Noise", CELL_NUMBER, NOISE_MEANING },
	SITE_COLUMNS("Loop"),
};

static const struct column cost_columns[] = {
	EFFECT_COLUMNS,
	{ "before", "Per trip before", CELL_NUMBER, PER_TRIP_MEANING },
	{ "after", "Per trip after", CELL_NUMBER },
	SITE_COLUMNS("Loop"),
};

/* Where a loop has only a bound, @mean is that. */
struct loop_pair {
	const struct loop *loop[NR_SIDES];
	const struct trips *trips[NR_SIDES];
	struct estimate mean[NR_SIDES];
};

DEFINE_ARRAY(loop_pairs, struct loop_pair);

static bool is_bound(const struct trips *trips)
{
	return isnan(trips->mean.value);
}

static struct estimate mean_or_bound(const struct trips *trips)
{
	return is_bound(trips) ? (struct estimate){ trips->at_least, 0, trips->mean.samples } :
				 trips->mean;
}

static bool can_compare(const struct loop_pair *pair)
{
	return !estimate__is_thin(pair->mean[BEFORE]) && !estimate__is_thin(pair->mean[AFTER]) &&
	       !(is_bound(pair->trips[BEFORE]) && is_bound(pair->trips[AFTER]));
}

static struct loop_pairs pair_loops(const struct matches *matches, const struct loops *loops,
				    struct trips *const *trips)
{
	bool *paired = xcalloc(loops[AFTER].all.nr, sizeof(*paired));
	struct loop_pairs pairs = {};

	array__for_each(match, matches) {
		u32 a = loops[BEFORE].innermost[match->block[BEFORE]];
		u32 b = loops[AFTER].innermost[match->block[AFTER]];
		struct loop_pair pair;

		if (a == NO_INDEX || b == NO_INDEX || paired[b] ||
		    loops[BEFORE].all.at[a].closing != match->block[BEFORE] ||
		    !loops[BEFORE].all.at[a].countable || !loops[AFTER].all.at[b].countable)
			continue;
		pair = (struct loop_pair){ { &loops[BEFORE].all.at[a], &loops[AFTER].all.at[b] },
					   { &trips[BEFORE][a], &trips[AFTER][b] },
					   { mean_or_bound(&trips[BEFORE][a]),
					     mean_or_bound(&trips[AFTER][b]) } };
		paired[b] = true;
		array__push(&pairs, pair);
	}
	free(paired);
	return pairs;
}

static double noise_of(const struct loop_pair *pair, size_t nr_compared)
{
	return noise__of_trips(pair->mean[BEFORE], pair->mean[AFTER], nr_compared);
}

/* A lower bound shows a change only by lying above the other side's mean. */
static bool has_changed(const struct loop_pair *pair, size_t nr_compared)
{
	double change = pair->mean[AFTER].value - pair->mean[BEFORE].value;

	return can_compare(pair) && fabs(change) > noise_of(pair, nr_compared) &&
	       !is_bound(pair->trips[change > 0 ? BEFORE : AFTER]);
}

static void add_loop(struct table *table, const struct flow *after, const struct loop_pair *pair,
		     size_t nr_compared)
{
	const struct block *head = &after->blocks.at[pair->loop[AFTER]->head];
	struct cell cells[ARRAY_SIZE(columns)] = {
		cell__trips(pair->trips[BEFORE]),
		cell__trips(pair->trips[AFTER]),
		cell__number(pair->trips[BEFORE]->at_least),
		cell__number(pair->trips[AFTER]->at_least),
		cell__number(noise_of(pair, nr_compared)),
	};

	table__add_site(table, cells, false, head->function, head->start,
			block__branch(&after->blocks.at[pair->loop[AFTER]->closing]))
		->interest = fabs(log1p(pair->mean[AFTER].value) - log1p(pair->mean[BEFORE].value));
}

static void add_cost(struct table *table, const struct comparison *comparison,
		     const struct loop_pair *pair)
{
	const struct cost_changes *changes = &comparison->changes;
	const struct block *blocks = comparison->flows[AFTER].blocks.at;
	const struct loop *loop = pair->loop[AFTER];
	u32 group = costs__group(&changes->costs[AFTER], loop->head);
	struct cell cells[ARRAY_SIZE(cost_columns)] = {};
	struct series instructions[NR_SIDES];
	struct cost_change change;
	enum side side;

	if (!comparison__explains(comparison, group))
		return;
	for (side = BEFORE; side < NR_SIDES; side++) {
		const struct costs *costs = &changes->costs[side];
		struct loop_cost cost = costs__of_loop(costs, pair->loop[side]);

		instructions[side] = cost.instructions;
		cells[2 + side] = cell__number(
			costs__ratio(costs, &cost.instructions, &cost.iterations).value);
	}
	change = cost_changes__of_part(changes, group, instructions);
	if (!change.has_changed)
		return;
	cells[0] = cell__growth(change.effect.value);
	cells[1] = cell__margin(change.effect);
	table__add_site(table, cells, false, blocks[loop->head].function, blocks[loop->head].start,
			block__branch(&blocks[loop->closing]))
		->interest = fabs(change.effect.value);
}

struct table diff_loops(struct comparison *comparison, struct table *costs)
{
	struct table table = TABLE("loops", "Trip counts", columns);
	const struct flow *after = &comparison->flows[AFTER];
	struct loops loops[NR_SIDES];
	struct trips *trips[NR_SIDES];
	struct loop_pairs pairs;
	size_t nr_compared = 0;
	enum side side;

	for (side = BEFORE; side < NR_SIDES; side++) {
		loops__init(&loops[side], &comparison->flows[side]);
		trips[side] = loops__trips(&loops[side]);
	}
	pairs = pair_loops(&comparison->matches, loops, trips);
	*costs = TABLE("loop_costs", "Loops whose cost has changed", cost_columns);
	array__for_each(pair, &pairs) {
		nr_compared += can_compare(pair);
		add_cost(costs, comparison, pair);
	}
	table__rank(costs, comparison->options->top);
	array__for_each(pair, &pairs) {
		double a = pair->mean[BEFORE].value, b = pair->mean[AFTER].value;
		double visits = (double)pair->loop[AFTER]->iterations / fmax(b, 1);

		if (has_changed(pair, nr_compared) &&
		    comparison__admits(comparison,
				       after->blocks.at[pair->loop[AFTER]->head].function,
				       visits * fabs(b - a), pair->mean[AFTER].samples))
			add_loop(&table, after, pair, nr_compared);
	}
	comparison__settle(comparison, &table, nr_compared);

	for (side = BEFORE; side < NR_SIDES; side++) {
		loops__exit(&loops[side]);
		free(trips[side]);
	}
	free(pairs.at);
	return table;
}
