// SPDX-License-Identifier: GPL-2.0
#include <json.h>
#include <locale.h>
#include <stdio.h>

#include "tools/diag/escape.h"
#include "tools/report/report.h"

static json_object *checked(json_object *value)
{
	if (!value)
		out_of_memory();
	return value;
}

static json_object *add(json_object *object, const char *key, json_object *value)
{
	if (json_object_object_add(object, key, checked(value)))
		out_of_memory();
	return value;
}

static json_object *append_object(json_object *array)
{
	json_object *object = checked(json_object_new_object());

	if (json_object_array_add(array, object))
		out_of_memory();
	return object;
}

static void add_count(json_object *object, const char *key, u64 count)
{
	add(object, key, json_object_new_uint64(count));
}

static void add_percent(json_object *object, double value)
{
	char text[32];

	snprintf(text, sizeof(text), "%.4f", value);
	add(object, "percent", json_object_new_double_s(value, text));
}

static void add_text(json_object *object, const char *key, const char *raw)
{
	char *text = escape_text(raw);

	add(object, key, json_object_new_string(text));
	free(text);
}

/* Addresses are strings, since many readers of JSON keep only 53 bits of a number. */
static void add_place(json_object *parent, const char *key, struct place place)
{
	json_object *object = add(parent, key, json_object_new_object());
	struct symbol *symbol = place__symbol(place);
	char *address = xasprintf("0x%llx", place__address(place));

	add_text(object, "binary", place.binary->path);
	add_text(object, "address", address);
	if (symbol) {
		add_text(object, "symbol", symbol__name(symbol));
		add_count(object, "offset", place__address(place) - symbol->start);
	}
	free(address);
}

static void add_weight(json_object *object, struct weight weight)
{
	add_count(object, "count", weight.hits);
	add_count(object, "period", weight.period);
}

static json_object *append_source(json_object *array, const struct report *report,
				  const struct report_branch *branch)
{
	json_object *object = append_object(array);

	add_text(object, "type", branch_type__name(branch->type));
	add_weight(object, branch->weight);
	add_percent(object, report__percent(report, branch));
	add_place(object, "from", branch->from);
	return object;
}

static void add_counts(json_object *root, const struct report *report)
{
	json_object *object;
	size_t i;

	add_count(root, "samples", report->profile->nr_samples);
	add_count(root, "entries", report->profile->entries.hits);
	add_count(root, "selected", report->selected);
	add_count(root, "computed", report->computed);
	add_count(root, "empty", report->empty);

	object = add(root, "types", json_object_new_object());
	for (i = 0; i < NR_BRANCH_TYPES; i++)
		if (report->types[i])
			add_count(object, branch_type__name(i), report->types[i]);

	object = add(root, "statistics", json_object_new_object());
	add_count(object, "total", report->counted_total);
	for (i = 0; i < NR_STATISTICS; i++)
		add_count(object, statistic_names[i], report->statistics[i]);
}

static void add_events(json_object *array, const struct profile *profile)
{
	array__for_each(event, &profile->events) {
		json_object *object = append_object(array);

		add_text(object, "name", event->name);
		add_weight(object, event->samples);
	}
}

static void add_untyped(json_object *array, const struct report *report)
{
	array__for_each(untyped, &report->untyped) {
		json_object *object = append_object(array);
		char *reason = binary__explain(untyped->binary);

		add_text(object, "binary", untyped->binary->path);
		add_count(object, "count", untyped->count);
		add_text(object, "reason", reason);
		free(reason);
	}
}

static void add_hottest(json_object *array, const struct report *report)
{
	size_t i;

	for (i = 0; i < report->hottest.nr; i++)
		add_place(append_source(array, report, report->hottest.at[i]), "to",
			  report->hottest.at[i]->to);
}

static void add_sites(json_object *array, const struct report *report)
{
	size_t i, j;

	for (i = 0; i < report->sites.nr && i < report->options.top; i++) {
		const struct report_site *site = &report->sites.at[i];
		json_object *targets = add(append_source(array, report, &site->total), "targets",
					   json_object_new_array());

		for (j = 0; j < site->nr_targets; j++) {
			json_object *target = append_object(targets);

			add_weight(target, site->targets[j].weight);
			add_percent(target,
				    report__target_percent(report, site, &site->targets[j]));
			add_place(target, "to", site->targets[j].to);
		}
	}
}

void report__print_json(const struct report *report)
{
	json_object *root = checked(json_object_new_object());
	const char *text;

	/* JSON is UTF-8, whatever the terminal is. */
	setlocale(LC_CTYPE, "C.UTF-8");

	add_counts(root, report);
	add_events(add(root, "events", json_object_new_array()), report->profile);
	add_untyped(add(root, "untyped", json_object_new_array()), report);
	add_text(root, "percent_type", percent_type__name(report->options.percent_type));
	add_hottest(add(root, "branches", json_object_new_array()), report);
	add_sites(add(root, "indirect", json_object_new_array()), report);

	text = json_object_to_json_string_ext(root, JSON_C_TO_STRING_PRETTY |
							    JSON_C_TO_STRING_SPACED |
							    JSON_C_TO_STRING_NOSLASHESCAPE);
	if (!text)
		out_of_memory();
	puts(text);
	json_object_put(root);
}
