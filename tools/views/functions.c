// SPDX-License-Identifier: GPL-2.0
/* Where time and instructions go. */
#include "tools/analysis/flow/costs.h"
#include "tools/analysis/flow/coverage.h"
#include "tools/analysis/flow/shares.h"
#include "tools/views/site.h"
#include "tools/views/view.h"

static const struct column columns[] = {
	{ "share", "Time", CELL_SHARE, "its own share of the samples of the whole recording" },
	MARGIN_COLUMN("share_margin", CELL_POINTS),
	{ "samples", "Samples", CELL_COUNT },
	{ "period", NULL, CELL_COUNT },
	{ "instruction_share", "Insns", CELL_SHARE,
	  "its share of all instructions that the stacks cover. Ticks favour slow code, and so does this" },
	{ "instructions", NULL, CELL_COUNT },
	{ "instructions_per_call", "Per call", CELL_NUMBER, PER_CALL_MEANING },
	MARGIN_COLUMN("instructions_per_call_margin", CELL_NUMBER),
	{ "size", "Bytes", CELL_COUNT },
	{ "never_ran", "Never ran", CELL_SHARE,
	  "the share of its bytes that no stack covers. Rare code may have run unseen" },
	FUNCTION_COLUMNS,
};

static void add_function(struct table *table, const struct costs *costs,
			 const struct function *function, struct percent_type type)
{
	const struct flow *flow = costs->flow;
	const struct cost *cost = &costs->groups[function->index];
	bool counted = flow->instructions && place__code(function->place);
	struct estimate per_call = counted && function->symbol ?
					   costs__ratio(costs, &cost->instructions, &cost->calls) :
					   NO_ESTIMATE;
	struct estimate time = flow__time_share(flow, function->samples, type);
	struct cell cells[ARRAY_SIZE(columns)] = {
		cell__number(time.value),
		cell__margin(time),
		cell__count(function->samples.hits),
		cell__count(function->samples.period),
		cell__number(counted ? share_of(function->instructions, flow->instructions) : NAN),
		cell__number(counted ? (double)function->instructions : NAN),
		cell__number(per_call.value),
		cell__margin(per_call),
		cell__number(function->symbol ? (double)function__size(function) : NAN),
		cell__number(flow__unseen_share(flow, function)),
	};

	table__add_function(table, cells, estimate__is_thin(time), function);
}

struct tables view_functions(struct flow *flow, const struct report_options *options)
{
	struct table table = TABLE("functions", "Functions", columns);
	struct function_list hot = flow__hot_functions(flow, options);
	struct tables tables = {};
	struct costs costs;

	costs__init(&costs, flow, NULL, NULL);
	array__for_each(function, &hot)
		if (table.total++ < options->top)
			add_function(&table, &costs, *function, options->percent_type);
	table__explain(&table, flow, options, "The recording has no samples.");
	array__push(&tables, table);
	costs__exit(&costs);
	free(hot.at);
	return tables;
}
