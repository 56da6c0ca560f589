// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/selection.h"
#include "tools/base/message.h"
#include "tools/views/report/report.h"

const char *const statistic_names[NR_STATISTICS] = {
	[STAT_COND_FWD] = "COND_FWD",
	[STAT_COND_BWD] = "COND_BWD",
	[STAT_CROSS_4K] = "CROSS_4K",
	[STAT_CROSS_2M] = "CROSS_2M",
};

static bool has_source(const struct edge *edge)
{
	return edge->from.binary->state != BINARY_UNMAPPED || edge->from.offset;
}

static void count_untyped(struct report *report, const struct edge *edge)
{
	size_t nr = report->untyped.nr;

	if (!has_source(edge))
		report->empty += edge->weight.hits;
	else if (nr && report->untyped.at[nr - 1].binary == edge->from.binary)
		report->untyped.at[nr - 1].count += edge->weight.hits;
	else
		array__push(&report->untyped,
			    (struct report_untyped){ edge->from.binary, edge->weight.hits });
}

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

static void add_branch(struct report *report, const struct edge *edge, struct weight function)
{
	struct report_branch *last =
		report->branches.nr ? &report->branches.at[report->branches.nr - 1] : NULL;

	if (last && !place__compare(last->from, edge->from) &&
	    !place__compare(last->to, edge->to) && last->type == edge->type)
		weight__add(&last->weight, edge->weight);
	else
		array__push(&report->branches,
			    (struct report_branch){ edge->from, edge->to, edge->weight, function,
						    edge->type });
}

static void select_edge(struct report *report, const struct edge *edge, struct weight function)
{
	report->selected += edge->weight.hits;
	report->types[edge->type] += edge->weight.hits;
	if (edge->computed)
		report->computed += edge->weight.hits;
	if (edge->type == PERF_BR_UNKNOWN)
		count_untyped(report, edge);
	else if (has_source(edge))
		count_statistics(report, edge);
	if (has_source(edge))
		add_branch(report, edge, function);
}

/* What a binary has outside all functions counts as one more. */
static void select_in_binary(struct report *report, const struct edge *edge, const struct edge *end)
{
	const struct report_options *options = &report->options;
	struct weight nameless = {};
	const struct edge *next;

	for (next = edge; next < end; next++)
		if (has_source(next) && !place__symbol(next->from))
			weight__add(&nameless, next->weight);

	for (; edge < end; edge = next) {
		struct symbol *function = place__symbol(edge->from);
		struct weight weight = edge->weight;

		for (next = edge + 1; next < end && place__symbol(next->from) == function; next++)
			weight__add(&weight, next->weight);
		if (!function__is_selected(edge->from.binary, function, options->symbols))
			continue;
		for (; edge < next; edge++)
			if (!options->types || (options->types & BIT(edge->type)))
				select_edge(report, edge, function ? weight : nameless);
	}
}

static void select_edges(struct report *report, const struct edges *edges)
{
	size_t i, next;

	for (i = 0; i < edges->nr; i = next) {
		const struct binary *binary = edges->at[i].from.binary;

		next = array__partition(edge, edges, edge->from.binary->index <= binary->index);
		if (binary__is_selected(binary, report->options.binaries))
			select_in_binary(report, &edges->at[i], &edges->at[next]);
	}
}

static int compare_heat(const void *left, const void *right, void *type)
{
	const struct report_branch *a = left, *b = right;

	return weight__compare(b->weight, a->weight, *(struct percent_type *)type) ?:
		       place__compare(a->from, b->from)				   ?:
		       place__compare(a->to, b->to)				   ?:
		       COMPARE(a->type, b->type);
}

static int compare_heat_by_pointer(const void *left, const void *right, void *type)
{
	return compare_heat(*(void *const *)left, *(void *const *)right, type);
}

static int compare_sites(const void *left, const void *right, void *type)
{
	const struct report_site *a = left, *b = right;

	return compare_heat(&a->total, &b->total, type);
}

