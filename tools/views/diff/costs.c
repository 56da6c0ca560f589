// SPDX-License-Identifier: GPL-2.0
/* The functions whose cost has changed. */
#include "tools/views/diff/changes.h"

static const struct column unit_columns[] = {
	EFFECT_COLUMNS,
	{ "before", "Before", CELL_NUMBER, "its own instructions for each unit of work" },
	{ "after", "After", CELL_NUMBER },
	{ "per_call_before", "Per call before", CELL_NUMBER, PER_CALL_MEANING },
	{ "per_call_after", "Per call after", CELL_NUMBER },
	{ "calls_change", "Calls", CELL_SHARE, "how much more often it is called" },
	FUNCTION_COLUMNS,
};

static const struct column call_columns[] = {
	EFFECT_COLUMNS,
	{ "before", "Per call before", CELL_NUMBER, PER_CALL_MEANING },
	{ "after", "Per call after", CELL_NUMBER },
	{ "per_call_before", NULL, CELL_NUMBER },
	{ "per_call_after", NULL, CELL_NUMBER },
	{ "calls_change", "Calls", CELL_SHARE, "how much more often it is called" },
	FUNCTION_COLUMNS,
};

struct cell cell__growth(double growth)
{
	return (struct cell){ growth, isnan(growth) ? NULL : xasprintf("%+.2f%%", 100 * growth) };
}

static double per_call(const struct costs *costs, u32 group)
{
	const struct cost *cost = &costs->groups[group];

	return costs__ratio(costs, &cost->instructions, &cost->calls).value;
}

static void add_function(struct table *table, const struct comparison *comparison, u32 index)
{
	const struct function_group *group = &comparison->groups.all.at[index];
	const struct cost_changes *changes = &comparison->changes;
	const struct cost_change *change = &changes->of[index];
	double before = per_call(&changes->costs[BEFORE], index);
	double after = per_call(&changes->costs[AFTER], index);
	struct function leader = *function_group__leader(group);
	struct cell cells[ARRAY_SIZE(unit_columns)] = {
		cell__growth(change->effect.value),
		cell__margin(change->effect),
		cell__number(changes->has_unit ? change->cost[BEFORE] : before),
		cell__number(changes->has_unit ? change->cost[AFTER] : after),
		cell__number(before),
		cell__number(after),
		cell__growth(change->calls ?: NAN),
	};

	if (group->pooled)
		leader.symbol = NULL;
	table__add_function(table, cells, false, &leader)->interest = fabs(change->effect.value);
}

bool comparison__explains(const struct comparison *comparison, u32 group)
{
	return comparison->changes.of[group].has_changed &&
	       function__passes(function_group__leader(&comparison->groups.all.at[group]),
				comparison->options);
}

struct table diff_costs(const struct comparison *comparison)
{
	struct table table = TABLE("costs", "Functions whose cost has changed", unit_columns);
	u32 group;

	if (!comparison->changes.has_unit)
		table.columns = call_columns;
	for (group = 0; group < comparison->groups.all.nr; group++)
		if (comparison__explains(comparison, group))
			add_function(&table, comparison, group);
	table__rank(&table, comparison->options->top);
	return table;
}
