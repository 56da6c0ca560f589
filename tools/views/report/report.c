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
	report->selected += edge->weight.hits;
	report->types[edge->type] += edge->weight.hits;
	if (edge->computed)
		report->computed += edge->weight.hits;
	if (edge->type != PERF_BR_UNKNOWN && edge__has_source(edge))
		count_statistics(report, edge);
	else if (edge__has_source(edge))
		tally__add_binary(&report->untyped, edge->from.binary, edge->weight.hits);
	else if (edge->type == PERF_BR_UNKNOWN)
		report->empty += edge->weight.hits;
}

bool report_options__select(const struct report_options *options, struct place from,
			    unsigned int type)
{
	return (!options->types || (options->types & BIT(type))) &&
	       binary__is_selected(from.binary, options->binaries) &&
	       (!options->symbols ||
		function__is_selected(from.binary, place__symbol(from), options->symbols));
}

void report__init(struct report *report, const struct profile *profile,
		  const struct report_options *options)
{
	*report = (struct report){ .profile = profile };
	profile__for_each_edge(edge, profile)
		if (report_options__select(options, edge.from, edge.type))
			select_edge(report, &edge);
	tally__sort_by_hits(&report->untyped);
}

void report__exit(struct report *report)
{
	tally__exit(&report->untyped);
}
