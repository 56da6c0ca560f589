// SPDX-License-Identifier: GPL-2.0
#include "tools/views/diff/cost_changes.h"
#include "tools/views/diff/noise.h"

/* A change in calls is passed on to callees so many times. */
#define CALL_DEPTH 24

/* Of the entries, as in code that a JIT compiler has made */
#define MAX_UNREAD_PERCENT 20.0

/* A loop or a line with less of its function's change is not worth a row. */
#define MIN_PART 0.05

/* A figure, and by side the deviations that its error comes from */
struct figure {
	double value;
	struct series deviations[NR_SIDES];
};

/* The relative change in a ratio. @noise is infinite if it is not known. */
struct growth {
	struct figure change;
	double noise;
};

/* @weight is the callee's calls in BEFORE that the caller accounts for. */
struct caller {
	u32 group;
	double weight;
};

/**
 * struct node - a group in the call graph
 * @callers: those that are called often enough to be compared with
 * @has_new_caller: any caller's code has changed
 * @own: the change in its calls that its @callers' calls do not explain, if that is beyond noise
 * @calls: the whole change in its calls
 */
struct node {
	ARRAY_OF(struct caller) callers;
	bool has_new_caller;
	struct figure own;
	struct figure calls;
};

struct analysis {
	struct cost_changes *changes;
	const struct function_groups *groups;
	struct node *nodes;
	const struct series *scale[NR_SIDES];
	size_t nr_compared;
	struct figure total;
};

static void figure__add(struct figure *sum, const struct figure *part, double weight)
{
	sum->value += weight * part->value;
	series__add(&sum->deviations[BEFORE], &part->deviations[BEFORE], weight);
	series__add(&sum->deviations[AFTER], &part->deviations[AFTER], weight);
}

static struct estimate figure__estimate(const struct figure *figure, const struct costs *costs)
{
	return (struct estimate){ figure->value,
				  hypot(costs__error(&costs[BEFORE], &figure->deviations[BEFORE]),
					costs__error(&costs[AFTER], &figure->deviations[AFTER])) };
}

static struct figure figure__of_ratio(enum side side, const struct series *x,
				      const struct series *y)
{
	struct figure ratio = { x->total / y->total };

	ratio.deviations[side] = series__deviations(x, y);
	return ratio;
}

static bool is_thin(const struct series *series)
{
	return series__samples(series) < MIN_SAMPLES;
}

static struct growth find_growth(const struct analysis *analysis, const struct series *const *x,
				 const struct series *const *y)
{
	const struct costs *costs = analysis->changes->costs;
	struct growth growth = { .noise = INFINITY };
	struct figure before, after;

	if (is_thin(y[BEFORE]) || is_thin(y[AFTER]) || is_thin(x[BEFORE]) || is_thin(x[AFTER]))
		return growth;
	before = figure__of_ratio(BEFORE, x[BEFORE], y[BEFORE]);
	after = figure__of_ratio(AFTER, x[AFTER], y[AFTER]);
	figure__add(&growth.change, &after, 1 / before.value);
	figure__add(&growth.change, &before, -after.value / (before.value * before.value));
	growth.change.value = after.value / before.value - 1;
	growth.noise = noise__of_cost(figure__estimate(&growth.change, costs).error,
				      fmin(series__samples(y[BEFORE]), series__samples(y[AFTER])),
				      analysis->nr_compared);
	return growth;
}

static const struct cost *cost_of(const struct analysis *analysis, enum side side, u32 group)
{
	return &analysis->changes->costs[side].groups[group];
}

#define BOTH(analysis, group, member)                                          \
	((const struct series *[]){ &cost_of(analysis, BEFORE, group)->member, \
				    &cost_of(analysis, AFTER, group)->member })

static struct growth growth_per_unit(const struct analysis *analysis, const struct series *const *x)
{
	return analysis->changes->has_unit ? find_growth(analysis, x, analysis->scale) :
					     (struct growth){ .noise = INFINITY };
}

