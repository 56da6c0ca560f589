// SPDX-License-Identifier: GPL-2.0
/* Changes in taken shares. */
#include "tools/analysis/flow/outcomes.h"
#include "tools/views/diff/changes.h"
#include "tools/views/diff/noise.h"

static const struct column columns[] = {
	{ "before", "Taken before", CELL_SHARE,
	  "the share of its own runs in which the branch is taken" },
	{ "after", "Taken after", CELL_SHARE },
	{ "change", "Change", CELL_POINTS },
	{ "noise", "Noise", CELL_POINTS, NOISE_MEANING },
	{ "count_before", NULL, CELL_COUNT },
	{ "count", "Runs after", CELL_COUNT },
	{ "remark", "Remark" },
	SITE_COLUMNS("Branch"),
};

/* Both are of the way that is taken in AFTER. */
struct taken {
	struct estimate before;
	struct estimate after;
};

static struct taken *measure(const struct comparison *comparison)
{
	const struct matches *matches = &comparison->matches;
	struct outcomes *outcomes = xcalloc(matches->nr, sizeof(*outcomes));
	struct taken *taken = xcalloc(matches->nr, sizeof(*taken));
	enum side side;
	size_t i;

	for (side = BEFORE; side < NR_SIDES; side++) {
		for (i = 0; i < matches->nr; i++)
			outcomes[i] = (struct outcomes){ matches->at[i].block[side] };
		flow__measure_outcomes(&comparison->flows[side], outcomes, matches->nr, false);
		for (i = 0; i < matches->nr; i++)
			*(side == BEFORE ? &taken[i].before : &taken[i].after) = outcomes[i].taken;
	}
	for (i = 0; i < matches->nr; i++)
		if (matches->at[i].polarity == POLARITY_INVERTED)
			taken[i].before.value = 1 - taken[i].before.value;
	free(outcomes);
	return taken;
}

static bool can_compare(const struct taken *taken)
{
	return !estimate__is_thin(taken->before) && !estimate__is_thin(taken->after);
}

static const char *remark_on(const struct match *match, const struct taken *taken, double noise)
{
	if (match->polarity == POLARITY_INVERTED)
		return "allows for its inversion";
	if (match->polarity == POLARITY_UNKNOWN &&
	    fabs(1 - taken->before.value - taken->after.value) <= noise)
		return "may only be inverted";
	return NULL;
}

static const struct block *block_of(const struct comparison *comparison, size_t match,
				    enum side side)
{
	return &comparison->flows[side].blocks.at[comparison->matches.at[match].block[side]];
}

static void add_branch(struct table *table, const struct comparison *comparison, size_t match,
		       const struct taken *taken, size_t nr_compared)
{
	double noise = noise__of_taken(taken->before, taken->after, nr_compared);
	const struct block *block = block_of(comparison, match, AFTER);
	struct cell cells[ARRAY_SIZE(columns)] = {
		cell__number(taken->before.value),
		cell__number(taken->after.value),
		cell__change(taken->before.value, taken->after.value),
		cell__number(noise),
		cell__count(block_of(comparison, match, BEFORE)->runs),
		cell__count(block->runs),
		cell__text(remark_on(&comparison->matches.at[match], taken, noise)),
	};

	table__add_site(table, cells, false, block->function, block__branch(block),
			block__branch(block))
		->interest = fabs(taken->after.value - taken->before.value);
}

struct table diff_bias(struct comparison *comparison)
{
	struct table table = TABLE("bias", "Taken shares", columns);
	size_t i, nr = comparison->matches.nr, nr_compared = 0;
	struct taken *taken = measure(comparison);

	for (i = 0; i < nr; i++)
		nr_compared += can_compare(&taken[i]);
	for (i = 0; i < nr; i++) {
		const struct block *block = block_of(comparison, i, AFTER);
		double size = fabs(taken[i].after.value - taken[i].before.value);

		if (can_compare(&taken[i]) &&
		    size > noise__of_taken(taken[i].before, taken[i].after, nr_compared) &&
		    comparison__admits(comparison, block->function, size * (double)block->runs,
				       taken[i].after.samples))
			add_branch(&table, comparison, i, &taken[i], nr_compared);
	}
	comparison__settle(comparison, &table, nr_compared);
	free(taken);
	return table;
}
