// SPDX-License-Identifier: GPL-2.0
#include "tools/base/escape.h"
#include "tools/views/annotate/disassembler.h"
#include "tools/views/annotate/listing.h"

#define MAX_TARGETS	   5
#define MAX_TRACEBACK_SIZE 256

/* Takes over @raw. */
static char *escaped(char *raw)
{
	char *text = escape_text(raw);

	free(raw);
	return text;
}

static bool holds(const struct listing *listing, u64 address)
{
	return address - listing->code.address < listing->code.size;
}

size_t listing__line_at(const struct listing *listing, u64 address)
{
	size_t i = array__partition(line, &listing->lines, line->address <= address);

	if (!holds(listing, address))
		return NO_LINE;
	while (i-- && listing->lines.at[i].kind != LINE_INSN)
		;
	return i;
}

static bool is_powerpc(const struct listing *listing)
{
	return listing->function.place.binary->image->cpu->family == CPU_POWERPC;
}

/* On powerpc a function's size includes a table for debuggers, which starts with a word of 0. */
static bool is_traceback_table(const struct listing *listing, u64 address, u64 furthest_target)
{
	const struct image *image = listing->function.place.binary->image;
	u64 offset = extent__offset(&listing->code, address);
	u64 left = extent__left(&listing->code, offset);

	return is_powerpc(listing) && furthest_target < address && left >= sizeof(u32) &&
	       left <= MAX_TRACEBACK_SIZE && !load32(image->bytes + offset, true);
}

static struct line insn_line(const struct listing *listing, u64 address)
{
	struct place place = listing__place(listing, address);
	const struct image *image = place.binary->image;
	struct line line = { .kind = LINE_INSN, .address = address, .target_line = NO_LINE };
	const struct extent *segment;

	if (image__classify(image, place__code(place), place.offset, address, &line.insn))
		line.insn = (struct brt_insn){ .len = image->cpu->alignment };
	segment = line.insn.direct ? image__segment_at_address(image, line.insn.target) : NULL;
	if (segment)
		line.target =
			(struct place){ place.binary, extent__offset(segment, line.insn.target) };
	return line;
}

static char *insn_text(const struct line *line, const char *text)
{
	char *target, *both;

	if (!line->target.binary || !place__symbol(line->target))
		return escape_text(text);
	target = place__describe(line->target);
	both = xasprintf("%s <%s>", text, target);
	free(target);
	return escaped(both);
}

/* On powerpc, GCC puts a switch's table of offsets right after its jump. Return the table's end. */
static u64 add_jump_table(struct listing *listing, u64 start, u64 *furthest_target)
{
	const struct image *image = listing->function.place.binary->image;
	u64 address;

	for (address = start; holds(listing, address + sizeof(u32) - 1); address += sizeof(u32)) {
		s32 offset = load32(image->bytes + extent__offset(&listing->code, address),
				    image->cpu->big_endian);
		struct line line = { .kind = LINE_INSN,
				     .address = address,
				     .target_line = NO_LINE };

		if (!offset || offset % sizeof(u32) || !holds(listing, start + offset))
			break;
		line.target = listing__place(listing, start + offset);
		line.text = insn_text(&line, "table entry");
		array__push(&listing->lines, line);
		*furthest_target = max(*furthest_target, start + offset);
	}
	return address;
}

/* Where the disassembler took two of our instructions for one, as with fwait, so do we. */
static void add_instructions(struct listing *listing, const struct disassembly *disassembly)
{
	u64 address = listing->code.address, furthest = address;

	while (holds(listing, address) && !is_traceback_table(listing, address, furthest)) {
		size_t i = array__partition(insn, disassembly, insn->address < address);
		bool has_text = i < disassembly->nr && disassembly->at[i].address == address;
		struct line line = insn_line(listing, address);

		if (has_text || line.insn.branch || !listing->lines.nr) {
			line.text =
				insn_text(&line, has_text ? disassembly->at[i].text : "(unknown)");
			array__push(&listing->lines, line);
		}
		if (line.insn.direct && holds(listing, line.insn.target))
			furthest = max(furthest, line.insn.target);
		address += line.insn.len;
		if (line.insn.type == PERF_BR_IND && is_powerpc(listing))
			address = add_jump_table(listing, address, &furthest);
	}
}

/* The line for an offset that is in the function */
static struct line *line_of(const struct listing *listing, u64 offset)
{
	return &listing->lines
			.at[listing__line_at(listing, extent__address(&listing->code, offset))];
}

static void add_samples(struct listing *listing)
{
	const struct ticks *ticks = &listing->catalog->flow->ticks;
	struct place start = listing->function.place;
	size_t i = array__partition(tick, ticks, place__compare(tick->place, start) < 0);

	listing->function.samples = (struct weight){};
	for (; i < ticks->nr && ticks->at[i].place.binary == start.binary &&
	       ticks->at[i].place.offset - start.offset < listing->code.size;
	     i++) {
		weight__add(&line_of(listing, ticks->at[i].place.offset)->samples,
			    ticks->at[i].samples);
		weight__add(&listing->function.samples, ticks->at[i].samples);
	}
}

static void add_runs(struct listing *listing)
{
	struct blocks blocks = blocks__of(&listing->catalog->flow->blocks, &listing->function);

	array__for_each(block, &blocks) {
		struct line *line, *last;

		if (!block->runs ||
		    block__branch(block).offset - listing->code.offset >= listing->code.size)
			continue;
		line = line_of(listing, block->start.offset);
		last = line_of(listing, block__branch(block).offset);
		line->starts_block = true;
		for (; line <= last; line++)
			line->runs += block->runs;
		last->taken += block->taken;
	}
}

