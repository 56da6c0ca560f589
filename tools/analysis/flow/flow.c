// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/flow/flow.h"

/* So that each entry costs a bounded time */
#define MAX_BLOCKS_IN_RANGE 1024

/* Without code to check it by, a longer range is more likely a gap in the stack. */
#define MAX_UNCHECKED_RANGE 4096

/* What it takes for an entry without a type to count as a conditional jump */
#define MIN_PASSES	 2
#define MAX_UNTYPED_JUMP (64 << 10)

/* On powerpc, a call from the same binary skips the two instructions that set up the TOC. */
#define POWERPC_LOCAL_ENTRY 8

/* Marks without repeats. An item's index is its mark's, until the marks are sorted. */
struct mark_set {
	struct tally index;
	struct marks marks;
};

static u32 mark_set__add(struct mark_set *set, struct place place)
{
	u32 index = tally__index(&set->index, place, place, 0);

	if (index >= set->marks.nr)
		array__push(&set->marks, (struct mark){ place });
	return index;
}

static void mark_set__exit(struct mark_set *set)
{
	tally__exit(&set->index);
	free(set->marks.at);
}

/* Where an interrupt struck, nobody knows which way the code would have gone. */
static bool ends_range(const struct edge *edge, bool has_code)
{
	if (edge->lead == NO_LEAD || branch_type__is_exception(edge->type))
		return false;
	if (has_code)
		return edge->type != PERF_BR_UNKNOWN;
	return edge->lead <= MAX_UNCHECKED_RANGE && edge->from.offset;
}

/* For now, the step's @first and @target are indexes of landings. */
static struct step mark_edge(const struct edge *edge, struct mark_set *landings,
			     struct mark_set *sources)
{
	struct step step = { edge->from, 0, NO_INDEX, NO_INDEX, NO_INDEX, .type = edge->type };
	bool has_code = place__code(edge->from);
	struct mark *mark;
	u32 source;

	if (!edge->taken)
		return step;
	step.count = edge->weight.hits;
	step.target = mark_set__add(landings, edge->to);
	if (!has_code && !branch_type__is_exception(edge->type)) {
		source = mark_set__add(sources, edge->from);
		mark = &sources->marks.at[source];
		mark->type = mark->type ?: edge->type;
	}
	if (ends_range(edge, has_code)) {
		step.first =
			mark_set__add(landings, (struct place){ edge->from.binary,
								edge->from.offset - edge->lead });
		mark = &landings->marks.at[step.first];
		mark->reach = max(mark->reach, edge->from.offset);
	}
	return step;
}

static void make_blocks_and_steps(struct flow *flow)
{
	const struct profile *profile = flow->profile;
	struct mark_set landings = {}, sources = {};
	u32 *block_of, block = 0;
	size_t i;

	flow->steps.nr = profile->edges.items.nr;
	flow->steps.at = xcalloc(flow->steps.nr, sizeof(struct step));
	for (i = 0; i < flow->steps.nr; i++) {
		struct edge edge = profile__edge(profile, i);

		flow->steps.at[i] = mark_edge(&edge, &landings, &sources);
	}
	flow->blocks = blocks__cut(&landings.marks, &sources.marks, &flow->functions);

	block_of = xcalloc(landings.marks.nr, sizeof(*block_of));
	array__for_each(mark, &landings.marks) {
		while (place__compare(flow->blocks.at[block].start, mark->place))
			block++;
		block_of[mark_set__add(&landings, mark->place)] = block;
	}
	array__for_each(step, &flow->steps) {
		if (step->first != NO_INDEX)
			step->first = block_of[step->first];
		if (step->target != NO_INDEX)
			step->target = block_of[step->target];
	}
	free(block_of);
	mark_set__exit(&landings);
	mark_set__exit(&sources);
}

