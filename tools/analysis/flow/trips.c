// SPDX-License-Identifier: GPL-2.0
/*
 * Iterations over exits is a fair mean only if stacks start anywhere alike, and
 * ticks favour slow code. So where stacks are deep enough, the visits that begin
 * in a stack are followed. The stack's end cuts off long ones more often than
 * short ones, which the Kaplan-Meier estimator makes up for.
 */
#include "tools/analysis/flow/trips.h"

/* With fewer, iterations over exits is off by 40% or more one time in twenty. */
#define MIN_EXITS 25

/* How far the entries and exits that were seen may differ, beyond chance, for that ratio to hold */
#define MAX_IMBALANCE 0.15

/* What may lie beyond the longest whole visit, if whole visits are to speak for all */
#define MAX_TAIL 0.01

/* A stack that holds so many iterations can tell the shorter visits of a longer loop apart. */
#define MIN_LONGEST_FOR_SPREAD 16

/* The visits of one length, in iterations */
struct length {
	u32 whole;
	u32 cut_off; /* entered, and known to go on after one iteration less */
	u32 partial; /* all that lack their entry or their exit */
};

struct history {
	ARRAY_OF(struct length) lengths;
	struct ratio whole; /* iterations over visits */
	struct ratio all; /* iterations over exits */
	struct ratio spread; /* iterations, to tell how many stacks they are spread over */
};

struct visit {
	u32 loop;
	u32 passes;
	bool entered;
};

/* @base is the number of visits that the callers have. */
struct frame {
	const struct step *call;
	size_t base;
};

/* @known says whether the way to the next block was seen. */
struct walk {
	const struct loops *loops;
	struct history *histories;
	const struct kept_stack *stack;
	ARRAY_OF(struct visit) visits;
	ARRAY_OF(struct frame) frames;
	size_t base;
	u32 previous;
	bool known;
};

static struct length *length_of(struct history *history, u32 iterations)
{
	while (history->lengths.nr <= iterations)
		array__push(&history->lengths, (struct length){});
	return &history->lengths.at[iterations];
}

static void end_visit(struct walk *walk, bool exited)
{
	const struct visit *visit = &walk->visits.at[--walk->visits.nr];
	const struct loop *loop = &walk->loops->all.at[visit->loop];
	struct history *history = &walk->histories[visit->loop];
	bool maybe_a_test = loop->test != NO_INDEX && (!exited || walk->previous == loop->test);
	u32 iterations = visit->passes - (visit->passes && maybe_a_test);

	ratio__add(&history->all, walk->stack, iterations, exited);
	ratio__add(&history->spread, walk->stack, 0, iterations);
	if (visit->entered && exited) {
		length_of(history, iterations)->whole++;
		ratio__add(&history->whole, walk->stack, iterations, 1);
		return;
	}
	length_of(history, iterations)->partial++;
	if (visit->entered)
		length_of(history, iterations)->cut_off++;
}

static void lose_track(struct walk *walk)
{
	while (walk->visits.nr)
		end_visit(walk, false);
	walk->frames.nr = walk->base = 0;
	walk->known = false;
}

static u32 current_loop(const struct walk *walk)
{
	return walk->visits.nr > walk->base ? walk->visits.at[walk->visits.nr - 1].loop : NO_INDEX;
}

static void change_loops(struct walk *walk, u32 loop)
{
	const struct loops *loops = walk->loops;
	u32 entered[LOOP_MAX_DEPTH], nr = 0;

	while (current_loop(walk) != NO_INDEX && !loops__nest(loops, current_loop(walk), loop))
		end_visit(walk, true);
	for (; loop != current_loop(walk); loop = loops->all.at[loop].parent)
		entered[nr++] = loop;
	while (nr--)
		array__push(&walk->visits, (struct visit){ entered[nr], 0, walk->known });
}

static inline void arrive(struct walk *walk, u32 block)
{
	u32 loop = walk->loops->innermost[block];

	if (loop != current_loop(walk))
		change_loops(walk, loop);
	if (walk->visits.nr > walk->base && walk->loops->all.at[loop].head == block)
		walk->visits.at[walk->visits.nr - 1].passes++;
	walk->previous = block;
	walk->known = true;
}

/* An exception or a longjmp() lands elsewhere than after the call. */
static void come_back(struct walk *walk, const struct step *step)
{
	struct place to = walk->loops->flow->blocks.at[step->target].start;
	const struct frame *frame = walk->frames.nr ? &walk->frames.at[--walk->frames.nr] : NULL;

	change_loops(walk, NO_INDEX);
	if (!frame || to.binary != frame->call->from.binary ||
	    to.offset - frame->call->from.offset > BRT_INSN_MAX_LEN) {
		lose_track(walk);
		return;
	}
	walk->base = frame->base;
	walk->known = frame->call->first != NO_INDEX;
}

static inline void take_step(struct walk *walk, const struct step *step)
{
	if (step->first == NO_INDEX)
		lose_track(walk);
	step__for_each_block(block, step, walk->loops->flow)
		arrive(walk, block);

	switch (step->kind) {
	case STEP_JUMP:
		break;
	case STEP_CALL:
		array__push(&walk->frames, (struct frame){ step, walk->base });
		walk->base = walk->visits.nr;
		walk->known = true;
		break;
	case STEP_TAIL_CALL:
		change_loops(walk, NO_INDEX);
		walk->known = true;
		break;
	case STEP_RETURN:
		come_back(walk, step);
		break;
	default:
		lose_track(walk);
	}
}

