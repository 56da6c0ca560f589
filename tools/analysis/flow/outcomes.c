// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU predicts a branch from its own last outcomes and from the path that led
 * to it. The predictors here learn in the same way, each from one length of
 * history, and are judged only on outcomes that they have not yet seen.
 */
#include "tools/analysis/flow/outcomes.h"

static const u8 own_lengths[] = { 2, 4, 8, 16, 32 }; /* outcomes */
static const u8 path_lengths[] = { 3, 12 }; /* entries */

#define OWN_EIGHT     2 /* its index */
#define NR_OWN	      ARRAY_SIZE(own_lengths)
#define NR_PREDICTORS (NR_OWN + ARRAY_SIZE(path_lengths))

#define PATH_SHIFT   5 /* each entry's bits move up so far with every later one */
#define COUNTER_BITS 21
#define COUNTER_MAX  7

/* A predictor counts if it could try so many outcomes, and this part of them all. */
#define MIN_TRIALS	  100
#define MIN_TRIAL_PORTION 4

/* A branch that comes only a few times in so many entries has no pattern that a CPU could see. */
#define DEEP_STACK 256

/* Of a branch with more outcomes, in a recording with more stacks, only a part is predicted. */
#define ENOUGH_TRIALS 4000
#define ENOUGH_STACKS 200

/* @history has the latest outcome in its lowest bit, and @nr_in_stack of them. */
struct watch {
	struct ratio taken;
	u64 history;
	u32 nr_in_stack;
	u32 stride;
	bool predicting;
	bool mostly_taken;
	u32 nr_offered;
	u32 trials[NR_PREDICTORS];
	u32 misses[NR_PREDICTORS];
};

/* All that most steps are needed for, in few enough bytes to stay in the cache */
struct digest {
	u8 hash;
	bool has_range;
	bool watched; /* its range has a watched branch */
};

/* @watch_of has 1 more than each block's index in @watches. @counters is NULL unless predicting. */
struct walk {
	const struct flow *flow;
	struct watch *watches;
	u32 *watch_of;
	struct digest *digests;
	s8 *counters;
	const struct kept_stack *stack;
	u64 path;
	u32 path_length;
};

static void predict_from(struct walk *walk, struct watch *watch, size_t predictor, u64 context,
			 bool taken)
{
	u64 seed = ((watch - walk->watches) * NR_PREDICTORS + predictor) * 0xc2b2ae3d27d4eb4f;
	s8 *counter = &walk->counters[(context ^ seed) * 0x9e3779b97f4a7c15 >> (64 - COUNTER_BITS)];

	/* A counter of 0 says the usual way. */
	watch->trials[predictor]++;
	watch->misses[predictor] += (*counter + watch->mostly_taken > 0) != taken;
	*counter = (s8)min(max(*counter + 2 * taken - 1, -COUNTER_MAX), COUNTER_MAX);
}

static void predict(struct walk *walk, struct watch *watch, bool taken)
{
	size_t i;

	watch->nr_offered++;
	for (i = 0; i < NR_OWN && own_lengths[i] <= watch->nr_in_stack; i++)
		predict_from(walk, watch, i, watch->history & (BIT_ULL(own_lengths[i]) - 1), taken);
	for (i = 0; i < ARRAY_SIZE(path_lengths) && path_lengths[i] <= walk->path_length; i++)
		predict_from(walk, watch, NR_OWN + i,
			     walk->path & (BIT_ULL(path_lengths[i] * PATH_SHIFT) - 1), taken);
	watch->history = watch->history << 1 | taken;
	watch->nr_in_stack++;
}

static inline void note_outcome(struct walk *walk, struct watch *watch, bool taken)
{
	if (watch->taken.stack != walk->stack) {
		watch->nr_in_stack = 0;
		watch->predicting = walk->counters && watch->taken.nr_stacks % watch->stride == 0;
	}
	ratio__add(&watch->taken, walk->stack, taken, 1);
	if (watch->predicting)
		predict(walk, watch, taken);
}

static struct digest *digest_steps(const struct flow *flow, const u32 *watch_of)
{
	struct digest *digests = xcalloc(flow->steps.nr, sizeof(*digests));

