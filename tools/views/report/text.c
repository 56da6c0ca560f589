// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "tools/base/escape.h"
#include "tools/views/report/report.h"

#define BAR		  "########################################"
#define MAX_UNTYPED_LINES 8
#define MAX_SOURCE_WIDTH  48

/* The caller frees the text. */
static char *describe(struct place place)
{
	char *where = place__describe(place);
	char *raw = xasprintf("%s (%s)", where, binary__name(place.binary));
	char *text = escape_text(raw);

	free(raw);
	free(where);
	return text;
}

static void print_place(struct place place, int width, const char *after)
{
	char *text = describe(place);

	printf("%-*s%s", width, text, after);
	free(text);
}

void profile__print_counts(const struct profile *profile)
{
	size_t nr_events = profile->events.nr;

	printf("# Samples: %llu", profile->nr_samples);
	array__for_each(event, &profile->events) {
		char *name = escape_text(event->name);

		if (nr_events == 1)
			printf(" of event '%s'", name);
		else
			printf("\n#   %llu of event '%s'", event->samples.hits, name);
		free(name);
	}
	printf("\n# Branch entries: %llu\n", profile->entries.hits);
}

static void print_counts(const struct report *report)
{
	profile__print_counts(report->profile);
	if (report->selected != report->profile->entries.hits)
		printf("# Selected by the filters: %llu\n", report->selected);
	if (report->computed)
		printf("# Types computed from the binaries: %llu\n", report->computed);
}

static int compare_counts(const void *left, const void *right, void *counts)
{
	u8 a = *(const u8 *)left, b = *(const u8 *)right;

	return COMPARE(((u64 *)counts)[b], ((u64 *)counts)[a]) ?: COMPARE(a, b);
}

static void print_types(const struct report *report)
{
	u8 order[NR_BRANCH_TYPES];
	size_t i;

	for (i = 0; i < NR_BRANCH_TYPES; i++)
		order[i] = i;
	qsort_r(order, NR_BRANCH_TYPES, 1, compare_counts, (void *)report->types);

	puts("\n# Branch types:");
	for (i = 0; i < NR_BRANCH_TYPES && report->types[order[i]]; i++) {
		double share = percent(report->types[order[i]], report->selected);
		int bar = (int)(share / 100 * (sizeof(BAR) - 1) + 0.5);

		printf("  %-10s %12llu %7.2f%%%s%.*s\n", branch_type__name(order[i]),
		       report->types[order[i]], share, bar ? "  " : "", bar, BAR);
	}
}

static void print_untyped(const struct report *report)
{
	u64 rest = report->types[PERF_BR_UNKNOWN] - report->empty;
	size_t i;

	if (!report->types[PERF_BR_UNKNOWN])
		return;
	puts("\n# UNKNOWN entries have no saved type, and none can be computed:");
	for (i = 0; i < report->untyped.nr && i < MAX_UNTYPED_LINES; i++) {
		char *reason = binary__explain(report->untyped.at[i].binary);
		char *text = escape_text(reason);

		printf("%12llu  %s\n", report->untyped.at[i].count, text);
		rest -= report->untyped.at[i].count;
		free(text);
		free(reason);
	}
	if (rest)
		printf("%12llu  in %zu more binaries, which --json lists\n", rest,
		       report->untyped.nr - i);
	if (report->empty)
		printf("%12llu  the slot is empty, or the hardware lost its source\n",
		       report->empty);
}

static void print_statistic(const struct report *report, const char *name, u64 count)
{
	if (count)
		printf("%8s: %5.1f%%\n", name, percent(count, report->counted_total));
}

/* The same lines as perf report's */
static void print_statistics(const struct report *report)
{
	size_t i;

	if (!report->counted_total)
		return;
	puts("\n# Branch Statistics:");
	for (i = 0; i < NR_STATISTICS; i++)
		print_statistic(report, statistic_names[i], report->statistics[i]);
	for (i = 0; i < NR_BRANCH_TYPES; i++)
		print_statistic(report, branch_type__name(i), report->counted[i]);
}

static void print_heading(const struct report *report, const char *title, size_t nr)
{
	printf("\n# %s (%zu of %zu, percent: %s):\n", title, min(nr, report->options.top), nr,
	       percent_type__title(report->options.percent_type));
	printf("# %8s %12s  %-10s %s\n", "Percent", "Entries", "Type", "Source -> target");
}

static void print_source(const struct report *report, const struct report_branch *branch, int width,
			 const char *after)
{
	printf("  %7.2f%% %12llu  %-10s ", report__percent(report, branch), branch->weight.hits,
	       branch_type__name(branch->type));
	print_place(branch->from, width, after);
}

static void print_hottest(const struct report *report)
{
	size_t i, width = 0, nr = report->hottest.nr;

	if (!nr)
		return;
	for (i = 0; i < nr; i++) {
		char *text = describe(report->hottest.at[i]->from);

		if (strlen(text) <= MAX_SOURCE_WIDTH)
			width = max(width, strlen(text));
		free(text);
	}
	print_heading(report, "Hottest branches", report->branches.nr);
	for (i = 0; i < nr; i++) {
		print_source(report, report->hottest.at[i], width, " -> ");
		print_place(report->hottest.at[i]->to, 0, "\n");
	}
	printf("# Percent is a share of %s. For how often a branch is taken, use --view bias.\n",
	       report->options.percent_type.global ? "all entries" : "the function's entries");
}

static void print_site(const struct report *report, const struct report_site *site)
{
	size_t i;

	print_source(report, &site->total, 0, "\n");
	for (i = 0; i < site->nr_targets && i < report->options.top; i++) {
		printf("%23llu  %9.2f%%  -> ", site->targets[i].weight.hits,
		       report__target_percent(report, site, &site->targets[i]));
		print_place(site->targets[i].to, 0, "\n");
	}
	if (i < site->nr_targets)
		printf("%37s-> %zu more\n", "", site->nr_targets - i);
}

static void print_sites(const struct report *report)
{
	size_t i;

	if (report->sites.nr)
		print_heading(report, "Indirect calls and jumps", report->sites.nr);
	for (i = 0; i < report->sites.nr && i < report->options.top; i++)
		print_site(report, &report->sites.at[i]);
}

const char *profile__why_empty(const struct profile *profile)
{
	if (!profile->has_stacks)
		return "The recording has no branch stacks. Record with 'brtype record' or 'perf record -b'.";
	if (profile->entries.hits)
		return NULL;
	return profile->nr_stacks ? "Every branch stack is empty." :
				    "The event that has branch stacks has no samples.";
}

void report__print_text(const struct report *report)
{
	const char *why_empty = profile__why_empty(report->profile);

	print_counts(report);
	if (why_empty) {
		printf("\n%s\n", why_empty);
	} else if (!report->selected) {
		puts("\nNo branch passes the filters. A report without them shows the names to choose from.");
	} else {
		print_types(report);
		print_untyped(report);
		print_statistics(report);
		print_hottest(report);
		print_sites(report);
	}
}