static void walk_stack(struct walk *walk, const struct kept_stack *stack)
{
	const struct flow *flow = walk->loops->flow;
	u32 i;

	walk->stack = kept_stack__cluster(stack);
	for (i = 0; i < stack->nr; i++)
		take_step(walk, flow__kept_step(flow, stack, i));
	arrive(walk, flow__kept_step(flow, stack, stack->nr - 1)->target);
	lose_track(walk);
}

/* Set the quantiles, and return the mean. @tail is the share of visits that outlast the others. */
static double kaplan_meier(const struct history *history, struct trips *trips, double *tail)
{
	const double slack = 1e-9;
	double survival = 1, mean = 0;
	u64 at_risk = 0;
	size_t i;

	array__for_each(length, &history->lengths)
		at_risk += length->whole + length->cut_off;
	for (i = 0; i < history->lengths.nr; i++) {
		const struct length *length = &history->lengths.at[i];

		at_risk -= length->cut_off;
		if (!length->whole)
			continue;
		mean += survival * share_of(length->whole, at_risk) * (double)i;
		survival *= 1 - share_of(length->whole, at_risk);
		at_risk -= length->whole;
		if (isnan(trips->p10) && survival <= 0.9 + slack)
			trips->p10 = (double)i;
		if (isnan(trips->median) && survival <= 0.5 + slack)
			trips->median = (double)i;
		if (isnan(trips->p90) && survival <= 0.1 + slack)
			trips->p90 = (double)i;
	}
	*tail = survival;
	return mean / (1 - survival);
}

/* Whether the whole visits hold a good part of the iterations, and the rest are no longer */
static bool whole_visits_are_typical(const struct history *history, struct trips *trips)
{
	u64 in_whole = 0, in_all = 0, in_longer = 0, nr_lengths = 0;
	size_t i;

	for (i = 0; i < history->lengths.nr; i++) {
		const struct length *length = &history->lengths.at[i];

		trips->whole_visits += length->whole;
		nr_lengths += length->whole != 0;
		in_whole += i * length->whole;
		in_all += i * (length->whole + length->partial);
		in_longer = length->whole ? 0 : in_longer + i * length->partial;
	}
	if (!trips->whole_visits || share_of(in_longer, in_all) > MAX_TAIL)
		return false;
	return 3 * in_whole >= in_all ||
	       (nr_lengths == 1 && trips->whole_visits >= MIN_SAMPLES && history->lengths.nr > 4);
}

/* Each part of a visit that a stack holds belongs to a visit that is at least as long. */
static double lower_bound(const struct history *history)
{
	u64 iterations = 0, nr = 0;
	size_t i;

	for (i = 0; i < history->lengths.nr; i++) {
		const struct length *length = &history->lengths.at[i];

		iterations += i * (length->whole + length->partial);
		nr += length->whole + length->partial;
	}
	return floor(share_of(iterations, nr));
}

/*
 * Stacks that start anywhere alike see as many entries as exits. If they do not,
 * ticks crowd at one end of the loop, and the ratio can be off many times over.
 */
static struct estimate iterations_over_exits(const struct loop *loop, const struct history *history)
{
	double entries = (double)loop->entries, exits = (double)loop->exits;
	struct estimate mean =
		ratio__estimate(history->all, share_of(loop->iterations, loop->exits));
	double excess = fmax(fabs(entries - exits) - 3 * sqrt(entries + exits), 0) / exits;

	if (loop->exits < MIN_EXITS || excess > MAX_IMBALANCE)
		return (struct estimate){ NAN, NAN, ratio__estimate(history->spread, NAN).samples };
	mean.error = hypot(mean.error, mean.value * excess);
	return mean;
}

static struct trips sum_up(const struct loop *loop, const struct history *history)
{
	struct trips trips = {
		.at_least = lower_bound(history), .p10 = NAN, .median = NAN, .p90 = NAN
	};
	double tail, mean = kaplan_meier(history, &trips, &tail);

	trips.longest = history->lengths.nr ? history->lengths.nr - 1 : 0;
	trips.counted = whole_visits_are_typical(history, &trips) && tail <= MAX_TAIL;
	if (trips.counted) {
		trips.mean = ratio__estimate(history->whole, mean);
		return trips;
	}
	trips.mean = iterations_over_exits(loop, history);
	if (trips.longest < MIN_LONGEST_FOR_SPREAD || trips.whole_visits < MIN_SAMPLES)
		trips.p10 = trips.median = trips.p90 = NAN;
	return trips;
}

struct trips *loops__trips(const struct loops *loops)
{
	struct walk walk = { loops, xcalloc(loops->all.nr, sizeof(struct history)) };
	struct trips *trips = xcalloc(loops->all.nr, sizeof(*trips));
	size_t i;

	array__for_each(stack, &loops->flow->profile->kept.stacks)
		walk_stack(&walk, stack);
	for (i = 0; i < loops->all.nr; i++) {
		trips[i] = sum_up(&loops->all.at[i], &walk.histories[i]);
		free(walk.histories[i].lengths.at);
	}
	free(walk.histories);
	free(walk.visits.at);
	free(walk.frames.at);
	return trips;
}