static bool is_real(const struct growth *growth)
{
	return fabs(growth->change.value) > growth->noise;
}

static bool is_well_called(const struct analysis *analysis, u32 group)
{
	return !is_thin(&cost_of(analysis, BEFORE, group)->calls) &&
	       !is_thin(&cost_of(analysis, AFTER, group)->calls);
}

/* Return, by group and side, the calls from those callers and from the group itself. */
static struct series *list_callers(struct analysis *analysis)
{
	struct series *calls = xcalloc(analysis->groups->all.nr * NR_SIDES, sizeof(*calls));
	enum side side;

	for (side = BEFORE; side < NR_SIDES; side++) {
		const struct costs *costs = &analysis->changes->costs[side];

		array__for_each(step, &costs->flow->steps) {
			u32 from, to;

			if (!costs__is_call(costs, step))
				continue;
			from = costs__group(costs, step->last);
			to = costs__group(costs, step->target);
			analysis->nodes[to].has_new_caller |=
				analysis->changes->of[from].has_new_code;
			if (!is_well_called(analysis, from))
				continue;
			series__add(&calls[to * NR_SIDES + side],
				    &costs->steps[step - costs->flow->steps.at], 1);
			if (side == BEFORE && from != to)
				array__push(&analysis->nodes[to].callers,
					    (struct caller){ from, (double)step->count });
		}
	}
	return calls;
}

/* The calls are compared with the callers' calls or with the unit's, whichever is steadier. */
static void compare_calls(struct analysis *analysis, u32 group, const struct series *calls)
{
	struct growth by_unit = growth_per_unit(analysis, BOTH(analysis, group, calls)), growth;
	double all = cost_of(analysis, BEFORE, group)->calls.total, covered;
	struct node *node = &analysis->nodes[group];
	struct series expected[NR_SIDES] = {};
	enum side side;

	array__for_each(caller, &node->callers)
		for (side = BEFORE; side < NR_SIDES; side++)
			series__add(&expected[side], &cost_of(analysis, side, caller->group)->calls,
				    caller->weight /
					    cost_of(analysis, BEFORE, caller->group)->calls.total);
	growth = find_growth(analysis, (const struct series *[]){ &calls[BEFORE], &calls[AFTER] },
			     (const struct series *[]){ &expected[BEFORE], &expected[AFTER] });
	covered = calls[BEFORE].total / all;
	if (by_unit.noise * covered < growth.noise) {
		growth = by_unit;
		covered = 1;
		node->callers.nr = 0;
	}
	array__for_each(caller, &node->callers)
		caller->weight *= calls[BEFORE].total / all / expected[BEFORE].total;
	if (is_real(&growth))
		figure__add(&node->own, &growth.change, covered);
}

/* The change that results from the changes @a and @b in two factors */
static struct figure compound(const struct figure *a, const struct figure *b)
{
	struct figure both = {};

	figure__add(&both, a, 1 + b->value);
	figure__add(&both, b, 1 + a->value);
	both.value = a->value + b->value + a->value * b->value;
	return both;
}

static void pass_calls_on(struct analysis *analysis)
{
	struct node *node, *end = analysis->nodes + analysis->groups->all.nr;
	unsigned int round;

	for (round = 0; round < CALL_DEPTH; round++) {
		for (node = analysis->nodes; node < end; node++) {
			struct figure inherited = {};

			array__for_each(caller, &node->callers)
				if (analysis->nodes[caller->group].calls.value)
					figure__add(&inherited,
						    &analysis->nodes[caller->group].calls,
						    caller->weight);
			if (inherited.value || node->own.value)
				node->calls = compound(&inherited, &node->own);
		}
	}
}

/* Both sides tell what the group's cost was, now that its @growth is known. */
static struct figure apply_growth(struct cost_change *change, const struct figure *costs,
				  const struct figure *growth)
{
	struct figure before = {}, effect = {};

	figure__add(&before, &costs[BEFORE], 0.5);
	figure__add(&before, &costs[AFTER], 0.5 / (1 + growth->value));
	figure__add(&effect, growth, before.value);
	figure__add(&effect, &before, growth->value);
	effect.value = before.value * growth->value;
	change->cost[BEFORE] = before.value;
	change->cost[AFTER] = before.value + effect.value;
	return effect;
}

