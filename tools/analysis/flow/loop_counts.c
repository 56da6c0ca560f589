// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/flow/loop_counts.h"

/* In bytes. More code than this before a loop's test is its body. */
#define MAX_TEST_SIZE 32

/* A block's arcs that stay in a loop. @to is where one of them goes. */
struct staying {
	u32 nr;
	u32 to;
	u64 count;
};

static struct staying staying_arcs(const struct loops *loops, u32 loop, const struct block *block)
{
	struct staying staying = {};

	block__for_each_arc(arc, block, loops->flow) {
		if (loops__nest(loops, loop, loops->innermost[arc->to])) {
			staying.nr++;
			staying.to = arc->to;
			staying.count += arc->count;
		}
	}
	return staying;
}

static bool can_leave(const struct block *block, struct staying staying)
{
	return block->conditional && !branch_type__is_call(block->type) && staying.nr == 1;
}

/*
 * A loop that tests before its body, as without optimisation, passes its head
 * once more than it iterates. A loop that tests after its body can have the
 * same shape, but then has no more than a few moves between the test and the head.
 */
static void find_test(struct loops *loops, u32 index, u64 calls)
{
	const struct block *blocks = loops->flow->blocks.at, *block;
	struct loop *loop = &loops->all.at[index];
	u64 body_bytes = loop->bytes, test_size = 0;
	struct staying staying = { .to = loop->head };

	do {
		block = &blocks[staying.to];
		staying = staying_arcs(loops, index, block);
		test_size += block->size;
		body_bytes -= block->runs * block->size;
		calls -= branch_type__is_call(block->type) ? block->taken : 0;
	} while (!block->conditional && staying.nr == 1 && staying.to != loop->head);

	if (!can_leave(block, staying) || test_size > MAX_TEST_SIZE ||
	    (!calls && 2 * body_bytes < test_size * staying.count))
		return;
	loop->test = block - blocks;
	loop->iterations -= min(block->runs - staying.count, loop->iterations);
}

/* By rank, which prefers exits that were seen to those that are possible, and then by heat */
static bool closes_better(const struct block *a, u64 a_rank, const struct block *b, u64 b_rank)
{
	return (COMPARE(a_rank, b_rank) ?: COMPARE(a->runs, b->runs) ?: COMPARE(a, b)) > 0;
}

void loops__count(struct loops *loops, u32 index)
{
	const struct block *blocks = loops->flow->blocks.at;
	struct loop *loop = &loops->all.at[index];
	u64 calls = 0, best_rank = 0;
	bool tests_last = false;

	loop->closing = loop->head;
	loop->iterations = blocks[loop->head].runs;
	array__for_each(member, &loop->blocks) {
		const struct block *block = &blocks[*member];
		struct staying staying = staying_arcs(loops, index, block);
		bool leaves = can_leave(block, staying), to_head = staying.to == loop->head;
		u64 exits = block->runs - staying.count;
		u64 rank = 4 * exits + 2 * (u64)(leaves && to_head) + leaves;

		loop->exits += exits;
		loop->instructions += block->runs * block->instructions;
		loop->bytes += block->runs * block->size;
		weight__add(&loop->samples, block->samples);
		loop->countable &= !block->untyped_target;
		calls += branch_type__is_call(block->type) ? block->taken : 0;
		tests_last |= leaves && to_head;
		if (closes_better(block, rank, &blocks[loop->closing], best_rank)) {
			loop->closing = *member;
			best_rank = rank;
		}
	}
	if (!tests_last)
		find_test(loops, index, calls);
}
