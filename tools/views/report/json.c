// SPDX-License-Identifier: GPL-2.0
#include "tools/views/report/report.h"

static void add_percent(json_object *object, double value)
{
	json__add_number(object, "percent", value, 4);
}

void json__add_place(json_object *parent, const char *key, struct place place)
{
	json_object *object = json__add_object(parent, key);
	struct symbol *symbol = place__symbol(place);

	json__add_text(object, "binary", place.binary->path);
	json__add_address(object, "address", place__address(place));
	if (symbol) {
		json__add_text(object, "symbol", symbol__name(symbol));
		json__add_count(object, "offset", place__address(place) - symbol->start);
	}
}

static void add_weight(json_object *object, struct weight weight)
{
	json__add_count(object, "count", weight.hits);
	json__add_count(object, "period", weight.period);
}

static json_object *append_source(json_object *array, const struct report *report,
				  const struct report_branch *branch)
{
	json_object *object = json__add_object(array, NULL);

	json__add_text(object, "type", branch_type__name(branch->type));
	add_weight(object, branch->weight);
	add_percent(object, report__percent(report, branch));
	json__add_place(object, "from", branch->from);
	return object;
}

static void add_counts(json_object *root, const struct report *report)
{
	json_object *object;
	size_t i;

	json__add_count(root, "samples", report->profile->nr_samples);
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
}

static void add_events(json_object *array, const struct profile *profile)
{
	array__for_each(event, &profile->events) {
		json_object *object = json__add_object(array, NULL);

		json__add_text(object, "name", event->name);
		add_weight(object, event->samples);
	}
}

static void add_untyped(json_object *array, const struct report *report)
{
	array__for_each(untyped, &report->untyped) {
		json_object *object = json__add_object(array, NULL);
		char *reason = binary__explain(untyped->binary);

		json__add_text(object, "binary", untyped->binary->path);
		json__add_count(object, "count", untyped->count);
		json__add_text(object, "reason", reason);
		free(reason);
	}
}

static void add_hottest(json_object *array, const struct report *report)
{
	size_t i;

	for (i = 0; i < report->hottest.nr; i++)
		json__add_place(append_source(array, report, report->hottest.at[i]), "to",
				report->hottest.at[i]->to);
}

static void add_sites(json_object *array, const struct report *report)
{
	size_t i, j;

	for (i = 0; i < report->sites.nr && i < report->options.top; i++) {
		const struct report_site *site = &report->sites.at[i];
		json_object *object = append_source(array, report, &site->total), *targets;
		u64 most = 0;

		for (j = 0; j < site->nr_targets; j++)
			most = max(most, site->targets[j].weight.hits);
		json__add_flag(object, "dominant", is_dominant(most, site->total.weight.hits));
		targets = json__add_array(object, "targets");
		for (j = 0; j < site->nr_targets; j++) {
			json_object *target = json__add_object(targets, NULL);

			add_weight(target, site->targets[j].weight);
			add_percent(target,
				    report__target_percent(report, site, &site->targets[j]));
			json__add_place(target, "to", site->targets[j].to);
		}
	}
}

json_object *report__json(const struct report *report)
{
	json_object *root = json__begin();

	add_counts(root, report);
	add_events(json__add_array(root, "events"), report->profile);
	add_untyped(json__add_array(root, "untyped"), report);
	json__add_text(root, "percent_type", percent_type__name(report->options.percent_type));
	add_hottest(json__add_array(root, "branches"), report);
	add_sites(json__add_array(root, "indirect"), report);
	return root;
}