static int compare_untyped(const void *left, const void *right)
{
	const struct report_untyped *a = left, *b = right;

	return COMPARE(b->count, a->count) ?: COMPARE(a->binary->index, b->binary->index);
}

static void find_sites(struct report *report)
{
	struct report_branch *branches = report->branches.at;
	size_t i, next;

	for (i = 0; i < report->branches.nr; i = next) {
		struct report_site site = { .total = branches[i], .targets = &branches[i] };

		for (next = i + 1; next < report->branches.nr &&
				   !place__compare(branches[next].from, site.total.from) &&
				   branches[next].type == site.total.type;
		     next++)
			weight__add(&site.total.weight, branches[next].weight);
		if (!branch__is_indirect(site.total.from, site.total.type))
			continue;

		site.nr_targets = next - i;
		qsort_r(&branches[i], site.nr_targets, sizeof(*branches), compare_heat,
			&report->options.percent_type);
		array__push(&report->sites, site);
	}
	array__sort_with(&report->sites, compare_sites, &report->options.percent_type);
}

static void keep_hottest(struct report *report)
{
	array__sort_with(&report->hottest, compare_heat_by_pointer, &report->options.percent_type);
	report->hottest.nr = min(report->hottest.nr, report->options.top);
}

/* Most branches lose to the last of the best so far, and are never sorted. */
static void find_hottest(struct report *report)
{
	const struct report_branch *last = NULL;

	array__for_each(branch, &report->branches) {
		if (last && compare_heat(branch, last, &report->options.percent_type) > 0)
			continue;
		array__push(&report->hottest, branch);
		if (report->hottest.nr / 2 < report->options.top)
			continue;
		keep_hottest(report);
		last = report->hottest.at[report->hottest.nr - 1];
	}
	keep_hottest(report);
}

void report__init(struct report *report, const struct profile *profile,
		  const struct report_options *options)
{
	struct edges edges = profile__edges(profile);

	*report = (struct report){ .profile = profile, .options = *options };
	select_edges(report, &edges);
	free(edges.at);

	array__sort(&report->untyped, compare_untyped);
	find_sites(report);
	find_hottest(report);
}

void report__exit(struct report *report)
{
	free(report->untyped.at);
	free(report->branches.at);
	free(report->hottest.at);
	free(report->sites.at);
}

/* Another kernel's vDSO is the rule, and other reasons were given as the recording was read. */
static void warn_if_missing(const struct binary *binary, bool *seen)
{
	char *reason;

	if (seen[binary->index] || !strcmp(binary->path, VDSO_PATH) ||
	    (binary->state != BINARY_MISSING && binary->state != BINARY_UNREADABLE))
		return;
	seen[binary->index] = true;
	reason = binary__explain(binary);
	pr_warn("addresses have no names: %s", reason);
	free(reason);
}

void report__warn_of_missing_binaries(const struct report *report)
{
	bool *seen = xcalloc(report->profile->binaries.all.nr, sizeof(*seen));
	size_t i, target;

	/* The report itself explains these. */
	array__for_each(untyped, &report->untyped)
		seen[untyped->binary->index] = true;
	for (i = 0; i < report->hottest.nr; i++) {
		warn_if_missing(report->hottest.at[i]->from.binary, seen);
		warn_if_missing(report->hottest.at[i]->to.binary, seen);
	}
	for (i = 0; i < min(report->sites.nr, report->options.top); i++) {
		const struct report_site *site = &report->sites.at[i];

		warn_if_missing(site->total.from.binary, seen);
		for (target = 0; target < site->nr_targets; target++)
			warn_if_missing(site->targets[target].to.binary, seen);
	}
	free(seen);
}

double report__percent(const struct report *report, const struct report_branch *branch)
{
	return weight__percent(branch->weight, branch->function, report->profile->entries,
			       report->options.percent_type);
}

double report__target_percent(const struct report *report, const struct report_site *site,
			      const struct report_branch *target)
{
	return weight__percent(target->weight, site->total.weight, site->total.weight,
			       report->options.percent_type);
}
