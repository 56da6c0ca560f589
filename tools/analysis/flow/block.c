// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/flow/block.h"
#include "tools/session/range.h"

#define NOWHERE (~0ULL)

/* The marks from @at on */
struct cursor {
	const struct mark *at;
	const struct mark *end;
};

/* The offset of the first mark at or after @place in its binary, or NOWHERE */
static u64 cursor__seek(struct cursor *cursor, struct place place)
{
	while (cursor->at != cursor->end && place__compare(cursor->at->place, place) < 0)
		cursor->at++;
	if (cursor->at == cursor->end || cursor->at->place.binary != place.binary)
		return NOWHERE;
	return cursor->at->place.offset;
}

static struct cursor cursor_of(const struct marks *marks)
{
	return (struct cursor){ marks->at, marks->nr ? marks->at + marks->nr : marks->at };
}

static u32 max_size(const struct block *block)
{
	const struct function *function = block->function;
	u64 left = function__size(function) - (block->start.offset - function->place.offset);

	return function->symbol ? min(left, (u64)RANGE_MAX_DECODED) : RANGE_MAX_DECODED;
}

static void measure_in_code(struct block *block, const struct extent *code, struct cursor *landings)
{
	const struct image *image = block->start.binary->image;
	struct place at = block->start;
	u32 limit = max_size(block);
	struct brt_insn insn;
	u64 ip;

	do {
		ip = extent__address(code, at.offset);
		if (at.offset % image->cpu->alignment || !extent__left(code, at.offset) ||
		    image__classify(image, code, at.offset, ip, &insn)) {
			block->size = max(block->size, 1U);
			return;
		}
		block->last = block->size;
		block->size += insn.len;
		block->instructions++;
		at.offset += insn.len;
	} while (!insn.branch && block->size < limit && cursor__seek(landings, at) != at.offset);

	block->has_branch = insn.branch;
	block->type = insn.type;
	block->conditional = insn.conditional;
	block->passable = range__can_pass(&insn, ip);
}

/* Without code, only the branches that were seen taken are known. */
static void measure_by_marks(struct block *block, struct cursor *landings, struct cursor *sources)
{
	struct place start = block->start;
	u64 landing = cursor__seek(landings, (struct place){ start.binary, start.offset + 1 });
	u64 source = cursor__seek(sources, start);

	block->size = max(min(landing - start.offset, (u64)max_size(block)), 1ULL);
	block->passable = true;
	if (source == NOWHERE || source - start.offset >= block->size)
		return;

	block->last = source - start.offset;
	block->size = block->last + 1;
	block->has_branch = true;
	block->type = sources->at->type;
	block->conditional = block->type == PERF_BR_COND || block->type == PERF_BR_COND_CALL ||
			     block->type == PERF_BR_COND_RET;
	block->passable = block->conditional || block->type == PERF_BR_SYSCALL ||
			  block->type == PERF_BR_UNKNOWN;
}

/* Add blocks from the first of @landings on, up to another landing or past @reach. */
static void cut_from(struct blocks *blocks, struct functions *functions, struct cursor landings,
		     struct cursor sources, u64 reach)
{
	struct place at = landings.at->place;
	const struct extent *code = place__code(at);
	struct block block;

	do {
		block = (struct block){ .start = at,
					.function = functions__get(functions, at),
					.next = NO_INDEX,
					.arcs = NO_INDEX };
		if (code)
			measure_in_code(&block, code, &landings);
		else
			measure_by_marks(&block, &landings, &sources);
		array__push(blocks, block);
		at = block__end(&block);
	} while (block.passable && at.offset > block.start.offset && at.offset <= reach &&
		 cursor__seek(&landings, at) != at.offset);
}

static int compare_marks(const void *left, const void *right)
{
	return place__compare(((const struct mark *)left)->place,
			      ((const struct mark *)right)->place);
}

static int compare_blocks(const void *left, const void *right)
{
	return place__compare(((const struct block *)left)->start,
			      ((const struct block *)right)->start);
}

/* After a jump into an instruction, two runs of blocks are out of order, and may meet again. */
static void put_in_order(struct blocks *blocks)
{
	size_t i, nr = 1;

	while (nr < blocks->nr && compare_blocks(&blocks->at[nr - 1], &blocks->at[nr]) < 0)
		nr++;
	if (nr >= blocks->nr)
		return;
	array__sort(blocks, compare_blocks);
	for (i = nr = 1; i < blocks->nr; i++)
		if (compare_blocks(&blocks->at[nr - 1], &blocks->at[i]))
			blocks->at[nr++] = blocks->at[i];
	blocks->nr = nr;
}

static void link_blocks(struct blocks *blocks)
{
	size_t i, next;

	for (i = 0; i < blocks->nr; i++) {
		struct place end = block__end(&blocks->at[i]);

		next = i + 1;
		while (next < blocks->nr && place__compare(blocks->at[next].start, end) < 0)
			next++;
		if (blocks->at[i].passable && next < blocks->nr &&
		    !place__compare(blocks->at[next].start, end))
			blocks->at[i].next = next;
	}
}

struct blocks blocks__cut(struct marks *landings, struct marks *sources,
			  struct functions *functions)
{
	struct cursor landing, source;
	struct blocks blocks = {};
	struct place reach = {};

	array__sort(landings, compare_marks);
	array__sort(sources, compare_marks);
	source = cursor_of(sources);
	for (landing = cursor_of(landings); landing.at != landing.end; landing.at++) {
		if (!reach.binary || reach.binary != landing.at->place.binary ||
		    reach.offset < landing.at->reach)
			reach = (struct place){ landing.at->place.binary, landing.at->reach };
		cursor__seek(&source, landing.at->place);
		cut_from(&blocks, functions, landing, source, reach.offset);
	}
	put_in_order(&blocks);
	link_blocks(&blocks);
	return blocks;
}

u32 blocks__before(const struct blocks *blocks, struct place place)
{
	size_t nr = array__partition(block, blocks, place__compare(block->start, place) <= 0);

	return nr && blocks->at[nr - 1].start.binary == place.binary ? nr - 1 : NO_INDEX;
}

u32 blocks__find(const struct blocks *blocks, struct place place)
{
	u32 i = blocks__before(blocks, place);

	if (i == NO_INDEX || place.offset - blocks->at[i].start.offset >= blocks->at[i].size)
		return NO_INDEX;
	return i;
}

struct blocks blocks__of(const struct blocks *blocks, const struct function *function)
{
	struct place start = function->place;
	struct place end = { start.binary, start.offset + function__size(function) };
	size_t first = array__partition(block, blocks, place__compare(block->start, start) < 0);
	size_t after = array__partition(block, blocks, place__compare(block->start, end) < 0);

	if (after <= first)
		return (struct blocks){};
	return (struct blocks){ .at = &blocks->at[first], .nr = after - first };
}