	array__for_each(step, &flow->steps) {
		struct digest *digest = &digests[step - flow->steps.at];
		u64 edge = step->from.offset + ((u64)step->target << 32);

		digest->hash = edge * 0x9e3779b97f4a7c15 >> 56;
		digest->has_range = step->first != NO_INDEX;
		step__for_each_block(block, step, flow)
			digest->watched |= watch_of[block] != 0;
	}
	return digests;
}

static inline void note_range(struct walk *walk, const struct step *step)
{
	step__for_each_block(block, step, walk->flow)
		if (walk->watch_of[block])
			note_outcome(walk, &walk->watches[walk->watch_of[block] - 1],
				     block == step->last);
}

static void walk_stack(struct walk *walk, const struct kept_stack *stack)
{
	const u32 *steps = &walk->flow->profile->kept.entries.at[stack->first];
	u32 i;

	walk->stack = kept_stack__cluster(stack);
	for (i = 0; i < stack->nr; i++) {
		struct digest digest = walk->digests[steps[i]];

		if (digest.watched)
			note_range(walk, &walk->flow->steps.at[steps[i]]);
		walk->path = walk->path << PATH_SHIFT ^ digest.hash;
		walk->path_length = digest.has_range ? walk->path_length + 1 : 1;
	}
}

static bool has_trials(const struct watch *watch, size_t predictor)
{
	return watch->trials[predictor] >= MIN_TRIALS &&
	       watch->trials[predictor] >= watch->nr_offered / MIN_TRIAL_PORTION;
}

/* Where only short histories could be tried and do not help, a pattern may still be there. */
static double least_misses(const struct watch *watch, double taken, bool deep)
{
	double rarer = fmin(taken, 1 - taken), least = rarer;
	bool searched = has_trials(watch, deep ? NR_PREDICTORS - 1 : OWN_EIGHT);
	size_t i;

	for (i = 0; i < NR_PREDICTORS; i++)
		if (has_trials(watch, i))
			least = fmin(least, share_of(watch->misses[i], watch->trials[i]));
	return searched || least <= rarer / 3 || least < 0.01 ? least : NAN;
}

static void add_timings(const struct walk *walk, struct outcomes *outcomes)
{
	const struct flow *flow = walk->flow;
	size_t i;

	for (i = 0; i < flow->profile->timings.nr; i++) {
		const struct timing *timing = &flow->profile->timings.at[i];
		u32 block = flow->steps.at[i].last;
		struct timing *sum;

		if (block == NO_INDEX || !walk->watch_of[block])
			continue;
		sum = &outcomes[walk->watch_of[block] - 1].timing;
		sum->flagged += timing->flagged;
		sum->mispredicted += timing->mispredicted;
		sum->timed += timing->timed;
		sum->cycles += timing->cycles;
	}
}

void flow__measure_outcomes(const struct flow *flow, struct outcomes *outcomes, size_t nr,
			    bool predict)
{
	const struct kept_stacks *kept = &flow->profile->kept;
	struct walk walk = { .flow = flow,
			     .watches = xcalloc(nr, sizeof(struct watch)),
			     .watch_of = xcalloc(flow->blocks.nr, sizeof(u32)),
			     .counters = predict ? xcalloc(BIT(COUNTER_BITS), 1) : NULL };
	bool deep = profile__depth(flow->profile) >= 0.9 * DEEP_STACK;
	size_t i;

	for (i = 0; i < nr; i++) {
		const struct block *block = &flow->blocks.at[outcomes[i].block];
		u64 kept_runs = block->runs / (kept->drop_mask + 1ULL);

		walk.watch_of[outcomes[i].block] = i + 1;
		walk.watches[i].mostly_taken = block->taken > block->runs / 2;
		walk.watches[i].stride =
			min(kept_runs / ENOUGH_TRIALS, (u64)kept->stacks.nr / ENOUGH_STACKS) ?: 1;
	}
	walk.digests = digest_steps(flow, walk.watch_of);
	array__for_each(stack, &kept->stacks)
		walk_stack(&walk, stack);
	add_timings(&walk, outcomes);
	for (i = 0; i < nr; i++) {
		const struct block *block = &flow->blocks.at[outcomes[i].block];
		double taken = share_of(block->taken, block->runs);

		outcomes[i].taken = ratio__estimate(walk.watches[i].taken, taken);
		outcomes[i].misses = predict ? least_misses(&walk.watches[i], taken, deep) : NAN;
	}
	free(walk.watches);
	free(walk.watch_of);
	free(walk.digests);
	free(walk.counters);
}