static void mark_blocks(struct listing *listing)
{
	bool after_branch = true;

	array__for_each(line, &listing->lines) {
		size_t target = listing__line_at(listing, line->insn.target);

		line->starts_block |= after_branch;
		after_branch = line->insn.type != PERF_BR_UNKNOWN;
		if (line->insn.direct && target != NO_LINE)
			listing->lines.at[target].starts_block = true;
	}
}

struct branch_counts listing__targets(const struct listing *listing, const struct line *line)
{
	const struct branch_counts *all = &listing->catalog->branches;
	struct place from = listing__place(listing, line->address);
	size_t first = array__partition(
		branch, all,
		(place__compare(branch->from, from) ?: COMPARE(branch->type, line->insn.type)) < 0);
	size_t end = array__partition(branch, all,
				      (place__compare(branch->from, from) ?:
					       COMPARE(branch->type, line->insn.type)) <= 0);

	return (struct branch_counts){ first < end ? &all->at[first] : NULL, end - first };
}

static struct line target_line(const struct line *branch, const struct branch_count *edge)
{
	char *name = place__describe(edge->to);
	struct line line = { .kind = LINE_TARGET,
			     .address = branch->address,
			     .insn = branch->insn,
			     .target = edge->to,
			     .target_line = NO_LINE };

	line.text = escaped(xasprintf("-> %6.2f%%  %s (%s)",
				      percent(edge->weight.hits, edge->site.hits), name,
				      binary__name(edge->to.binary)));
	free(name);
	return line;
}

static char *branch_note(const struct line *line, u64 nr_entries, size_t nr_targets)
{
	const char *type = branch_type__name(line->insn.type);

	if (line->insn.conditional && line->runs)
		return xasprintf("%s taken %.2f%%", type, percent(line->taken, line->runs));
	if (nr_targets > MAX_TARGETS)
		return xasprintf("%s, %zu targets", type, nr_targets);
	if (nr_entries && !line->runs)
		return xasprintf("%s, %llu entries", type, nr_entries);
	return xstrdup(type);
}

static void push_branch(const struct listing *listing, struct lines *lines, struct line line)
{
	struct branch_counts targets = listing__targets(listing, &line);
	size_t i, nr = 0;

	if (branch__is_indirect(listing__place(listing, line.address), line.insn.type))
		nr = targets.nr;
	line.note = branch_note(&line, targets.nr ? targets.at[0].site.hits : 0, nr);
	if (nr)
		line.target = targets.at[0].to;
	array__push(lines, line);
	for (i = 0; i < nr && i < MAX_TARGETS; i++)
		array__push(lines, target_line(&line, &targets.at[i]));
}

/* @previous is the text of the latest source line, which is not repeated. */
static void push_source(struct catalog *catalog, struct place place, struct lines *lines,
			const char **previous)
{
	struct line line = { .kind = LINE_SOURCE,
			     .address = place__address(place),
			     .target_line = NO_LINE };
	struct source_line source;
	const char *text;

	if (!place__source(place, &source))
		return;
	text = source_text__line(&catalog->source_text, &source);
	line.text = escaped(xasprintf("%s:%u%s%s", basename(source.file), source.number,
				      *text ? "  " : "", text));
	if (!strcmp(line.text, *previous)) {
		free(line.text);
		return;
	}
	*previous = line.text;
	array__push(lines, line);
}

static void interleave(struct listing *listing, struct catalog *catalog)
{
	const char *previous = "";
	struct lines lines = {};

	array__for_each(line, &listing->lines) {
		push_source(catalog, listing__place(listing, line->address), &lines, &previous);
		if (line->insn.type == PERF_BR_UNKNOWN)
			array__push(&lines, *line);
		else
			push_branch(listing, &lines, *line);
	}
	free(listing->lines.at);
	listing->lines = lines;

	array__for_each(line, &listing->lines)
		if (line->target.binary == listing->function.place.binary &&
		    !branch_type__is_call(line->insn.type))
			line->target_line = listing__line_at(listing, place__address(line->target));
}

static char *find_code(struct listing *listing)
{
	const struct symbol *symbol = listing->function.symbol;
	const struct extent *segment = place__code(listing->function.place);
	u64 offset = listing->function.place.offset;

	listing->code =
		(struct extent){ symbol->start, offset,
				 min(symbol->end - symbol->start, extent__left(segment, offset)) };
	if (listing->code.size <= LISTING_MAX_CODE_SIZE)
		return NULL;
	return xasprintf(
		"%s has more than %d MiB of code; if it lacks a size, give it one with .size",
		symbol__name(listing->function.symbol), LISTING_MAX_CODE_SIZE >> 20);
}

char *listing__init(struct listing *listing, struct catalog *catalog, struct function function)
{
	struct disassembly disassembly = {};
	char *problem;

	*listing = (struct listing){ .catalog = catalog, .function = function };
	problem = function__obstacle(&function) ?:
			  find_code(listing)	?:
			  disassemble(&disassembly, catalog->objdump, function.place.binary->image,
				      &listing->code);
	if (!problem) {
		listing->name = escape_text(symbol__name(function.symbol));
		listing->binary_name = escape_text(binary__name(function.place.binary));
		add_instructions(listing, &disassembly);
		add_samples(listing);
		add_runs(listing);
		mark_blocks(listing);
		interleave(listing, catalog);
	}
	disassembly__exit(&disassembly);
	return problem;
}

void listing__exit(struct listing *listing)
{
	array__for_each(line, &listing->lines) {
		free(line->text);
		free(line->note);
	}
	free(listing->lines.at);
	free(listing->name);
	free(listing->binary_name);
}

double listing__percent(const struct listing *listing, const struct line *line,
			struct percent_type type)
{
	return weight__percent(line->samples, listing->function.samples,
			       listing->catalog->flow->event->samples, type);
}
