// SPDX-License-Identifier: GPL-2.0
/* Changes in the shares of functions and of types. */
#include "tools/analysis/flow/shares.h"
#include "tools/views/diff/changes.h"
#include "tools/views/diff/noise.h"

static const struct column function_columns[] = {
	{ "before", "Time before", CELL_SHARE,
	  "its own share of the samples. If one function's share grows, those of the others shrink" },
	{ "after", "Time after", CELL_SHARE },
	{ "change", "Change", CELL_POINTS },
	{ "noise", "Noise", CELL_POINTS, NOISE_MEANING },
	{ "instructions_before", "Insns before", CELL_SHARE,
	  "its share of all instructions that the stacks cover" },
	{ "instructions_after", "Insns after", CELL_SHARE },
	{ "changed", "Changed", CELL_TEXT,
	  "which of the two shares has changed by more than its noise" },
	FUNCTION_COLUMNS,
};

static const struct column type_columns[] = {
	{ "before", "Share before", CELL_SHARE, "the type's share of the entries" },
	{ "after", "Share after", CELL_SHARE },
	{ "change", "Change", CELL_POINTS },
	{ "noise", "Noise", CELL_POINTS, NOISE_MEANING },
	{ "type", "Type" },
};

struct shares {
	struct estimate side[NR_SIDES];
};

/* One side is enough, as a share may have come from nothing. */
static bool can_compare(const struct shares *shares)
{
	return !isnan(shares->side[BEFORE].value + shares->side[AFTER].value) &&
	       !isnan(shares->side[BEFORE].error + shares->side[AFTER].error) &&
	       !(estimate__is_thin(shares->side[BEFORE]) && estimate__is_thin(shares->side[AFTER]));
}

static double size_of(const struct shares *shares)
{
	return fabs(shares->side[AFTER].value - shares->side[BEFORE].value);
}

static double noise_of(const struct shares *shares, size_t nr_compared)
{
	return noise__of_share(shares->side[BEFORE], shares->side[AFTER], nr_compared);
}

static bool has_changed(const struct shares *shares, size_t nr_compared)
{
	return can_compare(shares) && size_of(shares) > noise_of(shares, nr_compared);
}

/* Frees @parts. */
static void fill_side(struct shares *shares, size_t nr, const struct flow *flows, enum side side,
		      struct part *parts)
{
	struct estimate *estimates = flow__shares(&flows[side], parts, nr);
	size_t i;

	for (i = 0; i < nr; i++)
		shares[i].side[side] = estimates[i];
	free(estimates);
	free(parts);
}

static struct part *instructions_by_group(const struct flow *flow, const u32 *group_of)
{
	struct part *parts = xcalloc(flow->steps.nr, sizeof(*parts));

	array__for_each(step, &flow->steps)
		if (step->instructions)
			parts[step - flow->steps.at] = (struct part){
				group_of[flow->blocks.at[step->last].function->index],
				step->instructions
			};
	return parts;
}

static struct shares time_of(const struct comparison *comparison,
			     const struct function_group *group)
{
	struct shares time;
	enum side side;

	for (side = BEFORE; side < NR_SIDES; side++) {
		struct weight samples = {};

		array__for_each(member, &group->members[side])
			weight__add(&samples, (*member)->samples);
		time.side[side] = flow__time_share(&comparison->flows[side], samples,
						   comparison->options->percent_type);
	}
	return time;
}

static void add_function(struct table *table, const struct function_group *group,
			 const struct shares *time, const struct shares *instructions,
			 size_t nr_compared)
{
	static const char *const words[] = { NULL, "time", "instructions", "both" };
	struct function leader = *function_group__leader(group);
	struct cell cells[ARRAY_SIZE(function_columns)] = {
		cell__number(time->side[BEFORE].value),
		cell__number(time->side[AFTER].value),
		cell__change(time->side[BEFORE].value, time->side[AFTER].value),
		cell__number(noise_of(time, nr_compared)),
		cell__number(instructions->side[BEFORE].value),
		cell__number(instructions->side[AFTER].value),
		cell__text(words[has_changed(time, nr_compared) +
				 2 * has_changed(instructions, nr_compared)]),
	};

	if (group->pooled)
		leader.symbol = NULL;
	/* Of two functions, one loses what the other gains. The one that grew comes first. */
	table__add_function(table, cells, !can_compare(time), &leader)->interest =
		size_of(time) + 1e-12 * (time->side[AFTER].value > time->side[BEFORE].value);
}

struct table diff_functions(const struct comparison *comparison)
{
	const struct function_groups *groups = &comparison->groups;
	struct table table = TABLE("functions", "Shares of functions", function_columns);
	size_t i, nr = groups->all.nr, nr_compared = 0;
	struct shares *time = xcalloc(nr, sizeof(*time)), *insns = xcalloc(nr, sizeof(*insns));
	bool alike = function_groups__count_alike(groups);
	enum side side;

	for (side = BEFORE; side < NR_SIDES; side++)
		fill_side(insns, nr, comparison->flows, side,
			  instructions_by_group(&comparison->flows[side], groups->of[side]));
	for (i = 0; i < nr; i++) {
		time[i] = time_of(comparison, &groups->all.at[i]);
		if (!alike)
			insns[i].side[BEFORE].value = insns[i].side[AFTER].value = NAN;
		nr_compared += can_compare(&time[i]) || can_compare(&insns[i]);
	}
	for (i = 0; i < nr; i++)
		if ((has_changed(&time[i], nr_compared) || has_changed(&insns[i], nr_compared)) &&
		    function__passes(function_group__leader(&groups->all.at[i]),
				     comparison->options))
			add_function(&table, &groups->all.at[i], &time[i], &insns[i], nr_compared);
	comparison__settle(comparison, &table, nr_compared);
	free(time);
	free(insns);
	return table;
}

static struct part *entries_by_type(const struct flow *flow)
{
	struct part *parts = xcalloc(flow->steps.nr, sizeof(*parts));

	array__for_each(step, &flow->steps)
		parts[step - flow->steps.at] = (struct part){ step->type, step->from.offset != 0 };
	return parts;
}

static void add_type(struct table *table, unsigned int type, const struct shares *shares,
		     size_t nr_compared)
{
	struct cell cells[ARRAY_SIZE(type_columns)] = {
		cell__number(shares->side[BEFORE].value),
		cell__number(shares->side[AFTER].value),
		cell__change(shares->side[BEFORE].value, shares->side[AFTER].value),
		cell__number(noise_of(shares, nr_compared)),
		cell__text(branch_type__name(type)),
	};

	table__add_row(table, cells, false)->interest = size_of(shares);
}

struct table diff_types(const struct comparison *comparison)
{
	struct table table = TABLE("types", "Mix of types", type_columns);
	struct shares shares[NR_BRANCH_TYPES];
	size_t type, nr_compared = 0;
	enum side side;

	for (side = BEFORE; side < NR_SIDES; side++)
		fill_side(shares, NR_BRANCH_TYPES, comparison->flows, side,
			  entries_by_type(&comparison->flows[side]));
	for (type = 0; type < NR_BRANCH_TYPES; type++)
		nr_compared += can_compare(&shares[type]);
	for (type = 0; type < NR_BRANCH_TYPES; type++)
		if (has_changed(&shares[type], nr_compared))
			add_type(&table, type, &shares[type], nr_compared);
	comparison__settle(comparison, &table, nr_compared);
	return table;
}
