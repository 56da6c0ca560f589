// SPDX-License-Identifier: GPL-2.0
/*
 * Counts by context for a binary with pseudo probes. llvm-profgen cannot read those as an
 * unsymbolized profile, so each is written in perf script's form, as a sample that is repeated.
 */
#include "tools/base/escape.h"
#include "tools/export/llvm.h"

/* llvm-profgen takes so many instructions for a function's prologue. */
#define PROLOGUE_SIZE 2

/* How far to look for an instruction that is in neither a prologue nor an epilogue */
#define MAX_LEAF_SEARCH 16

static u64 address_of(const struct binary *binary, struct place place)
{
	return place.binary == binary && place__code(place) ? place__address(place) : LLVM_EXTERNAL;
}

/*
 * llvm-profgen drops a sample whose ip is in a prologue or before a return, and then replaces the
 * ip by the newest target. So any other instruction of that function will do, or else none.
 */
static u64 find_leaf(const struct binary *binary, struct place target)
{
	const struct symbol *symbol = target.binary == binary ? place__symbol(target) : NULL;
	struct brt_insn insn, next;
	unsigned int i;

	if (!symbol)
		return LLVM_EXTERNAL;
	target.offset -= place__address(target) - symbol->start;
	for (i = 0; i < MAX_LEAF_SEARCH && place__classify(target, &insn); i++) {
		struct place after = { target.binary, target.offset + insn.len };

		if (place__symbol(after) != symbol || !place__classify(after, &next))
			break;
		if (i >= PROLOGUE_SIZE && !branch_type__is_return(insn.type) &&
		    !branch_type__is_return(next.type))
			return place__address(target);
		target = after;
	}
	return LLVM_EXTERNAL;
}

/* An edge's context is that of its source, and a sample has the callers after the branch. */
static void put_callers(const struct exporter *exporter, const struct edge *edge, FILE *out)
{
	const struct call_tree *calls = &exporter->profile.chains.tree;
	u32 node = edge->context;
	struct brt_insn insn = {};

	place__classify(edge->from, &insn);
	if (branch_type__is_call(insn.type))
		fprintf(out, "\t%llx\n", place__address(edge->from) + insn.len);
	else if (branch_type__is_return(insn.type) && node != CALL_TREE_ROOT)
		node = call_tree__parent(calls, node);
	for (; node != CALL_TREE_ROOT; node = call_tree__parent(calls, node))
		fprintf(out, "\t%llx\n", place__address(exporter__frame(exporter, node)) + 1);
}

/* The older entry only marks where the range begins. It comes from outside, so it counts for nothing. */
static void put_sample(const struct exporter *exporter, const struct edge *edge, struct place first,
		       FILE *out)
{
	const struct binary *binary = exporter->subject;

	fprintf(out, "%llu\n\t%llx\n", edge->weight.hits, find_leaf(binary, edge->to));
	put_callers(exporter, edge, out);
	fprintf(out, " 0x%llx/0x%llx/ 0x%x/0x%llx/\n", place__address(edge->from),
		address_of(binary, edge->to), LLVM_EXTERNAL, place__address(first));
}

/* All processes are written as one, which has the binary at its link-time addresses. */
static void put_mapping(const struct image *image, FILE *out)
{
	const struct extent *code = image->segments.at;
	u64 skipped = code->address % LLVM_PAGE_SIZE;

	fprintf(out, "PERF_RECORD_MMAP2 1/1: [0x%llx(0x%llx) @ 0x%llx 00:00 0 0]: r-xp /",
		code->address - skipped, code->size + skipped, code->offset - skipped);
	put_field(basename(image->path), "", out);
	fputc('\n', out);
}

static int llvm_script__write(const struct exporter *exporter, FILE *out)
{
	bool has_ranges = false;
	struct place first;

	profile__for_each_edge(edge, &exporter->profile) {
		if (!edge.taken || !exporter__range(exporter, &edge, &first))
			continue;
		if (!has_ranges)
			put_mapping(exporter->subject->image, out);
		has_ranges = true;
		put_sample(exporter, &edge, first, out);
	}
	return llvm__sum_up(exporter, has_ranges, exporter->profile.chains.tree.overflowed);
}

const struct export_format llvm_script_format = {
	.write = llvm_script__write,
	.next = "llvm-profgen --perfscript=%s --binary=%s --output=%s",
	.suffix = ".prof",
};
