// SPDX-License-Identifier: GPL-2.0
/*
 * Stacks show a part of the graph, and often not the way in from the function's
 * start, so there are no dominators to go by. A loop is a strongly connected
 * component, and its inner loops are those that remain without the arcs to its head.
 */
#include "tools/analysis/flow/loop.h"
#include "tools/analysis/flow/loop_counts.h"

/* A component that is entered at so many blocks, and mostly not at one of them, is a tangle. */
#define MIN_TANGLE_ENTRANCES 4

#define FINISHED (~0U)

DEFINE_ARRAY(indexes, u32);

/**
 * struct node - what the search knows of a block
 * @number: in the order of discovery from 1, or FINISHED
 * @low: the lowest number that it is known to lead back to
 * @arc: the next to follow
 * @cut: it heads a loop or is where a tangle was taken apart, so arcs to it no longer count
 * @rooted: it is reached from a block that was seen to be called
 * @entries: into its loop, from rooted blocks
 * @other_entries: from the others, which may be unseen parts of the same loop
 */
struct node {
	u32 number;
	u32 low;
	u32 arc;
	bool cut;
	bool rooted;
	u64 entries;
	u64 other_entries;
};

/* @path and @open are the two stacks of Tarjan's algorithm. */
struct search {
	struct loops *loops;
	const struct flow *flow;
	struct node *nodes;
	struct indexes path;
	struct indexes open;
	u32 counter;
};

static void find_rooted(struct search *search)
{
	const struct flow *flow = search->flow;
	struct indexes *work = &search->open;
	u32 i;

	for (i = 0; i < flow->blocks.nr; i++) {
		search->nodes[i].rooted = flow->blocks.at[i].calls;
		if (search->nodes[i].rooted)
			array__push(work, i);
	}
	while (work->nr) {
		i = work->at[--work->nr];
		block__for_each_arc(arc, &flow->blocks.at[i], flow) {
			if (!search->nodes[arc->to].rooted)
				array__push(work, arc->to);
			search->nodes[arc->to].rooted = true;
		}
	}
}

static void discover(struct search *search, u32 block)
{
	struct node *node = &search->nodes[block];

	node->number = node->low = ++search->counter;
	node->arc = search->flow->blocks.at[block].arcs;
	array__push(&search->path, block);
	array__push(&search->open, block);
}

static bool leads_to_itself(const struct search *search, u32 block)
{
	block__for_each_arc(arc, &search->flow->blocks.at[block], search->flow)
		if (arc->to == block)
			return !search->nodes[block].cut;
	return false;
}

static void close_component(struct search *search, u32 root, u32 parent)
{
	struct loops *loops = search->loops;
	struct loop loop = { .parent = parent, .test = NO_INDEX };
	bool is_loop =
		search->open.at[search->open.nr - 1] != root || leads_to_itself(search, root);
	u32 block;

	do {
		block = search->open.at[--search->open.nr];
		search->nodes[block].number = FINISHED;
		if (is_loop) {
			array__push(&loop.blocks, block);
			loops->innermost[block] = loops->all.nr;
		}
	} while (block != root);
	loop.depth = parent == NO_INDEX ? 1 : loops->all.at[parent].depth + 1;
	if (is_loop)
		array__push(&loops->all, loop);
}

/* Blocks outside @parent are FINISHED. */
static void search_from(struct search *search, u32 start, u32 parent)
{
	discover(search, start);
	while (search->path.nr) {
		u32 block = search->path.at[search->path.nr - 1];
		struct node *node = &search->nodes[block], *other;
		const struct arc *arc = flow__arc(search->flow, node->arc);

		if (arc) {
			node->arc = arc->next;
			other = &search->nodes[arc->to];
			if (!other->cut && !other->number)
				discover(search, arc->to);
			else if (!other->cut)
				node->low = min(node->low, other->number);
			continue;
		}
		if (--search->path.nr) {
			other = &search->nodes[search->path.at[search->path.nr - 1]];
			other->low = min(other->low, node->low);
		}
		if (node->low == node->number)
			close_component(search, block, parent);
	}
}

/* Follow the code from the function's start, and return the first block of the loop on the way. */
static u32 find_head_in_code(const struct search *search, u32 loop, const struct function *function)
{
	const struct extent *code = place__code(function->place);
	u64 size = code ? function__size(function) : 0;
	u8 *seen = xcalloc(size / 8 + 1, 1);
	struct indexes work = {};
	u32 head = NO_INDEX;

	array__push(&work, 0);
	while (work.nr && head == NO_INDEX) {
		u32 at = work.at[--work.nr], block;
		struct place place = { function->place.binary, function->place.offset + at };
		struct brt_insn insn;

		if (at >= size || (seen[at / 8] & BIT(at % 8)) || place__code(place) != code ||
		    !place__classify(place, &insn))
			continue;
		seen[at / 8] |= BIT(at % 8);
		block = blocks__find(&search->flow->blocks, place);
		if (block != NO_INDEX && search->loops->innermost[block] == loop)
			head = block;
		if (insn.direct && !branch_type__is_call(insn.type) &&
		    insn.target - function->symbol->start < size)
			array__push(&work, insn.target - function->symbol->start);
		if (!insn.branch || insn.conditional || branch_type__is_call(insn.type) ||
		    insn.type == PERF_BR_SYSCALL)
			array__push(&work, at + insn.len);
	}
	free(work.at);
	free(seen);
	return head;
}

