// SPDX-License-Identifier: GPL-2.0
/* llvm-profgen's unsymbolized profile. */
#include "tools/base/message.h"
#include "tools/export/llvm.h"
#include "tools/export/llvm_context.h"
#include "tools/export/needs.h"

/* A line's tag is its context and its kind. */
enum line_kind {
	RANGE,
	BRANCH,
	NR_KINDS
};

/* @code has the sections that llvm-profgen disassembles. @contexts is NULL for a flat profile. */
struct llvm_profile {
	struct binary *binary;
	struct extents code;
	struct llvm_contexts *contexts;
	struct tally lines;
	u64 nr_ranges;
};

static void read_sections(struct llvm_profile *profile)
{
	const struct image *image = profile->binary->image;
	Elf_Scn *section = NULL;
	size_t names = 0;

	elf_getshdrstrndx(image->elf, &names);
	while ((section = elf_nextscn(image->elf, section))) {
		struct extent code;
		GElf_Shdr header;
		const char *name = gelf_getshdr(section, &header) ?
					   elf_strptr(image->elf, names, header.sh_name) :
					   NULL;

		if (name && strncmp(name, ".plt", strlen(".plt")) &&
		    image__section_code(image, section, &code))
			array__push(&profile->code, code);
	}
}

static u64 address_of(const struct llvm_profile *profile, u64 offset)
{
	array__for_each(code, &profile->code)
		if (offset - code->offset < code->size)
			return extent__address(code, offset);
	return LLVM_EXTERNAL;
}

static void add_line(struct llvm_profile *profile, u32 context, enum line_kind kind, u64 from,
		     u64 to, u64 hits)
{
	struct tally_key key = { address_of(profile, from), address_of(profile, to),
				 (u64)context * NR_KINDS + kind };

	if (key.to == LLVM_EXTERNAL || (kind == RANGE && key.from == LLVM_EXTERNAL))
		return;
	tally__get_key(&profile->lines, key)->weight.hits += hits;
	profile->nr_ranges += kind == RANGE;
}

/* The reader gives a whole range to one context, so it is cut wherever inlined code begins or ends. */
static void add_range_by_context(struct llvm_profile *profile, const struct edge *edge, u64 first)
{
	u32 context = llvm_contexts__find(profile->contexts, edge->context, first);
	struct place last = { profile->binary, first };
	struct brt_insn insn;

	for (; last.offset < edge->from.offset && place__classify(last, &insn);
	     last.offset += insn.len) {
		u32 next = llvm_contexts__find(profile->contexts, edge->context,
					       last.offset + insn.len);

		if (next != context) {
			add_line(profile, context, RANGE, first, last.offset, edge->weight.hits);
			first = last.offset + insn.len;
			context = next;
		}
	}
	add_line(profile, context, RANGE, first, edge->from.offset, edge->weight.hits);
}

static void add_branch(struct llvm_profile *profile, const struct edge *edge)
{
	bool is_local = edge->from.binary == profile->binary;
	u32 context = CALL_TREE_ROOT;

	if (profile->contexts && is_local)
		context = llvm_contexts__find(profile->contexts, edge->context, edge->from.offset);
	add_line(profile, context, BRANCH, is_local ? edge->from.offset : ~0ULL, edge->to.offset,
		 edge->weight.hits);
}

static void add_lines(struct llvm_profile *profile, const struct exporter *exporter)
{
	struct place first;

	profile__for_each_edge(edge, &exporter->profile) {
		if (edge.taken && edge.to.binary == profile->binary)
			add_branch(profile, &edge);
		if (!exporter__range(exporter, &edge, &first))
			continue;
		if (profile->contexts)
			add_range_by_context(profile, &edge, first.offset);
		else
			add_line(profile, CALL_TREE_ROOT, RANGE, first.offset, edge.from.offset,
				 edge.weight.hits);
	}
	tally__sort(&profile->lines);
}

/* Write the lines from @line on that have this context and kind, and return the next. */
static const struct tally_item *put_list(const struct llvm_profile *profile,
					 const struct tally_item *line, u64 context,
					 enum line_kind kind, FILE *out)
{
	const struct tally_item *end = line,
				*all_end = profile->lines.items.at + profile->lines.items.nr;
	u64 base = profile->binary->image->segments.at[0].address & -LLVM_PAGE_SIZE;
	const char *indent = profile->contexts ? "  " : "";

	while (end < all_end && end->key.tag == context * NR_KINDS + kind)
		end++;
	fprintf(out, "%s%td\n", indent, end - line);
	for (; line < end; line++)
		fprintf(out, "%s%llx%s%llx:%llu\n", indent, line->key.from - base,
			kind == RANGE ? "-" : "->", line->key.to - base, line->weight.hits);
	return end;
}

static void put_lines(const struct llvm_profile *profile, FILE *out)
{
	const struct tally_item *line = profile->lines.items.at;

	while (line < profile->lines.items.at + profile->lines.items.nr) {
		u64 context = line->key.tag / NR_KINDS;

		if (profile->contexts) {
			fputc('[', out);
			llvm_contexts__print(profile->contexts, context, out);
			fputs("]\n", out);
		}
		line = put_list(profile, line, context, RANGE, out);
		line = put_list(profile, line, context, BRANCH, out);
	}
}

int llvm__sum_up(const struct exporter *exporter, bool has_ranges, bool has_lost_callers)
{
	if (!has_ranges)
		pr_err("no two entries in a row are in the code of %s; record for longer, or with a greater --depth",
		       exporter->subject->path);
	if (has_lost_callers)
		pr_warn("past %d counts by context, the rest have lost their callers; export fewer recordings at a time, and join the profiles with llvm-profdata merge",
			CALL_TREE_MAX_NODES);
	return has_ranges ? 0 : -ENODATA;
}

static int llvm__write(const struct exporter *exporter, FILE *out)
{
	const struct call_tree *calls = &exporter->profile.chains.tree;
	struct binary *binary = exporter->subject;
	struct llvm_profile profile = { .binary = binary };
	struct llvm_contexts contexts = {};
	int err;

	read_sections(&profile);
	if (exporter->nr_chains && binary__has_lines(binary)) {
		llvm_contexts__init(&contexts, binary, calls);
		profile.contexts = &contexts;
	}
	add_lines(&profile, exporter);
	if (profile.nr_ranges)
		put_lines(&profile, out);
	err = llvm__sum_up(exporter, profile.nr_ranges,
			   profile.contexts && (calls->overflowed || contexts.tree.overflowed));

	if (profile.contexts)
		llvm_contexts__exit(&contexts);
	tally__exit(&profile.lines);
	free(profile.code.at);
	return err;
}

static int llvm__check(struct exporter *exporter)
{
	needs__check_llvm(exporter);
	if (exporter->nr_chains && image__section(exporter->subject->image, ".pseudo_probe"))
		exporter->format = &llvm_script_format;
	return 0;
}

const struct export_format llvm_format = {
	.name = "llvm",
	.parts = PROFILE_CONTEXTS,
	.check = llvm__check,
	.write = llvm__write,
	.next = "llvm-profgen --unsymbolized-profile=%s --binary=%s --output=%s",
	.suffix = ".prof",
};
