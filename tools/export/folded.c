// SPDX-License-Identifier: GPL-2.0
/* Folded stacks, which flame graph tools read: "main;parse;next 12". */
#include "tools/base/escape.h"
#include "tools/base/message.h"
#include "tools/binary/demangle.h"
#include "tools/export/export.h"
#include "tools/export/frames.h"

/**
 * struct folding - stacks by name, so that the places in one function fall together
 * @exporter: has the recorded stacks
 * @places: with the number of each one's name as its note
 * @names: ready to print
 * @lines: the distinct stacks
 * @counts: of those, by their numbers
 * @path: room for the names of one stack, innermost first
 * @frames: room for one lookup
 */
struct folding {
	const struct exporter *exporter;
	struct tally places;
	struct string_table names;
	struct string_table lines;
	ARRAY_OF(u64) counts;
	ARRAY_OF(const char *) path;
	struct source_frames frames;
};

/* A place in inlined code has several functions. Code with no name goes by its binary, as in perf. */
static void put_place(struct place place, struct source_frames *frames, FILE *out)
{
	const char *binary = binary__name(place.binary);
	const struct symbol *symbol = place__symbol(place);

	place__frames_in_source(place, frames);
	if (!frames->nr) {
		fputs(binary[0] == '[' ? "" : "[", out);
		put_field(binary, ";", out);
		fputs(binary[0] == '[' ? "" : "]", out);
	}
	while (frames->nr) {
		const char *raw = frames->at[--frames->nr].name;
		char *name = demangle(raw, false);

		put_field(name ?: raw, ";", out);
		fputs(frames->nr ? ";" : symbol && symbol->plt ? "@plt" : "", out);
		free(name);
	}
}

static const char *name_of(struct folding *folding, struct place place)
{
	struct tally_item *known = tally__get(&folding->places, place, place, 0);
	struct buffer name;

	if (!known->weight.hits++) {
		put_place(place, &folding->frames, buffer__open(&name));
		known->note = string_table__add(&folding->names, buffer__close(&name));
		free(name.bytes);
	}
	return folding->names.strings.at[known->note];
}

static void add_stack(struct folding *folding, u32 leaf)
{
	const struct call_tree *tree = &folding->exporter->profile.chains.tree;
	struct buffer line;
	FILE *out = buffer__open(&line);
	u32 node, number;

	for (node = leaf; node != CALL_TREE_ROOT; node = call_tree__parent(tree, node))
		array__push(&folding->path,
			    name_of(folding, exporter__frame(folding->exporter, node)));
	while (folding->path.nr) {
		fputs(folding->path.at[--folding->path.nr], out);
		fputs(folding->path.nr ? ";" : "", out);
	}
	number = string_table__add(&folding->lines, buffer__close(&line));
	free(line.bytes);
	while (folding->counts.nr <= number)
		array__push(&folding->counts, 0);
	folding->counts.at[number] += call_tree__node(tree, leaf)->weight.hits;
}

static int compare_lines(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

static int folded__write(const struct exporter *exporter, FILE *out)
{
	struct folding folding = { exporter };

	if (exporter->has_mixed_rates && !exporter->has_mixed_events)
		pr_warn("the recordings have different rates, and each sample counts as 1; record all with one -F");
	array__for_each(leaf, &exporter->stacks)
		add_stack(&folding, *leaf);
	array__sort(&folding.lines.strings, compare_lines);
	array__for_each(line, &folding.lines.strings)
		fprintf(out, "%s %llu\n", *line,
			folding.counts.at[string_table__add(&folding.lines, *line)]);
	tally__exit(&folding.places);
	string_table__exit(&folding.names);
	string_table__exit(&folding.lines);
	free(folding.counts.at);
	free(folding.path.at);
	free(folding.frames.at);
	return 0;
}

const struct export_format folded_format = {
	.name = "folded",
	.parts = PROFILE_CHAINS | PROFILE_SEEN_CALLERS,
	.write = folded__write,
	.next = "flamegraph.pl %s >flame.svg",
};
