// SPDX-License-Identifier: GPL-2.0
/* Who calls whom, and the indirect branches that mostly go to one place. */
#include "tools/analysis/flow/shares.h"
#include "tools/views/site.h"
#include "tools/views/view.h"

static const struct column call_columns[] = {
	{ "count", "Calls", CELL_COUNT,
	  "how many the stacks hold, with tail calls. They are not the program's totals" },
	{ "share", "Of all", CELL_SHARE, "the pair's share of all calls" },
	MARGIN_COLUMN("share_margin", CELL_POINTS),
	{ "of_caller", "Of caller's", CELL_SHARE, "its share of the calls that the caller makes" },
	{ "of_callee", "Of callee's", CELL_SHARE, "its share of the calls that the callee gets" },
	{ "indirect", NULL, CELL_COUNT },
	{ "tail", NULL, CELL_COUNT },
	{ NULL, "How" },
	{ "caller", "Caller" },
	{ "caller_binary" },
	{ "callee", "Callee" },
	{ "callee_binary" },
	{ NULL, "Callee's binary" },
};

static const struct column site_columns[] = {
	{ NULL, "Entries", CELL_COUNT },
	{ NULL, "To target", CELL_SHARE,
	  "the share of the branch's entries that go to this one target" },
	{ NULL, "Targets", CELL_COUNT },
	{ NULL, "Type" },
	{ NULL, "Target" },
	SITE_COLUMNS("Branch"),
};

/* Steps that are counted together. @hottest and @target are those of the one with most entries. */
struct group {
	const struct step *hottest;
	const struct block *target;
	struct function *caller;
	u64 count;
	u64 indirect;
	u64 tail;
	struct estimate share;
};

DEFINE_ARRAY(groups, struct group);

/* An item of @index stands for the group of the same number. @parts has each step's. */
struct grouping {
	struct tally index;
	struct groups groups;
	struct part *parts;
};

static struct group *grouping__add(struct grouping *grouping, struct flow *flow,
				   const struct step *step, struct place from, struct place to)
{
	u32 index = tally__index(&grouping->index, from, to, 0);
	struct group *group;

	if (index >= grouping->groups.nr)
		array__push(&grouping->groups,
			    (struct group){ step, .caller = flow__source_function(flow, step) });
	group = &grouping->groups.at[index];
	group->count += step->count;
	if (step->count > group->hottest->count)
		group->hottest = step;
	grouping->parts[step - flow->steps.at] = (struct part){ index, 1 };
	return group;
}

static struct groups grouping__finish(struct grouping *grouping, const struct flow *flow)
{
	struct estimate *shares = flow__shares(flow, grouping->parts, grouping->groups.nr);

	array__for_each(group, &grouping->groups)
		group->share = shares[group - grouping->groups.at];
	free(shares);
	free(grouping->parts);
	tally__exit(&grouping->index);
	return grouping->groups;
}

static bool is_stub(const struct function *function)
{
	return function->symbol && function->symbol->plt;
}

/* Without a symbol, a callee goes by the address that is called. */
static struct place identity(const struct block *target)
{
	return target->function->symbol ? target->function->place : target->start;
}

/*
 * By function, the block in another that a PLT stub leads to, if it is always the
 * same. Its first call goes by way of the dynamic linker, which counts for nothing.
 */
static const struct block **resolve_stubs(struct flow *flow)
{
	const struct block **ends = xcalloc(flow->functions.all.nr, sizeof(void *));
	bool *several = xcalloc(flow->functions.all.nr, sizeof(*several));
	const struct function *stub;

	array__for_each(step, &flow->steps) {
		if (step->kind != STEP_TAIL_CALL || step->type != PERF_BR_IND ||
		    step->last == NO_INDEX || !is_stub(flow->blocks.at[step->last].function))
			continue;
		stub = flow->blocks.at[step->last].function;
		several[stub->index] |=
			ends[stub->index] && ends[stub->index] != &flow->blocks.at[step->target];
		ends[stub->index] = several[stub->index] ? NULL : &flow->blocks.at[step->target];
	}
	free(several);
	return ends;
}

static struct groups group_calls(struct flow *flow)
{
	struct grouping calls = { .parts = xcalloc(flow->steps.nr, sizeof(struct part)) };
	const struct block **stub_ends = resolve_stubs(flow), *target;
	const struct function *caller;
	struct group *group;

	array__for_each(step, &flow->steps) {
		if (step->kind != STEP_CALL && step->kind != STEP_TAIL_CALL)
			continue;
		caller = flow__source_function(flow, step);
		if (is_stub(caller))
			continue;
		target = &flow->blocks.at[step->target];
		target = stub_ends[target->function->index] ?: target;
		group = grouping__add(&calls, flow, step, caller->place, identity(target));
		group->target = target;
		if (step->type == PERF_BR_IND_CALL || step->type == PERF_BR_IND)
			group->indirect += step->count;
		if (step->kind == STEP_TAIL_CALL)
			group->tail += step->count;
	}
	free(stub_ends);
	return grouping__finish(&calls, flow);
}

