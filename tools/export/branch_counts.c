// SPDX-License-Identifier: GPL-2.0
#include "tools/export/branch_counts.h"
#include "tools/session/range.h"

/* Interrupts, and AMD's fused pairs, have sources that are no branches. */
#define MAX_MISFIT_PERCENT 33

void branch_counts__init(struct branch_counts *branches, enum count_style style,
			 const struct build *only)
{
	*branches = (struct branch_counts){ .style = style, .only = only };
	call_tree__init(&branches->contexts, true);
}

void branch_counts__exit(struct branch_counts *branches)
{
	counter__exit(&branches->counter);
	call_tree__exit(&branches->contexts);
}

static inline struct counter_key key_of(struct branch_count count)
{
	return (struct counter_key){ { (u64)count.build << 32 | count.context, count.from, count.to,
				       count.last } };
}

static struct count *add_new(struct branch_counts *branches, struct branch_count count)
{
	if (count.context != CALL_TREE_ROOT && branches->counter.counts.nr >= CALL_TREE_MAX_NODES) {
		branches->contexts.overflowed = true;
		count.context = CALL_TREE_ROOT;
	}
	return counter__get(&branches->counter, key_of(count));
}

static __always_inline void add(struct branch_counts *branches, struct branch_count count,
				bool mispredicted)
{
	struct count *found =
		counter__find(&branches->counter, key_of(count)) ?: add_new(branches, count);

	found->hits++;
	found->extra += mispredicted;
}

static inline bool is_counted(const struct branch_counts *branches, const struct build *build)
{
	return !branches->only || build == branches->only;
}

/* A compiler can use only the callers that are in the same build, with no other between. */
static u32 find_context(struct branch_counts *branches, struct walk *walk,
			const struct build *build)
{
	struct caller *callers = walk->callers.at;
	size_t nr = walk->callers.nr, first = nr;
	u32 context = CALL_TREE_ROOT;

	while (first && callers[first - 1].call.build == build && !context)
		context = callers[--first].context;
	for (first += !!context; first < nr; first++) {
		context = call_tree__child(&branches->contexts, context, build->index,
					   callers[first].call.offset);
		callers[first].context = context;
	}
	return context;
}

/* @last is the source of the next step. */
static inline struct branch_count count_at_target(const struct step *step, struct site last)
{
	const struct build *build = step->to.build;

	return (struct branch_count){
		.build = build->index,
		.from = step->from.build == build ? step->from.offset : OFFSET_OUTSIDE,
		.to = step->to.offset,
		.last = last.build == build ? last.offset : OFFSET_NONE,
	};
}

static void add_for_bolt(struct branch_counts *branches, const struct walk *walk)
{
	struct site last_in_user = {}, last_in_kernel = {};

	array__for_each(step, &walk->steps) {
		struct site *last = step->to_kernel ? &last_in_kernel : &last_in_user;

		if (unlikely(step->from_kernel != step->to_kernel)) {
			last_in_kernel.build = NULL;
			continue;
		}
		if (is_counted(branches, step->to.build))
			add(branches, count_at_target(step, *last), step->mispredicted);
		if (step->from.build != step->to.build && is_counted(branches, step->from.build))
			add(branches,
			    (struct branch_count){ step->from.build->index, CALL_TREE_ROOT,
						   step->from.offset, OFFSET_OUTSIDE, OFFSET_NONE },
			    step->mispredicted);
		*last = step->from;
	}
}

static void add_flat(struct branch_counts *branches, const struct walk *walk)
{
	struct site last = {};

	array__for_each(step, &walk->steps) {
		if (is_counted(branches, step->to.build))
			add(branches, count_at_target(step, last), false);
		last = step->from;
	}
}

/* After a call or a return, the range is in another context than the branch. */
static void add_by_context(struct branch_counts *branches, struct walk *walk)
{
	struct site last = {};

	array__for_each(step, &walk->steps) {
		struct branch_count range = count_at_target(step, last), branch = range;
		const struct build *build = step->to.build;

		last = step->from;
		if (!is_counted(branches, build)) {
			walk__undo(walk, step);
			continue;
		}
		range.context = find_context(branches, walk, build);
		branch.context = range.context;
		if (walk__undo(walk, step) || step->from.build != build)
			branch.context = step->from.build == build ?
						 find_context(branches, walk, build) :
						 CALL_TREE_ROOT;
		if (branch.context != range.context) {
			range.from = branch.last = OFFSET_NONE;
			add(branches, range, false);
		}
		add(branches, branch, false);
	}
}

void branch_counts__add(struct branch_counts *branches, struct walk *walk, struct session *session)
{
	if (branches->style == COUNT_FOR_BOLT) {
		add_for_bolt(branches, walk);
	} else if (!session->sample.chain) {
		add_flat(branches, walk);
	} else {
		walk__go_to_end(walk, session);
		add_by_context(branches, walk);
	}
}

bool branch_count__has_range_in(const struct branch_count *count, const struct build *build)
{
	struct place first = { build->binary, count->to }, last = { build->binary, count->last };
	const struct image *image = build->binary->image;

	return count->build == build->index && image__segment_at_offset(image, count->to) &&
	       image__segment_at_offset(image, count->last) &&
	       range_verdict__is_possible(range__judge(first, last));
}

bool branch_counts__fits(const struct branch_counts *branches, struct build *build)
{
	u64 nr_sources = 0, nr_misfits = 0;

	array__for_each(count, &branches->counter.counts) {
		struct branch_count branch = branch_count__of(count);
		struct brt_insn insn;

		if (!branch_count__has_branch_in(&branch, build) || branch.from == OFFSET_OUTSIDE)
			continue;
		nr_sources += count->hits;
		if (!place__classify((struct place){ build->binary, branch.from }, &insn) ||
		    !insn.branch)
			nr_misfits += count->hits;
	}
	return !build->binary->image->cpu || nr_misfits * 100 <= nr_sources * MAX_MISFIT_PERCENT;
}