/* For a group that is new or gone, that is seldom seen, or that is not seen to be called */
static struct figure compare_directly(struct analysis *analysis, u32 group,
				      const struct figure *costs)
{
	struct cost_changes *changes = analysis->changes;
	struct cost_change *change = &changes->of[group];
	const struct series *const *instructions = BOTH(analysis, group, instructions);
	double samples =
		fmax(series__samples(instructions[BEFORE]), series__samples(instructions[AFTER]));
	double larger = fmax(costs[BEFORE].value, costs[AFTER].value), noise;
	struct figure effect = costs[AFTER];

	change->cost[BEFORE] = costs[BEFORE].value;
	change->cost[AFTER] = costs[AFTER].value;
	figure__add(&effect, &costs[BEFORE], -1);
	if (!changes->has_unit && costs[BEFORE].value && costs[AFTER].value) {
		changes->unmeasured += change->has_new_code ? larger : 0;
		return (struct figure){};
	}
	noise = larger * noise__of_cost(figure__estimate(&effect, changes->costs).error / larger,
					samples, analysis->nr_compared);
	if (fabs(effect.value) > noise || change->has_new_code ||
	    (analysis->nodes[group].has_new_caller && !(costs[BEFORE].value && costs[AFTER].value)))
		return effect;
	return (struct figure){};
}

static void compare_group(struct analysis *analysis, u32 group)
{
	const struct series *const *instructions = BOTH(analysis, group, instructions);
	struct growth by_call = find_growth(analysis, instructions, BOTH(analysis, group, calls));
	struct growth by_unit = growth_per_unit(analysis, instructions);
	struct growth *best = by_unit.noise < by_call.noise ? &by_unit : &by_call;
	const struct figure *calls = &analysis->nodes[group].calls;
	struct cost_changes *changes = analysis->changes;
	struct cost_change *change = &changes->of[group];
	struct figure costs[NR_SIDES], effect, growth = {};
	enum side side;

	for (side = BEFORE; side < NR_SIDES; side++)
		costs[side] = figure__of_ratio(side, instructions[side], analysis->scale[side]);
	if (isfinite(best->noise)) {
		if (is_real(best) || change->has_new_code || (best == &by_unit && calls->value))
			growth = best->change;
		if (best == &by_call)
			growth = compound(&growth, calls);
		effect = apply_growth(change, costs, &growth);
		changes->resolution = fmax(changes->resolution,
					   best->noise * change->cost[BEFORE] / changes->whole);
	} else {
		effect = compare_directly(analysis, group, costs);
	}
	figure__add(&analysis->total, &effect, 1 / changes->whole);
	change->calls = calls->value;
	change->effect = figure__estimate(&effect, changes->costs);
	change->effect.value /= changes->whole;
	change->effect.error /= changes->whole;
	change->has_changed = noise__is_passed(change->effect);
}

/* Many small changes can each be lost in noise, and still show in the totals. */
static void find_total(struct analysis *analysis)
{
	struct cost_changes *changes = analysis->changes;
	struct growth direct = growth_per_unit(
		analysis, (const struct series *[]){ &changes->costs[BEFORE].total.instructions,
						     &changes->costs[AFTER].total.instructions });
	struct figure rest = direct.change;
	struct estimate unexplained;

	changes->total = figure__estimate(&analysis->total, changes->costs);
	if (!isfinite(direct.noise))
		return;
	figure__add(&rest, &analysis->total, -1);
	unexplained = figure__estimate(&rest, changes->costs);
	changes->unexplained =
		fabs(unexplained.value) >
		noise__of_cost(unexplained.error, series__samples(analysis->scale[AFTER]), 10);
	if (changes->unexplained)
		changes->total = figure__estimate(&direct.change, changes->costs);
}

