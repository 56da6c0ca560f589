// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/selection.h"
#include "tools/views/report/report.h"

/* As in perf, extended types have their rows but are not in the total. */
static void count_statistics(struct report *report, const struct edge *edge)
{
	u64 hits = edge->weight.hits;

	report->counted[edge->type] += hits;
	if (edge->type < PERF_BR_MAX)
		report->counted_total += hits;
	if (edge->type == PERF_BR_COND)
		report->statistics[edge->shape & EDGE_FORWARD ? STAT_COND_FWD : STAT_COND_BWD] +=
			hits;
	if (edge->shape & EDGE_CROSS_4K)
		report->statistics[STAT_CROSS_4K] += hits;
	if (edge->shape & EDGE_CROSS_2M)
		report->statistics[STAT_CROSS_2M] += hits;
}

static void select_edge(struct report *report, const struct edge *edge)
{
	struct place binary = { edge->from.binary };

	report->selected += edge->weight.hits;
	report->types[edge->type] += edge->weight.hits;
	if (edge->computed)
		report->computed += edge->weight.hits;
	if (!edge__has_source(edge)) {
		report->empty += edge->type == PERF_BR_UNKNOWN ? edge->weight.hits : 0;
		return;
	}
	weight__add(&tally__get(&report->branches, edge->from, edge->to, edge->type)->weight,
		    edge->weight);
	if (edge->type == PERF_BR_UNKNOWN)
		weight__add(&tally__get(&report->untyped, binary, binary, 0)->weight, edge->weight);
	else
		count_statistics(report, edge);
}

void report__init(struct report *report, const struct profile *profile,
		  const struct report_options *options)
{
	*report = (struct report){ .profile = profile };
	profile__for_each_edge(edge, profile)
		if ((!options->types || (options->types & BIT(edge.type))) &&
		    binary__is_selected(edge.from.binary, options->binaries) &&
		    (!options->symbols ||
		     function__is_selected(edge.from.binary, place__symbol(edge.from),
					   options->symbols)))
			select_edge(report, &edge);
}

void report__exit(struct report *report)
{
	tally__exit(&report->branches);
	tally__exit(&report->untyped);
}
