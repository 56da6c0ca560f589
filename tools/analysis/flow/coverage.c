// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "tools/analysis/flow/coverage.h"

#define MAX_PADDING 64

DEFINE_ARRAY(offsets, u64);

static int compare_offsets(const void *left, const void *right)
{
	return COMPARE(*(const u64 *)left, *(const u64 *)right);
}

/* Where the direct branches of the blocks that ran can go, in order */
static struct offsets direct_targets(const struct blocks *blocks, const struct extent *code)
{
	struct offsets targets = {};
	struct brt_insn insn;

	array__for_each(block, blocks)
		if (block->runs && block->has_branch &&
		    place__classify(block__branch(block), &insn) && insn.direct)
			array__push(&targets, extent__offset(code, insn.target));
	array__sort(&targets, compare_offsets);
	return targets;
}

/* Alignment and powerpc's tables for debuggers: short, with no way in and no way out */
static bool is_padding(const struct block *before, u64 end, const struct offsets *targets)
{
	struct place at = block__end(before);
	size_t i = array__partition(target, targets, *target < at.offset);
	struct brt_insn insn;

	if (before->passable || branch_type__is_call(before->type) || !place__code(at) ||
	    end - at.offset >= MAX_PADDING || (i < targets->nr && targets->at[i] < end))
		return false;
	for (; at.offset < end && place__classify(at, &insn); at.offset += insn.len)
		if (insn.type != PERF_BR_UNKNOWN)
			return false;
	return true;
}

/* The bytes from the end of @before, or from the function's start, up to @end that are code */
static u64 gap_size(const struct function *function, const struct block *before, u64 end,
		    const struct offsets *targets)
{
	u64 start = before ? block__end(before).offset : function->place.offset;

	return end <= start || (before && is_padding(before, end, targets)) ? 0 : end - start;
}

double flow__unseen_share(const struct flow *flow, const struct function *function)
{
	const struct extent *code = place__code(function->place);
	struct blocks blocks = blocks__of(&flow->blocks, function);
	const struct block *before = NULL;
	u64 seen = 0, unseen = 0;
	struct offsets targets;

	if (!code || !function->symbol || !function->instructions)
		return NAN;
	targets = direct_targets(&blocks, code);
	array__for_each(block, &blocks) {
		if (!block->runs)
			continue;
		unseen += gap_size(function, before, block->start.offset, &targets);
		seen += block->size;
		before = block;
	}
	unseen += gap_size(function, before, function->place.offset + function__size(function),
			   &targets);
	free(targets.at);
	return (double)unseen / (double)(seen + unseen);
}