/* The block that ends in the step's branch, if control can fall that far */
static u32 find_last(const struct flow *flow, const struct step *step)
{
	u32 i = step->first, left = MAX_BLOCKS_IN_RANGE;

	for (; i != NO_INDEX && left--; i = flow->blocks.at[i].next) {
		const struct block *block = &flow->blocks.at[i];

		if (step->from.offset - block->start.offset < block->size)
			return block->has_branch &&
					       block__branch(block).offset == step->from.offset ?
				       i :
				       NO_INDEX;
	}
	return NO_INDEX;
}

static void count_range(struct flow *flow, struct step *step)
{
	step->last = find_last(flow, step);
	if (step->last == NO_INDEX) {
		step->first = NO_INDEX;
		return;
	}
	step__for_each_block(i, step, flow) {
		flow->blocks.at[i].runs += step->count;
		step->instructions += flow->blocks.at[i].instructions;
	}
	flow->blocks.at[step->last].taken += step->count;
	flow->ranges += step->count;
}

struct function *flow__source_function(struct flow *flow, const struct step *step)
{
	if (step->last != NO_INDEX)
		return flow->blocks.at[step->last].function;
	return functions__get(&flow->functions, step->from);
}

static bool is_entry_point(const struct block *block)
{
	const struct image *image = block->start.binary->image;
	u64 offset = block->start.offset - block->function->place.offset;

	return !offset || (offset == POWERPC_LOCAL_ENTRY && image && image->cpu &&
			   image->cpu->family == CPU_POWERPC);
}

/* A compiler moves a function's cold code into a part of its own, which is entered by a jump. */
static bool is_tail_call(struct flow *flow, const struct step *step)
{
	const struct block *target = &flow->blocks.at[step->target];
	const struct function *callee = target->function;

	if (step->from.binary != target->start.binary)
		return true;
	if (!callee->symbol || !is_entry_point(target) || function__holds(callee, step->from))
		return false;
	return callee->unnamed ? step->type != PERF_BR_COND :
				 !strstr(callee->symbol->raw_name, ".cold");
}

/* With neither a type nor code, a near branch that was also passed can only be conditional. */
static bool is_untyped_conditional(const struct flow *flow, const struct step *step)
{
	const struct block *block = step->last == NO_INDEX ? NULL : &flow->blocks.at[step->last];
	struct place to = flow->blocks.at[step->target].start;

	return block && block->runs - block->taken >= MIN_PASSES &&
	       to.binary == step->from.binary &&
	       to.offset - step->from.offset + MAX_UNTYPED_JUMP <= 2 * MAX_UNTYPED_JUMP;
}

static enum step_kind kind_of(struct flow *flow, const struct step *step)
{
	switch (step->type) {
	case PERF_BR_CALL:
	case PERF_BR_IND_CALL:
	case PERF_BR_COND_CALL:
		return STEP_CALL;
	case PERF_BR_RET:
	case PERF_BR_COND_RET:
		return STEP_RETURN;
	case PERF_BR_COND:
	case PERF_BR_UNCOND:
	case PERF_BR_IND:
		return is_tail_call(flow, step) ? STEP_TAIL_CALL : STEP_JUMP;
	case PERF_BR_UNKNOWN:
		return is_untyped_conditional(flow, step) ? STEP_JUMP : STEP_OTHER;
	default:
		return STEP_OTHER;
	}
}

static u32 add_arc(struct flow *flow, struct block *from, u32 to, enum arc_kind kind, u64 count)
{
	array__push(&flow->arcs, (struct arc){ to, from->arcs, count, kind });
	from->arcs = flow->arcs.nr - 1;
	return from->arcs;
}

/* Most blocks have one target. @others finds the arcs of those that have more. */
static void add_jump(struct flow *flow, const struct step *step, struct tally *others)
{
	struct block *from = &flow->blocks.at[step->last];
	struct arc *arc = flow__arc(flow, from->arcs);
	struct tally_item *item;

	if (!arc) {
		add_arc(flow, from, step->target, ARC_JUMP, step->count);
		return;
	}
	if (arc->next == NO_INDEX) {
		if (arc->to == step->target) {
			arc->count += step->count;
			return;
		}
		tally__get(others, from->start, flow->blocks.at[arc->to].start, 0)->note =
			from->arcs + 1;
	}
	item = tally__get(others, from->start, flow->blocks.at[step->target].start, 0);
	if (!item->note)
		item->note = add_arc(flow, from, step->target, ARC_JUMP, 0) + 1;
	flow->arcs.at[item->note - 1].count += step->count;
}

