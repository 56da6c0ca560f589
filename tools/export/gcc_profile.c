// SPDX-License-Identifier: GPL-2.0
#include "tools/export/gcc_profile.h"

/* GCC 12 ignores discriminators, and keeps only the last count that it reads for a line. */
#define FIRST_WITH_DISCRIMINATORS 13

/* Earlier ones drop the counts of an inlined call that they have not inlined by the time they look. */
#define FIRST_WITH_OFFLINING 16

/* From then on a discriminator also tells the iterations that one run stands for, and the copy. */
#define FIRST_WITH_COPIES 16
#define BASE_MASK	  0xff
#define FACTOR_SHIFT	  8
#define FACTOR_MASK	  0x7f
#define COPY_SHIFT	  15

/* From then on a count of 0 is replaced by a guess, which can make code hot that never ran. */
#define FIRST_TO_GUESS_ZEROS 16

/**
 * struct builder - makes a profile
 * @profile: the result
 * @binary: the subject
 * @steps: by address, the ranges that begin there as hits and those that have ended as the period
 * @stems: the names, without suffixes, of the functions that ran
 * @copies: as the profile's places, but to one copy of the code
 * @marks: as those, but for one statement, which the upper half of the location tells
 * @frames: of the latest instruction
 * @statements: those that begin there
 * @places: those that it counts for
 */
struct builder {
	struct gcc_profile *profile;
	struct binary *binary;
	struct tally steps;
	struct string_table stems;
	struct tally copies;
	struct tally marks;
	struct source_frames frames;
	struct source_statements statements;
	ARRAY_OF(struct tally_key) places;
};

/* GCC names the clones and the pieces of a function by adding a dot and more. */
static u32 add_stem(struct string_table *table, const char *name)
{
	char *stem = xasprintf("%.*s", (int)strcspn(name, ".@"), name);
	u32 number = string_table__add(table, stem);

	free(stem);
	return number;
}

static u32 location_of(const struct gcc_profile *profile, const struct source_frame *frame)
{
	u32 mask = profile->gcc_version >= FIRST_WITH_COPIES	     ? BASE_MASK :
		   profile->gcc_version >= FIRST_WITH_DISCRIMINATORS ? 0xffff :
								       0;

	return (frame->line - frame->start_line) << 16 | (frame->discriminator & mask);
}

/* A function that is local to its unit has no linkage name in DWARF, but its symbol is one. */
static u32 find_function(struct gcc_profile *profile, const struct source_frame *frame)
{
	const char *name = strncmp(frame->name, "_Z", 2) ? frame->dwarf_name : frame->name;

	return call_tree__child(&profile->instances, CALL_TREE_ROOT,
				(struct tally_key){ 0, add_stem(&profile->names, name) });
}

/* GCC splits a function, and may then inline the rest into its head, at the line of its name. */
static bool is_rejoined(const struct source_frame *caller, const struct source_frame *callee)
{
	return caller->line == caller->start_line &&
	       !strcmp(caller->dwarf_name, callee->dwarf_name);
}

/* Return the instance that the innermost of @frames belongs to, within the function of @caller. */
static u32 find_instance(struct gcc_profile *profile, const struct source_frames *frames,
			 const struct source_frame *caller)
{
	u32 instance = find_function(profile, caller);

	for (; caller > frames->at; caller--)
		if (!is_rejoined(caller, caller - 1))
			instance = call_tree__child(
				&profile->instances, instance,
				(struct tally_key){
					location_of(profile, caller),
					add_stem(&profile->names, caller[-1].dwarf_name) });
	return instance;
}

/* Find the places that @frames count for. The first is within the function that holds the code. */
static void find_places(struct builder *builder, const struct source_frames *frames)
{
	struct gcc_profile *profile = builder->profile;
	size_t i;

	builder->places.nr = 0;
	if (!frames->nr || !frames->at[0].line || !frames->at[0].start_line)
		return;
	for (i = frames->nr; i--;) {
		const struct source_frame *frame = &frames->at[i];

		if (i + 1 < frames->nr &&
		    (profile->gcc_version >= FIRST_WITH_OFFLINING || is_rejoined(frame + 1, frame)))
			continue;
		array__push(&builder->places,
			    (struct tally_key){ .from = location_of(profile, frames->at),
						.tag = find_instance(profile, frames, frame) });
	}
}

