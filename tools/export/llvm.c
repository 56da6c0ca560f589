// SPDX-License-Identifier: GPL-2.0
#include "tools/base/message.h"
#include "tools/export/llvm.h"
#include "tools/export/llvm_context.h"

/* llvm-profgen's address for all that is not the binary's code */
#define EXTERNAL 1

/* It assumes this size on every machine. */
#define LLVM_PAGE_SIZE 4096

/* The words of a line's key */
enum {
	CONTEXT,
	KIND,
	FROM,
	TO
};

enum line_kind {
	RANGE,
	BRANCH
};

/* @code has the sections that llvm-profgen disassembles. @contexts is NULL for a flat profile. */
struct llvm_profile {
	struct build *build;
	struct extents code;
	bool has_probes;
	struct llvm_contexts *contexts;
	struct counter lines;
	u64 nr_ranges;
};

static void read_sections(struct llvm_profile *profile)
{
	const struct image *image = profile->build->binary->image;
	Elf_Scn *section = NULL;
	size_t names = 0;

	elf_getshdrstrndx(image->elf, &names);
	while ((section = elf_nextscn(image->elf, section))) {
		struct extent code;
		GElf_Shdr header;
		const char *name = gelf_getshdr(section, &header) ?
					   elf_strptr(image->elf, names, header.sh_name) :
					   NULL;

		profile->has_probes |= name && !strcmp(name, ".pseudo_probe");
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
	return EXTERNAL;
}

static void add_line(struct llvm_profile *profile, u32 context, enum line_kind kind, u64 from,
		     u64 to, u64 hits)
{
	struct counter_key key = { { context, kind, address_of(profile, from),
				     address_of(profile, to) } };

	if (key.word[TO] == EXTERNAL || (kind == RANGE && key.word[FROM] == EXTERNAL))
		return;
	counter__get(&profile->lines, key)->hits += hits;
	profile->nr_ranges += kind == RANGE;
}

/* The reader gives a whole range to one context, so it is cut wherever inlined code begins or ends. */
static void add_range_by_context(struct llvm_profile *profile, const struct branch_count *range,
				 u64 hits)
{
	u32 context = llvm_contexts__find(profile->contexts, range->context, range->to);
	u64 first = range->to, last = first;
	struct brt_insn insn;

	while (last < range->last &&
	       place__classify((struct place){ profile->build->binary, last }, &insn)) {
		u32 next = llvm_contexts__find(profile->contexts, range->context, last + insn.len);

		if (next != context) {
			add_line(profile, context, RANGE, first, last, hits);
			first = last + insn.len;
			context = next;
		}
		last += insn.len;
	}
	add_line(profile, context, RANGE, first, range->last, hits);
}

static void add_branch(struct llvm_profile *profile, const struct branch_count *branch, u64 hits)
{
	u32 context = CALL_TREE_ROOT;

	if (profile->contexts && branch->from != OFFSET_OUTSIDE)
		context = llvm_contexts__find(profile->contexts, branch->context, branch->from);
	add_line(profile, context, BRANCH, branch->from, branch->to, hits);
}

static void add_lines(struct llvm_profile *profile, const struct branch_counts *branches)
{
	array__for_each(count, &branches->counter.counts) {
		struct branch_count parts = branch_count__of(count);

		if (branch_count__has_branch_in(&parts, profile->build))
			add_branch(profile, &parts, count->hits);
		if (!branch_count__has_range_in(&parts, profile->build))
			continue;
		if (profile->contexts)
			add_range_by_context(profile, &parts, count->hits);
		else
			add_line(profile, CALL_TREE_ROOT, RANGE, parts.to, parts.last, count->hits);
	}
	counter__sort(&profile->lines);
}

/* Write the lines from @line on that have this context and kind, and return the next. */
static const struct count *put_list(const struct llvm_profile *profile, const struct count *line,
				    u64 context, enum line_kind kind, FILE *out)
{
	const struct count *end = line,
			   *all_end = profile->lines.counts.at + profile->lines.counts.nr;
	u64 base = profile->build->binary->image->segments.at[0].address & -LLVM_PAGE_SIZE;
	const char *indent = profile->contexts ? "  " : "";

	while (end < all_end && end->key.word[CONTEXT] == context && end->key.word[KIND] == kind)
		end++;
	fprintf(out, "%s%td\n", indent, end - line);
	for (; line < end; line++)
		fprintf(out, "%s%llx%s%llx:%llu\n", indent, line->key.word[FROM] - base,
			kind == RANGE ? "-" : "->", line->key.word[TO] - base, line->hits);
	return end;
}

static void put_lines(const struct llvm_profile *profile, FILE *out)
{
	const struct count *line = profile->lines.counts.at;

	while (line < profile->lines.counts.at + profile->lines.counts.nr) {
		u64 context = line->key.word[CONTEXT];

		if (profile->contexts) {
			fputc('[', out);
			llvm_contexts__print(profile->contexts, context, out);
			fputs("]\n", out);
		}
		line = put_list(profile, line, context, RANGE, out);
		line = put_list(profile, line, context, BRANCH, out);
	}
}

/* For a binary with pseudo probes, llvm-profgen wants contexts of a kind that it cannot parse. */
static bool can_have_contexts(const struct llvm_profile *profile, bool has_chains)
{
	const char *path = profile->build->binary->path;

	if (!binary__inlines(profile->build->binary)) {
		pr_warn("%s has no debug information, which llvm-profgen needs; build it with -g -fdebug-info-for-profiling, or name the unstripped file as BINARY",
			path);
		return false;
	}
	if (has_chains && profile->has_probes)
		pr_warn("the profile has no contexts, because llvm-profgen cannot read them from this format for a binary with pseudo probes; build %s without -fpseudo-probe-for-profiling, or give it the recording with --perfdata",
			path);
	return has_chains && !profile->has_probes;
}

int llvm__write(const struct branch_counts *branches, struct build *build, bool has_chains,
		FILE *out)
{
	struct llvm_profile profile = { .build = build };
	struct llvm_contexts contexts = {};

	read_sections(&profile);
	if (can_have_contexts(&profile, has_chains)) {
		llvm_contexts__init(&contexts, build, &branches->contexts);
		profile.contexts = &contexts;
	}
	add_lines(&profile, branches);
	if (profile.nr_ranges)
		put_lines(&profile, out);
	else
		pr_err("no two entries in a row are in the code of %s; record for longer, or with a greater --depth",
		       build->binary->path);

	if (profile.contexts && (branches->contexts.overflowed || contexts.tree.overflowed))
		pr_warn("past %d counts by context, the rest have lost their callers; export fewer recordings at a time, and join the profiles with llvm-profdata merge",
			CALL_TREE_MAX_NODES);
	if (profile.contexts)
		llvm_contexts__exit(&contexts);
	counter__exit(&profile.lines);
	free(profile.code.at);
	return profile.nr_ranges ? 0 : -ENODATA;
}