static void follow_step(struct flow *flow, struct step *step, struct tally *other_arcs)
{
	struct block *target = &flow->blocks.at[step->target];

	step->kind = kind_of(flow, step);
	if (step->kind == STEP_CALL || step->kind == STEP_TAIL_CALL)
		target->calls += step->count;
	else if (step->kind == STEP_RETURN || step->type == PERF_BR_SYSRET ||
		 step->type == PERF_BR_ERET)
		target->returned_to = true;
	else if (step->kind == STEP_JUMP && step->last != NO_INDEX)
		add_jump(flow, step, other_arcs);
	if (step->type != PERF_BR_UNKNOWN)
		return;
	if (step->kind == STEP_JUMP) {
		flow->blocks.at[step->last].conditional = true;
		return;
	}
	target->returned_to = true;
	target->untyped_target |= step->last != NO_INDEX;
}

/* Where a call comes back, if it was seen to. Without code, its length is unknown. */
static u32 find_return_site(const struct flow *flow, const struct block *call)
{
	const struct block *site, *end = flow->blocks.at + flow->blocks.nr;
	u64 slack = call->instructions ? 0 : BRT_INSN_MAX_LEN - 1;

	for (site = call + 1; site < end && site->start.binary == call->start.binary &&
			      site->start.offset <= block__end(call).offset + slack;
	     site++)
		if (site->returned_to && site->start.offset >= block__end(call).offset)
			return site - flow->blocks.at;
	return NO_INDEX;
}

static void finish_block(struct flow *flow, struct block *block)
{
	bool calls = branch_type__is_call(block->type) || block->type == PERF_BR_SYSCALL;
	u32 site = calls && block->taken ? find_return_site(flow, block) : NO_INDEX;

	if (block->runs > block->taken)
		add_arc(flow, block, block->next, ARC_FALL, block->runs - block->taken);
	if (site != NO_INDEX) {
		add_arc(flow, block, site, ARC_OVER_CALL, block->taken);
		flow->blocks.at[site].untyped_target = false;
	}
	block->function->instructions += block->runs * block->instructions;
	flow->instructions += block->runs * block->instructions;
}

static int compare_ticks(const void *left, const void *right)
{
	return place__compare(((const struct tick *)left)->place,
			      ((const struct tick *)right)->place);
}

static void add_ticks(struct flow *flow)
{
	const struct profile *profile = flow->profile;

	array__for_each(item, &profile->ips.items)
		if (&profile->events.at[tally_item__kind(item)] == flow->event)
			array__push(&flow->ticks,
				    (struct tick){ tally_item__from(item, &profile->binaries),
						   item->weight });
	array__sort(&flow->ticks, compare_ticks);
	array__for_each(tick, &flow->ticks) {
		u32 block = blocks__find(&flow->blocks, tick->place);

		weight__add(&functions__get(&flow->functions, tick->place)->samples, tick->samples);
		if (block != NO_INDEX)
			weight__add(&flow->blocks.at[block].samples, tick->samples);
	}
}

void flow__init(struct flow *flow, const struct profile *profile, const struct profile_event *event)
{
	struct tally other_arcs = {};

	*flow = (struct flow){ .profile = profile, .event = event };
	make_blocks_and_steps(flow);
	array__for_each(step, &flow->steps)
		count_range(flow, step);
	array__for_each(step, &flow->steps)
		if (step->count)
			follow_step(flow, step, &other_arcs);
	tally__exit(&other_arcs);
	array__for_each(block, &flow->blocks)
		finish_block(flow, block);
	add_ticks(flow);
}

void flow__exit(struct flow *flow)
{
	functions__exit(&flow->functions);
	free(flow->blocks.at);
	free(flow->arcs.at);
	free(flow->steps.at);
	free(flow->ticks.at);
}
