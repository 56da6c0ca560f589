// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "tools/base/escape.h"
#include "tools/base/message.h"
#include "tools/views/caveats.h"
#include "tools/views/report/report.h"

static const char *const statistic_names[NR_STATISTICS] = {
	[STAT_COND_FWD] = "COND_FWD",
	[STAT_COND_BWD] = "COND_BWD",
	[STAT_CROSS_4K] = "CROSS_4K",
	[STAT_CROSS_2M] = "CROSS_2M",
};

const char *profile__why_empty(const struct profile *profile)
{
	if (!profile->has_stacks)
		return "The recording has no branch stacks. Record with 'brtype record' or 'perf record -b'.";
	if (profile->entries.hits)
		return NULL;
	return profile->nr_stacks ? "Every branch stack is empty." :
				    "The event that has branch stacks has no samples.";
}

/* Another kernel's vDSO is the rule, and other reasons were given as the recording was read. */
static void warn_if_missing(const struct binary *binary, bool *seen)
{
	char *reason;

	if (!binary || seen[binary->index] || !strcmp(binary->path, VDSO_PATH) ||
	    (binary->state != BINARY_MISSING && binary->state != BINARY_UNREADABLE))
		return;
	seen[binary->index] = true;
	reason = binary__explain(binary);
	pr_warn("addresses have no names: %s", reason);
	free(reason);
}

static void warn_of_missing_binaries(const struct report *report, const struct tables *tables)
{
	bool *seen = xcalloc(report->profile->binaries.all.nr, sizeof(*seen));
	size_t i;

	/* The report itself explains these. */
	array__for_each(item, &report->untyped.items)
		seen[tally_item__from(item, &report->profile->binaries).binary->index] = true;
	array__for_each(table, tables)
		array__for_each(row, &table->rows)
			for (i = 0; i < table->nr_columns; i++)
				warn_if_missing(row->cells[i].place.binary, seen);
	free(seen);
}

void profile__print_counts(const struct profile *profile)
{
	size_t nr_events = profile->recorded.nr;

	printf("# Samples: %llu", profile->nr_records);
	array__for_each(event, &profile->recorded) {
		char *name = escape_text(event->name);

		if (nr_events == 1)
			printf(" of event '%s'", name);
		else
			printf("\n#   %llu of event '%s'", event->samples.hits, name);
		free(name);
	}
	if (profile->nr_samples != profile->nr_records)
		printf("\n# Ticks among them: %llu", profile->nr_samples);
	printf("\n# Branch entries: %llu\n", profile->entries.hits);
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

void profile__print_report(const struct profile *profile, const struct report_options *options)
{
	struct texts caveats = profile__caveats(profile);
	struct report report;
	struct tables tables;

	report__init(&report, profile, options);
	tables = report__tables(&report, options);
	warn_of_missing_binaries(&report, &tables);
	profile__print_counts(profile);
	if (report.selected != profile->entries.hits)
		printf("# Selected by the filters: %llu\n", report.selected);
	if (report.computed)
		printf("# Types computed from the binaries: %llu\n", report.computed);
	caveats__print(&caveats);
	texts__exit(&caveats);
	tables__print(&(struct tables){ tables.at, 2 });
	print_statistics(&report);
	tables__print(&(struct tables){ tables.at + 2, 1 });
	table__print(&tables.at[3]);
	tables__exit(&tables);
	report__exit(&report);
}

static void add_counts(json_object *root, const struct report *report)
{
	json_object *object, *events;
	size_t i;

	json__add_count(root, "samples", report->profile->nr_records);
	json__add_count(root, "ticks", report->profile->nr_samples);
	json__add_count(root, "entries", report->profile->entries.hits);
	json__add_count(root, "selected", report->selected);
	json__add_count(root, "computed", report->computed);
	json__add_count(root, "empty", report->empty);

	object = json__add_object(root, "types");
	for (i = 0; i < NR_BRANCH_TYPES; i++)
		if (report->types[i])
			json__add_count(object, branch_type__name(i), report->types[i]);

	object = json__add_object(root, "statistics");
	json__add_count(object, "total", report->counted_total);
	for (i = 0; i < NR_STATISTICS; i++)
		json__add_count(object, statistic_names[i], report->statistics[i]);

	events = json__add_array(root, "events");
	array__for_each(event, &report->profile->recorded) {
		object = json__add_object(events, NULL);
		json__add_text(object, "name", event->name);
		json__add_count(object, "count", event->samples.hits);
		json__add_count(object, "period", event->samples.period);
	}
}

json_object *profile__report_json(const struct profile *profile,
				  const struct report_options *options)
{
	struct report_options whole = *options;
	json_object *root = json__begin();
	struct report report;
	struct tables tables;

	whole.all_details = true;
	report__init(&report, profile, &whole);
	tables = report__tables(&report, &whole);
	warn_of_missing_binaries(&report, &tables);
	add_counts(root, &report);
	json__add_text(root, "percent_type", percent_type__name(options->percent_type));
	tables__add_json(&tables, root);
	tables__exit(&tables);
	report__exit(&report);
	return root;
}
