// SPDX-License-Identifier: GPL-2.0
#include "tools/views/site.h"
#include "tools/views/unit.h"

enum measure {
	MEASURE_INSTRUCTIONS,
	MEASURE_BRANCHES,
	MEASURE_CALLS,
	NR_MEASURES,
};

static const char *const measure_names[NR_MEASURES] = { "instructions", "branches", "calls" };

static const char *const margin_names[NR_MEASURES] = { "margin", "branches_margin",
						       "calls_margin" };

static const struct column total_columns[] = {
	{ NULL, "Insns", CELL_NUMBER,
	  "the instructions that ran, divided by the calls of the unit of work" },
	MARGIN_COLUMN(NULL, CELL_NUMBER),
	{ NULL, "Branches", CELL_NUMBER, "likewise, whether they were taken or not" },
	MARGIN_COLUMN(NULL, CELL_NUMBER),
	{ NULL, "Calls", CELL_NUMBER, "likewise. For a function, how often it is called" },
	MARGIN_COLUMN(NULL, CELL_NUMBER),
	{ NULL, "Units", CELL_COUNT, "how many calls of the unit of work the stacks hold" },
	{ NULL, "Unit" },
	{ NULL, "Side" },
};

#define TOTALS_TABLE TABLE(NULL, "For each unit of work", total_columns)

static const struct column function_columns[] = {
	{ "instructions", "Insns", CELL_NUMBER },
	MARGIN_COLUMN("margin", CELL_NUMBER),
	{ "branches", "Branches", CELL_NUMBER },
	MARGIN_COLUMN("branches_margin", CELL_NUMBER),
	{ "calls", "Calls", CELL_NUMBER },
	MARGIN_COLUMN("calls_margin", CELL_NUMBER),
	FUNCTION_COLUMNS,
};

static struct estimate costs__per_unit(const struct costs *costs, const struct cost *cost,
				       enum measure measure)
{
	const struct series *counts[] = { &cost->instructions, &cost->branches, &cost->calls };

	return costs__ratio(costs, counts[measure], &costs->units);
}

static void costs__add_json(const struct costs *costs, json_object *object)
{
	enum measure measure;

	for (measure = 0; measure < NR_MEASURES; measure++) {
		struct estimate total = costs__per_unit(costs, &costs->total, measure);

		json__add_number(object, measure_names[measure], total.value, 3);
		json__add_number(object, margin_names[measure], estimate__margin(total), 3);
	}
	json__add_number(object, "units", costs->units.total, 0);
}

static void costs__explain_unit(const struct costs *costs, const char *unit, struct texts *caveats)
{
	if (series__samples(&costs->units) < MIN_SAMPLES)
		array__push(
			caveats,
			xasprintf(
				"the stacks hold %.0f calls of %s, in too few samples to give a cost for each. Record for longer, or name a function that is called more often",
				costs->units.total, unit));
}

/* Return the cell after those. */
static struct cell *put_cost(struct cell *cell, const struct costs *costs, const struct cost *cost)
{
	enum measure measure;

	for (measure = 0; measure < NR_MEASURES; measure++) {
		struct estimate estimate = costs__per_unit(costs, cost, measure);

		*cell++ = cell__number(estimate.value);
		*cell++ = cell__margin(estimate);
	}
	return cell;
}

static void add_total(struct table *table, const struct costs *costs, const char *unit,
		      const char *side)
{
	struct cell cells[ARRAY_SIZE(total_columns)], *cell = put_cost(cells, costs, &costs->total);

	*cell++ = cell__number(costs->units.total);
	*cell++ = cell__text(unit);
	*cell = cell__text(side);
	table__add_row(table, cells, isnan(cells[0].value));
}

static struct table function_table(const struct costs *costs, const struct report_options *options)
{
	struct table table = TABLE("functions", "The same by function", function_columns);
	struct cell cells[ARRAY_SIZE(function_columns)];

	if (series__samples(&costs->units) < MIN_SAMPLES)
		return table;
	array__for_each(function, &costs->flow->functions.all) {
		const struct cost *cost;

		if (!(*function)->instructions || !function__passes(*function, options))
			continue;
		cost = &costs->groups[(*function)->index];
		put_cost(cells, costs, cost);
		table__add_function(&table, cells,
				    series__samples(&cost->instructions) < MIN_SAMPLES, *function)
			->interest = cost->instructions.total;
	}
	table__rank(&table, options->top);
	return table;
}

struct tables view_unit(const struct flow *flow, const struct report_options *options,
			struct texts *caveats, json_object *root)
{
	json_object *object = root ? json__add_object(root, "per") : NULL;
	struct tables tables = {};
	struct costs costs;

	costs__init(&costs, flow, NULL, options->unit);
	costs__explain_unit(&costs, options->unit, caveats);
	array__push(&tables, TOTALS_TABLE);
	add_total(tables.at, &costs, options->unit, NULL);
	array__push(&tables, function_table(&costs, options));
	if (object) {
		json__add_text(object, "symbol", options->unit);
		costs__add_json(&costs, object);
		tables__add_json(&tables, object);
	}
	costs__exit(&costs);
	return tables;
}

struct table view_totals(const struct costs *costs, const char *unit, json_object *root)
{
	static const char *const sides[] = { "before", "after" };
	json_object *object = root ? json__add_object(root, "per") : NULL;
	struct table table = TOTALS_TABLE;
	size_t i;

	if (object)
		json__add_text(object, "symbol", unit);
	for (i = 0; i < ARRAY_SIZE(sides); i++) {
		add_total(&table, &costs[i], unit, sides[i]);
		if (object)
			costs__add_json(&costs[i], json__add_object(object, sides[i]));
	}
	return table;
}