/* Code has run as often as the hottest of its instructions. The copies that GCC tells apart add up. */
static void count_places(struct builder *builder, struct tally *counts,
			 const struct source_frames *frames, u64 statement, u32 clone, u64 runs)
{
	u64 copy = (u64)clone << 32;

	find_places(builder, frames);
	if (builder->places.nr && builder->profile->gcc_version >= FIRST_WITH_COPIES) {
		u32 discriminator = frames->at[0].discriminator;

		copy |= discriminator >> COPY_SHIFT;
		runs *= discriminator >> FACTOR_SHIFT & FACTOR_MASK ?: 1;
	}
	array__for_each(place, &builder->places) {
		struct tally_key key = { place->from | statement << 32, copy, place->tag,
					 builder->places.at[0].tag };
		struct weight *weight = &tally__get_key(counts, key)->weight;

		weight->hits = max(weight->hits, runs);
	}
}

/* A mark has no scope, so take the nearest function before it among those of the instruction. */
static struct source_frame *frame_of(const struct source_frames *frames,
				     const struct source_statement *statement)
{
	struct source_frame *nearest = NULL;

	array__for_each(frame, frames)
		if (frame->start_line <= statement->line && !strcmp(frame->file, statement->file) &&
		    (!nearest || frame->start_line > nearest->start_line))
			nearest = frame;
	return nearest;
}

static void add_instruction(struct builder *builder, struct place instruction, u32 clone, u64 runs)
{
	struct source_frames *frames = &builder->frames;

	place__frames(instruction, frames);
	count_places(builder, &builder->copies, frames, 0, clone, runs);
	source_map__statements(binary__source_map(instruction.binary), place__address(instruction),
			       &builder->statements);
	array__for_each(statement, &builder->statements) {
		struct source_frame *own = frame_of(frames, statement), saved;

		if (!own)
			continue;
		saved = *own;
		own->line = statement->line;
		own->discriminator = statement->discriminator;
		count_places(
			builder, &builder->marks,
			&(struct source_frames){ .at = own, .nr = frames->at + frames->nr - own },
			statement->column << 16 | (u8)statement->discriminator, clone, runs);
		*own = saved;
	}
}

/* A cold piece is of the same clone as the rest. */
static u32 clone_of(struct string_table *clones, const struct symbol *symbol)
{
	const char *name = symbol->raw_name, *cold = strstr(name, ".cold");
	char *whole = xasprintf("%.*s", cold ? (int)(cold - name) : (int)strlen(name), name);
	u32 clone = string_table__add(clones, whole);

	free(whole);
	return clone;
}

/* What never ran in a function that did gets a count of 0, so that GCC need not guess it. */
static void add_functions(struct builder *builder)
{
	const struct image *image = builder->binary->image;
	const struct tally_item *step = builder->steps.items.at;
	const struct tally_item *last_step = step + builder->steps.items.nr;
	size_t nr_stems = builder->stems.strings.nr;
	struct string_table clones = {};
	u64 runs = 0;

	array__for_each(symbol, &binary__symbols(builder->binary)->functions) {
		const struct extent *code = image__segment_at_address(image, symbol->start);
		struct brt_insn insn;
		u64 address;
		u32 clone;

		if (!code || symbol->plt || add_stem(&builder->stems, symbol->raw_name) >= nr_stems)
			continue;
		clone = clone_of(&clones, symbol);
		for (address = symbol->start; address < symbol->end; address += insn.len) {
			struct place place = { builder->binary, extent__offset(code, address) };

			for (; step < last_step && step->key.from <= address; step++)
				runs += step->weight.hits - step->weight.period;
			if (place__classify(place, &insn))
				add_instruction(builder, place, clone, runs);
			else
				insn.len = image->cpu->alignment;
		}
	}
	string_table__exit(&clones);
}

static void add_range(struct builder *builder, struct place first, const struct edge *edge)
{
	const struct symbol *symbol = place__symbol(first);
	struct tally_key start = { place__address(first) },
			 end = { place__address(edge->from) + 1 };

	if (!symbol)
		return;
	add_stem(&builder->stems, symbol->raw_name);
	tally__get_key(&builder->steps, start)->weight.hits += edge->weight.hits;
	tally__get_key(&builder->steps, end)->weight.period += edge->weight.hits;
}

/* On powerpc, a call from the same binary skips two instructions. */
static bool enters(const struct symbol *symbol, const struct edge *edge)
{
	if (branch_type__is_call(edge->type))
		return true;
	return !branch_type__is_return(edge->type) && place__address(edge->to) == symbol->start &&
	       !strstr(symbol->raw_name, ".cold") && place__symbol(edge->from) != symbol;
}

