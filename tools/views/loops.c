// SPDX-License-Identifier: GPL-2.0
/* The hot loops and their trip counts. */
#include "tools/analysis/flow/costs.h"
#include "tools/analysis/flow/shares.h"
#include "tools/views/loops.h"
#include "tools/views/site.h"
#include "tools/views/view.h"

static const struct column columns[] = {
	{ "share", "Time", CELL_SHARE,
	  "its share of all samples, with inner loops and without the functions that it calls" },
	{ "instruction_share", "Insns", CELL_SHARE,
	  "likewise, its share of all instructions that the stacks cover" },
	{ "instructions_per_iteration", "Per trip", CELL_NUMBER, PER_TRIP_MEANING },
	MARGIN_COLUMN("instructions_per_iteration_margin", CELL_NUMBER),
	{ "trips", "Trips", CELL_NUMBER, TRIPS_MEANING },
	MARGIN_COLUMN("trips_margin", CELL_NUMBER),
	{ "trips_method" },
	{ "trips_at_least", NULL, CELL_COUNT },
	{ "p10", "p10", CELL_COUNT, "a tenth of the visits have no more iterations than this" },
	{ "median", "Median", CELL_COUNT },
	{ "p90", "p90", CELL_COUNT },
	{ "longest", "Longest", CELL_COUNT, "the most iterations of one visit that a stack holds" },
	{ "iterations", "Iterations", CELL_COUNT, "how many the stacks hold, and likewise Exits" },
	{ "exits", "Exits", CELL_COUNT },
	{ "depth", "Depth", CELL_COUNT,
	  "1 for a loop that no other of its function is seen around" },
	SITE_COLUMNS("Loop"),
};

struct hot_loop {
	u32 index;
	double heat;
};

struct cell cell__trips(const struct trips *trips)
{
	struct cell cell = cell__number(trips->mean.value);
	char *plain;

	if (isnan(cell.value)) {
		cell.text = trips->at_least >= 1 ? xasprintf(">=%.0f", trips->at_least) : NULL;
	} else if (!trips->counted) {
		plain = cell__format(&cell, CELL_NUMBER);
		cell.text = xasprintf("~%s", plain);
		free(plain);
	}
	return cell;
}

static const char *method_of(const struct trips *trips)
{
	if (isnan(trips->mean.value))
		return "bound";
	return trips->counted ? "counted" : "ratio";
}

static void add_loop(struct table *table, const struct costs *costs, const struct loop *loop,
		     const struct trips *trips, struct percent_type type)
{
	const struct flow *flow = costs->flow;
	struct loop_cost cost = costs__of_loop(costs, loop);
	struct estimate per_trip =
		loop->instructions ? costs__ratio(costs, &cost.instructions, &cost.iterations) :
				     NO_ESTIMATE;
	const struct block *head = &flow->blocks.at[loop->head];
	struct cell cells[ARRAY_SIZE(columns)] = {
		cell__number(flow__time_share(flow, loop->samples, type).value),
		cell__number(loop->instructions ? share_of(loop->instructions, flow->instructions) :
						  NAN),
		cell__number(per_trip.value),
		cell__margin(per_trip),
		cell__trips(trips),
		cell__margin(trips->mean),
		cell__text(method_of(trips)),
		cell__number(trips->at_least),
		cell__number(trips->p10),
		cell__number(trips->median),
		cell__number(trips->p90),
		cell__count(trips->longest),
		cell__count(loop->iterations),
		cell__count(loop->exits),
		cell__count(loop->depth),
	};

	table__add_site(table, cells, estimate__is_thin(trips->mean), head->function, head->start,
			block__branch(&flow->blocks.at[loop->closing]));
}

static int compare_heat(const void *left, const void *right)
{
	const struct hot_loop *a = left, *b = right;

	return COMPARE(b->heat, a->heat) ?: COMPARE(a->index, b->index);
}

struct tables view_loops(struct flow *flow, const struct report_options *options)
{
	struct table table = TABLE("loops", "Loops", columns);
	ARRAY_OF(struct hot_loop) hot = {};
	struct tables tables = {};
	struct trips *trips;
	struct loops loops;
	struct costs costs;
	u64 bytes = 0;

	costs__init(&costs, flow, NULL, NULL);
	loops__init(&loops, flow);
	trips = loops__trips(&loops);
	array__for_each(block, &flow->blocks)
		bytes += block->runs * block->size;
	/* Time is the measure, but with few samples the stacks say more. */
	array__for_each(loop, &loops.all)
		if (loop->countable &&
		    function__passes(flow->blocks.at[loop->head].function, options))
			array__push(&hot,
				    (struct hot_loop){ loop - loops.all.at,
						       flow__time_share(flow, loop->samples,
									options->percent_type)
								       .value +
							       share_of(loop->bytes, bytes) / 4 });
	array__sort(&hot, compare_heat);
	table.total = hot.nr;
	hot.nr = min(hot.nr, options->top);
	array__for_each(loop, &hot)
		add_loop(&table, &costs, &loops.all.at[loop->index], &trips[loop->index],
			 options->percent_type);
	table__explain(&table, flow, options, "The stacks show no loop.");
	array__push(&tables, table);
	free(hot.at);
	free(trips);
	loops__exit(&loops);
	costs__exit(&costs);
	return tables;
}
