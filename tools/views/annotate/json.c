// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/flow/estimate.h"
#include "tools/views/annotate/listing.h"
#include "tools/views/table.h"

static void add_targets(json_object *array, const struct listing *listing, const struct line *line)
{
	struct branch_counts targets = listing__targets(listing, line);

	array__for_each(edge, &targets) {
		json_object *target = json__add_object(array, NULL);

		json__add_count(target, "count", edge->weight.hits);
		json__add_number(target, "percent", percent(edge->weight.hits, edge->site.hits), 4);
		json__add_place(target, "to", edge->to);
	}
}

static void add_instruction(json_object *object, const struct listing *listing,
			    const struct line *line, struct percent_type type)
{
	json__add_address(object, "address", line->address);
	json__add_text(object, "text", line->text);
	json__add_number(object, "percent", listing__percent(listing, line, type), 4);
	json__add_count(object, "samples", line->samples.hits);
	json__add_count(object, "period", line->samples.period);
	json__add_flag(object, "starts_block", line->starts_block);
	json__add_number(object, "runs", listing__has_runs(listing) ? (double)line->runs : NAN, 0);
	if (line->insn.type == PERF_BR_UNKNOWN)
		return;
	json__add_text(object, "type", branch_type__name(line->insn.type));
	if (line->insn.conditional)
		json__add_number(object, "taken", share_of(line->taken, line->runs), 6);
	add_targets(json__add_array(object, "targets"), listing, line);
}

static void add_source(json_object *object, struct place place)
{
	const char *file;
	int number;

	if (!place__line(place, &file, &number))
		return;
	json__add_text(object, "file", file);
	json__add_count(object, "line", number);
}

void listing__add_json(const struct listing *listing, struct percent_type type, bool with_source,
		       json_object *functions)
{
	json_object *function = json__add_object(functions, NULL), *instructions, *object;

	json__add_text(function, "symbol", listing->name);
	json__add_text(function, "binary", listing->function.place.binary->path);
	json__add_address(function, "address", listing->code.address);
	json__add_count(function, "size", listing->code.size);
	json__add_count(function, "samples", listing->function.samples.hits);
	json__add_count(function, "period", listing->function.samples.period);
	instructions = json__add_array(function, "instructions");
	array__for_each(line, &listing->lines) {
		if (line->kind != LINE_INSN)
			continue;
		object = json__add_object(instructions, NULL);
		add_instruction(object, listing, line, type);
		if (with_source)
			add_source(object, listing__place(listing, line->address));
	}
}