/* The entries of a function's split-off part count as its period, apart from those of its head. */
static void add_call(struct builder *builder, const struct edge *edge)
{
	const struct symbol *symbol = place__symbol(edge->to);
	const struct source_frames *frames = &builder->frames;
	struct gcc_profile *profile = builder->profile;
	struct tally_item *callee;
	u64 name;

	if (!symbol || symbol->plt || !enters(symbol, edge))
		return;
	place__frames(edge->to, &builder->frames);
	if (!frames->nr || !frames->at[frames->nr - 1].start_line)
		return;
	callee = call_tree__node(&profile->instances,
				 find_function(profile, &frames->at[frames->nr - 1]));
	name = callee->key.to;
	if (strstr(symbol->raw_name, ".part."))
		callee->weight.period += edge->weight.hits;
	else
		callee->weight.hits += edge->weight.hits;

	if (edge->from.binary != builder->binary || !branch__is_indirect(edge->from, edge->type))
		return;
	place__frames(edge->from, &builder->frames);
	find_places(builder, frames);
	array__for_each(site, &builder->places) {
		tally__get_key(&profile->places, *site);
		site->to = name;
		tally__get_key(&profile->targets, *site)->weight.hits += edge->weight.hits;
	}
}

/* An inlined call leaves no branch to count, so take the count of the callee's first line. */
static void add_inlined_entries(struct builder *builder)
{
	struct call_tree *instances = &builder->profile->instances;
	struct tally_item *firsts = xcalloc(instances->nodes.items.nr + 1, sizeof(*firsts));

	array__for_each(place, &builder->profile->places.items) {
		struct tally_item *first = &firsts[place->key.tag];

		if (!first->key.tag || place->key.from < first->key.from)
			*first = *place;
	}
	for (u32 i = instances->nodes.items.nr; i; i--) {
		u32 parent = call_tree__parent(instances, i);
		struct tally_item *node = call_tree__node(instances, i);

		if (!parent)
			node->weight.hits = max(node->weight.hits, firsts[i].weight.hits);
		else if (!firsts[parent].key.tag || node->key.from < firsts[parent].key.from)
			firsts[parent] = (struct tally_item){ { node->key.from, 0, parent },
							      firsts[i].weight };
	}
	free(firsts);
}

/*
 * The optimiser moves instructions to busier code, but leaves the marks of statements in place.
 * Of several on a line the rarest counts, since GCC raises a count that is too low for its
 * neighbours, and never lowers one.
 */
static void prefer_marks(struct builder *builder)
{
	array__for_each(mark, &builder->marks.items) {
		struct tally_item *copy;

		mark->key.from = (u32)mark->key.from;
		copy = tally__get_key(&builder->copies, mark->key);
		if (!copy->note || mark->weight.hits < copy->weight.hits)
			copy->weight.hits = mark->weight.hits;
		copy->note = true;
	}
}

static void finish(struct builder *builder)
{
	struct gcc_profile *profile = builder->profile;

	prefer_marks(builder);
	array__for_each(copy, &builder->copies.items)
		tally__get_key(&profile->places,
			       (struct tally_key){ .from = copy->key.from, .tag = copy->key.tag })
			->weight.hits += copy->weight.hits;
	if (profile->gcc_version >= FIRST_TO_GUESS_ZEROS)
		array__for_each(place, &profile->places.items)
			place->weight.hits = place->weight.hits ?: 1;
	if (profile->gcc_version < FIRST_WITH_OFFLINING)
		add_inlined_entries(builder);
	call_tree__for_each(instance, &profile->instances) {
		struct tally_item *node = call_tree__node(&profile->instances, instance);

		/* GCC drops all counts of a function that was never entered. */
		node->weight.hits = max(node->weight.hits, node->weight.period) ?: 1;
		tally__insert(&profile->callees,
			      (struct tally_key){
				      .from = instance,
				      .tag = call_tree__parent(&profile->instances, instance) });
	}
	tally__sort(&profile->callees);
	tally__sort(&profile->places);
	tally__sort(&profile->targets);
}

void gcc_profile__init(struct gcc_profile *profile, const struct exporter *exporter,
		       unsigned int gcc_version)
{
	struct builder builder = { .profile = profile, .binary = exporter->subject };
	struct place first;

	*profile = (struct gcc_profile){ .gcc_version = gcc_version };
	string_table__add(&profile->names, "");
	profile__for_each_edge(edge, &exporter->profile) {
		if (exporter__range(exporter, &edge, &first))
			add_range(&builder, first, &edge);
		if (edge.taken && edge.to.binary == builder.binary)
			add_call(&builder, &edge);
	}
	tally__sort(&builder.steps);
	if (builder.steps.items.nr)
		add_functions(&builder);
	finish(&builder);

	tally__exit(&builder.steps);
	tally__exit(&builder.copies);
	tally__exit(&builder.marks);
	string_table__exit(&builder.stems);
	free(builder.frames.at);
	free(builder.statements.at);
	free(builder.places.at);
}

void gcc_profile__exit(struct gcc_profile *profile)
{
	string_table__exit(&profile->names);
	tally__exit(&profile->instances.nodes);
	tally__exit(&profile->callees);
	tally__exit(&profile->places);
	tally__exit(&profile->targets);
}