static bool has_new_code(const struct function_group *group)
{
	const struct function *after;

	array__for_each(before, &group->members[BEFORE]) {
		after = function_group__counterpart(group, *before);
		if (after && !binary__is_same_build((*before)->place.binary, after->place.binary) &&
		    (group->pooled || function__size(*before) != function__size(after)))
			return true;
	}
	return false;
}

static void analyse(struct analysis *analysis)
{
	size_t group, nr = analysis->groups->all.nr;
	struct series *calls;

	analysis->nodes = xcalloc(nr, sizeof(*analysis->nodes));
	for (group = 0; group < nr; group++) {
		analysis->changes->of[group].has_new_code =
			has_new_code(&analysis->groups->all.at[group]);
		analysis->nr_compared += !is_thin(&cost_of(analysis, AFTER, group)->instructions);
	}
	calls = list_callers(analysis);
	for (group = 0; group < nr; group++)
		compare_calls(analysis, group, &calls[group * NR_SIDES]);
	pass_calls_on(analysis);
	for (group = 0; group < nr; group++) {
		compare_group(analysis, group);
		free(analysis->nodes[group].callers.at);
	}
	find_total(analysis);
	free(analysis->nodes);
	free(calls);
}

/* A recording that is too thin to tell passes. */
static bool shows_instructions(const struct flow *flow)
{
	u64 without_code = 0;

	if (flow->profile->nr_samples < MIN_SAMPLES)
		return true;
	array__for_each(step, &flow->steps)
		without_code += place__code(step->from) ? 0 : step->count;
	return flow->instructions &&
	       percent(without_code, flow->profile->entries.hits) < MAX_UNREAD_PERCENT;
}

void cost_changes__init(struct cost_changes *changes, const struct flow *flows,
			const struct function_groups *groups, const char *unit)
{
	struct analysis analysis = { changes, groups };
	enum side side;

	*changes = (struct cost_changes){ .has_unit = unit,
					  .of = xcalloc(groups->all.nr, sizeof(*changes->of)),
					  .can_count = function_groups__count_alike(groups),
					  .total = NO_ESTIMATE,
					  .samples = INFINITY };
	for (side = BEFORE; side < NR_SIDES; side++) {
		struct costs *costs = &changes->costs[side];

		costs__init(costs, &flows[side],
			    &(struct function_classes){ groups->of[side], groups->all.nr }, unit);
		analysis.scale[side] = unit ? &costs->units : &costs->total.instructions;
		changes->samples = fmin(changes->samples, series__samples(analysis.scale[side]));
		changes->can_count &= shows_instructions(&flows[side]);
	}
	if (changes->samples < MIN_SAMPLES || !changes->can_count)
		return;
	changes->whole =
		changes->costs[BEFORE].total.instructions.total / analysis.scale[BEFORE]->total;
	analyse(&analysis);
}

void cost_changes__exit(struct cost_changes *changes)
{
	costs__exit(&changes->costs[BEFORE]);
	costs__exit(&changes->costs[AFTER]);
	free(changes->of);
}

struct cost_change cost_changes__of_part(const struct cost_changes *changes, u32 group,
					 const struct series *instructions)
{
	const struct cost_change *whole = &changes->of[group];
	struct cost_change part = {};
	struct figure effect = {}, share = {};
	enum side side;

	for (side = BEFORE; side < NR_SIDES; side++) {
		if (!instructions[side].total)
			continue;
		share = figure__of_ratio(side, &instructions[side],
					 &changes->costs[side].groups[group].instructions);
		part.cost[side] = share.value * whole->cost[side];
		figure__add(&effect, &share,
			    (side == AFTER ? 1 : -1) * whole->cost[side] / changes->whole);
	}
	part.effect = figure__estimate(&effect, changes->costs);
	part.effect.error = hypot(part.effect.error, share.value * whole->effect.error);
	part.has_changed = noise__is_passed(part.effect) &&
			   fabs(part.effect.value) > MIN_PART * fabs(whole->effect.value);
	return part;
}