static bool is_better_head(const struct search *search, u32 block, u32 head)
{
	const struct node *a = &search->nodes[block], *b = &search->nodes[head];

	return (COMPARE(a->entries, b->entries)			    ?:
			COMPARE(a->other_entries, b->other_entries) ?:
								      COMPARE(head, block)) > 0;
}

/* Take a tangle apart at its indirect jumps, which spares the loops in its handlers; or else at its entrances. */
static void cut_tangle(struct search *search, const struct loop *loop)
{
	const struct block *blocks = search->flow->blocks.at;
	bool dispatches = false;

	array__for_each(block, &loop->blocks)
		dispatches |= blocks[*block].type == PERF_BR_IND;
	array__for_each(block, &loop->blocks) {
		struct node *node = &search->nodes[*block];

		node->cut = dispatches ? blocks[*block].type == PERF_BR_IND : node->entries != 0;
	}
}

static void choose_head(struct search *search, u32 index)
{
	struct loop *loop = &search->loops->all.at[index];
	u64 entries = 0, nr_entrances = 0;
	u32 head = loop->blocks.at[0];

	array__for_each(block, &loop->blocks) {
		const struct node *node = &search->nodes[*block];

		entries += node->entries;
		nr_entrances += node->entries != 0;
		loop->entries += node->entries + node->other_entries;
		if (is_better_head(search, *block, head))
			head = *block;
	}
	loop->head =
		entries ? NO_INDEX :
			  find_head_in_code(search, index, search->flow->blocks.at[head].function);
	if (loop->head == NO_INDEX)
		loop->head = head;

	loop->countable = nr_entrances < MIN_TANGLE_ENTRANCES ||
			  search->nodes[head].entries > entries / 10 * 9;
	if (loop->countable)
		search->nodes[loop->head].cut = true;
	else
		cut_tangle(search, loop);
}

/* In a loop, every block is reached from the head. */
static void count_entries(struct search *search, u32 block, u32 parent)
{
	const u32 *innermost = search->loops->innermost;

	search->nodes[block].entries += search->flow->blocks.at[block].calls;
	block__for_each_arc(arc, &search->flow->blocks.at[block], search->flow) {
		struct node *to = &search->nodes[arc->to];

		if (innermost[arc->to] == innermost[block])
			continue;
		if (parent != NO_INDEX || search->nodes[block].rooted)
			to->entries += arc->count;
		else
			to->other_entries += arc->count;
	}
}

/* Add the loops that lie directly in @parent, whose blocks these are. */
static void find_loops(struct search *search, const u32 *blocks, size_t nr, u32 parent)
{
	u32 index = search->loops->all.nr;
	size_t i;

	search->counter = 0;
	for (i = 0; i < nr; i++) {
		struct node *node = &search->nodes[blocks[i]];

		*node = (struct node){ .cut = node->cut, .rooted = node->rooted };
	}
	for (i = 0; i < nr; i++)
		if (!search->nodes[blocks[i]].number)
			search_from(search, blocks[i], parent);
	if (index == search->loops->all.nr)
		return;
	for (i = 0; i < nr; i++)
		count_entries(search, blocks[i], parent);
	for (; index < search->loops->all.nr; index++)
		choose_head(search, index);
}

/* The head of a loop that is mostly a tangle is just one more of the tangle's blocks. */
static void spread_tangles(struct loops *loops)
{
	size_t i;

	for (i = loops->all.nr; i--;) {
		const struct loop *loop = &loops->all.at[i];

		if (!loop->countable && loop->parent != NO_INDEX &&
		    loop->bytes > loops->all.at[loop->parent].bytes / 2)
			loops->all.at[loop->parent].countable = false;
	}
}

void loops__init(struct loops *loops, const struct flow *flow)
{
	size_t i, nr = flow->blocks.nr;
	struct search search = { loops, flow, xcalloc(nr, sizeof(struct node)) };
	u32 *everything = xcalloc(nr, sizeof(*everything));

	*loops = (struct loops){ .flow = flow, .innermost = xcalloc(nr, sizeof(u32)) };
	for (i = 0; i < nr; i++) {
		everything[i] = i;
		loops->innermost[i] = NO_INDEX;
	}
	find_rooted(&search);
	find_loops(&search, everything, nr, NO_INDEX);
	for (i = 0; i < loops->all.nr; i++)
		if (loops->all.at[i].depth < LOOP_MAX_DEPTH)
			find_loops(&search, loops->all.at[i].blocks.at, loops->all.at[i].blocks.nr,
				   i);
	for (i = 0; i < loops->all.nr; i++)
		loops__count(loops, i);
	spread_tangles(loops);

	free(everything);
	free(search.nodes);
	free(search.path.at);
	free(search.open.at);
}

void loops__exit(struct loops *loops)
{
	array__for_each(loop, &loops->all)
		free(loop->blocks.at);
	free(loops->all.at);
	free(loops->innermost);
}