static int compare_counts(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return COMPARE(b->count, a->count) ?: COMPARE(a->hottest, b->hottest);
}

static const char *how_of(const struct group *call)
{
	static const char *const words[2][2] = { { NULL, "tail" },
						 { "indirect", "indirect tail" } };

	return words[call->indirect > call->count / 2][call->tail > call->count / 2];
}

/* The calls that a function makes, or gets */
static u64 *total_of(struct tally *totals, struct place function, bool gets)
{
	return &tally__get(totals, function, function, gets)->weight.hits;
}

static void add_call(struct table *table, const struct group *call, struct tally *totals)
{
	struct place callee = identity(call->target), caller = call->caller->place;
	struct cell cells[ARRAY_SIZE(call_columns)] = {
		cell__count(call->count),
		cell__number(call->share.value),
		cell__margin(call->share),
		cell__number(share_of(call->count, *total_of(totals, caller, false))),
		cell__number(share_of(call->count, *total_of(totals, callee, true))),
		cell__count(call->indirect),
		cell__count(call->tail),
		cell__text(how_of(call)),
		{ NAN, xstrdup(function__name(call->caller)), call->hottest->from },
		cell__text(caller.binary->path),
		cell__place(call->target->function, callee),
		cell__text(callee.binary->path),
		cell__text(binary__name(callee.binary)),
	};

	table__add_row(table, cells, estimate__is_thin(call->share));
}

static struct table calls_table(struct flow *flow, const struct report_options *options)
{
	struct table table = TABLE("calls", "Callers and callees", call_columns);
	struct groups calls = group_calls(flow);
	struct tally totals = {};

	array__for_each(call, &calls) {
		*total_of(&totals, call->caller->place, false) += call->count;
		*total_of(&totals, identity(call->target), true) += call->count;
	}
	array__sort(&calls, compare_counts);
	array__for_each(call, &calls)
		if ((function__passes(call->caller, options) ||
		     function__passes(call->target->function, options)) &&
		    table.total++ < options->top)
			add_call(&table, call, &totals);
	table__explain(&table, flow, options, "The stacks show no call.");
	tally__exit(&totals);
	free(calls.at);
	return table;
}

/* One group for each target of each indirect branch. A stub's one target is no news. */
static struct groups group_targets(struct flow *flow)
{
	struct grouping targets = { .parts = xcalloc(flow->steps.nr, sizeof(struct part)) };

	array__for_each(step, &flow->steps) {
		const struct block *target = step->count ? &flow->blocks.at[step->target] : NULL;

		if (target && branch__is_indirect(step->from, step->type) &&
		    !is_stub(flow__source_function(flow, step)))
			grouping__add(&targets, flow, step, step->from, target->start)->target =
				target;
	}
	return grouping__finish(&targets, flow);
}

/* An item's hits are the entries of a branch, and its note is the number of targets. */
static struct tally_item *site_of(struct tally *sites, const struct group *target)
{
	return tally__get(sites, target->hottest->from, target->hottest->from, 0);
}

static void add_site(struct table *table, const struct group *target, const struct tally_item *site)
{
	struct place from = target->hottest->from;
	struct cell cells[ARRAY_SIZE(site_columns)] = {
		cell__count(site->weight.hits),
		cell__number(share_of(target->count, site->weight.hits)),
		cell__count(site->note),
		cell__text(branch_type__name(target->hottest->type)),
		cell__place(target->target->function, target->target->start),
	};

	table__add_site(table, cells, false, target->caller, from, from);
}

static struct table sites_table(struct flow *flow, const struct report_options *options)
{
	struct table table =
		TABLE(NULL, "Indirect branches with one dominant target", site_columns);
	struct groups targets = group_targets(flow);
	struct tally sites = {};

	array__for_each(target, &targets) {
		site_of(&sites, target)->weight.hits += target->count;
		site_of(&sites, target)->note++;
	}
	array__sort(&targets, compare_counts);
	array__for_each(target, &targets)
		if (!estimate__is_thin(target->share) &&
		    is_dominant(target->count, site_of(&sites, target)->weight.hits) &&
		    function__passes(target->caller, options) && table.total++ < options->top)
			add_site(&table, target, site_of(&sites, target));
	tally__exit(&sites);
	free(targets.at);
	return table;
}

struct tables view_calls(struct flow *flow, const struct report_options *options)
{
	struct table sites = sites_table(flow, options);
	struct tables tables = {};

	array__push(&tables, calls_table(flow, options));
	array__push(&tables, sites);
	return tables;
}
