// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/flow/costs.h"
#include "tools/analysis/selection.h"
#include "tools/analysis/stable_name.h"
#include "tools/base/message.h"

/*
 * Ticks favour slow code, and more of them do not mend that. It moves a ratio only as far as the
 * ratio differs from stack to stack, and by about this much of that spread.
 */
#define TIME_BIAS 0.03

/* A part of a function is not entered by every call. A clone is. */
static bool function__is_unit(const struct function *function, const char *unit)
{
	struct symbol *symbol = function->symbol;
	size_t len = symbol ? name__base_length(symbol->raw_name) : 0;

	if (!symbol || (symbol->plt && !strstr(unit, "@plt")))
		return false;
	if (strstr(symbol->raw_name + len, ".part") || strstr(symbol->raw_name + len, ".cold"))
		return !strcmp(symbol->raw_name, unit);
	return (len == strlen(unit) && !strncmp(symbol->raw_name, unit, len)) ||
	       function__is_selected(function->place.binary, symbol, unit);
}

/* A thin recording may miss a function that did run, so the binaries' symbols count too. */
bool flow__check_unit(const struct flow *flow, const char *unit, const char *name)
{
	array__for_each(function, &flow->functions.all)
		if (function__is_unit(*function, unit))
			return true;
	array__for_each(binary, &flow->profile->binaries.all) {
		const struct symbols *symbols = binary__symbols(*binary);

		if (!symbols)
			continue;
		array__for_each(symbol, &symbols->functions)
			if (function__is_unit(&(struct function){ { *binary }, symbol }, unit))
				return true;
	}
	pr_err("%s has no function '%s'. If it was inlined, mark it noinline; 'brtype report --view calls' shows the names",
	       name, unit);
	return false;
}

/* A stack's first entry has no range, and would add a call without its instructions. */
bool costs__is_call(const struct costs *costs, const struct step *step)
{
	const struct block *blocks = costs->flow->blocks.at;

	if ((step->kind != STEP_CALL && step->kind != STEP_TAIL_CALL) || step->first == NO_INDEX)
		return false;
	return blocks[step->last].function == blocks[step->target].function ||
	       costs__group(costs, step->last) != costs__group(costs, step->target);
}

static void add_steps(struct costs *costs, const char *unit)
{
	const struct flow *flow = costs->flow;

	array__for_each(step, &flow->steps) {
		struct series *entries = &costs->steps[step - flow->steps.at];

		entries->total = (double)step->count;
		step__for_each_block(block, step, flow)
			series__add(&costs->blocks[block], entries, 1);
		if (!costs__is_call(costs, step))
			continue;
		series__add(&costs->groups[costs__group(costs, step->target)].calls, entries, 1);
		if (unit && function__is_unit(flow->blocks.at[step->target].function, unit))
			series__add(&costs->units, entries, 1);
	}
}

static void add_blocks(struct costs *costs)
{
	size_t i;

	for (i = 0; i < costs->flow->blocks.nr; i++) {
		const struct block *block = &costs->flow->blocks.at[i];
		struct cost *cost = &costs->groups[costs__group(costs, i)];

		series__add(&cost->instructions, &costs->blocks[i], block->instructions);
		series__add(&cost->branches, &costs->blocks[i], block->has_branch);
	}
}

void costs__init(struct costs *costs, const struct flow *flow,
		 const struct function_classes *classes, const char *unit)
{
	size_t i, nr = classes ? classes->nr : flow->functions.all.nr;

	*costs = (struct costs){ flow, classes ? classes->of : NULL,
				 kept_stacks__deal(&flow->profile->kept, flow->steps.nr),
				 xcalloc(flow->blocks.nr, sizeof(struct series)),
				 xcalloc(nr, sizeof(struct cost)) };
	add_steps(costs, unit);
	add_blocks(costs);
	for (i = 0; i < nr; i++) {
		series__add(&costs->total.instructions, &costs->groups[i].instructions, 1);
		series__add(&costs->total.branches, &costs->groups[i].branches, 1);
		series__add(&costs->total.calls, &costs->groups[i].calls, 1);
	}
}

void costs__exit(struct costs *costs)
{
	free(costs->steps);
	free(costs->blocks);
	free(costs->groups);
}

struct loop_cost costs__of_loop(const struct costs *costs, const struct loop *loop)
{
	const struct block *blocks = costs->flow->blocks.at;
	struct loop_cost cost = {};

	array__for_each(block, &loop->blocks)
		series__add(&cost.instructions, &costs->blocks[*block],
			    blocks[*block].instructions);
	if (loop->iterations)
		series__add(&cost.iterations, &costs->blocks[loop->head],
			    share_of(loop->iterations, blocks[loop->head].runs));
	return cost;
}

double costs__error(const struct costs *costs, const struct series *deviations)
{
	double ticks = (double)costs->flow->profile->kept.nr_offered;

	return series__error(deviations) * sqrt(1 + TIME_BIAS * TIME_BIAS * ticks);
}

struct estimate costs__ratio(const struct costs *costs, const struct series *x,
			     const struct series *y)
{
	double samples = series__samples(y);
	struct series deviations;

	if (samples < MIN_SAMPLES || !costs->flow->instructions)
		return NO_ESTIMATE;
	deviations = series__deviations(x, y);
	return (struct estimate){ x->total / y->total, costs__error(costs, &deviations), samples };
}
