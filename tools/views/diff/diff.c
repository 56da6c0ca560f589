// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/selection.h"
#include "tools/base/message.h"
#include "tools/views/diff/changes.h"
#include "tools/views/diff/diff.h"
#include "tools/views/unit.h"

/* Of the runs of conditional branches */
#define MIN_UNMATCHED_PERCENT 10.0

static void add_own_caveats(struct texts *caveats, const struct flow *flow, const char *side)
{
	struct texts own = flow__caveats(flow);

	array__for_each(caveat, &own)
		array__push(caveats, xasprintf("in %s, %s", side, *caveat));
	texts__exit(&own);
}

static void add_joint_caveats(struct texts *caveats, const struct comparison *comparison)
{
	const struct flow *before = &comparison->flows[BEFORE], *after = &comparison->flows[AFTER];
	u64 all = 0, unmatched;

	if (before->event && after->event && strcmp(before->event->name, after->event->name))
		array__push(
			caveats,
			xasprintf("the events differ, which by itself can move shares: %s and %s",
				  before->event->name, after->event->name));
	if (before->ranges && after->ranges &&
	    fabs(log2(profile__depth(before->profile) / profile__depth(after->profile))) > 1)
		array__push(
			caveats,
			xasprintf(
				"the stacks have %.0f and %.0f entries on average. Short ones favour slow code more, so record both with one depth",
				profile__depth(before->profile), profile__depth(after->profile)));

	array__for_each(block, &before->blocks)
		all += block->conditional && block->runs >= MIN_SAMPLES ? block->runs : 0;
	unmatched = all;
	array__for_each(match, &comparison->matches)
		unmatched -= min(before->blocks.at[match->block[BEFORE]].runs, unmatched);
	if (percent(unmatched, all) >= MIN_UNMATCHED_PERCENT)
		array__push(
			caveats,
			xasprintf(
				"%.0f%% of the runs of conditional branches in BEFORE have no match in AFTER, and neither they nor their loops are compared. Across builds, a match is best with line information (-g)",
				percent(unmatched, all)));
}

static bool any_passes(const struct flow *flows, const struct report_options *options)
{
	enum side side;

	for (side = BEFORE; side < NR_SIDES; side++)
		array__for_each(function, &flows[side].functions.all)
			if (function__passes(*function, options))
				return true;
	return false;
}

static bool names_binary(const char *name, const void *flows)
{
	return any_passes(flows, &(struct report_options){ .binaries = name });
}

static bool names_function(const char *name, const void *flows)
{
	return any_passes(flows, &(struct report_options){ .symbols = name });
}

bool diff__check_filters(const struct flow *flows, const struct report_options *options)
{
	char *binary = selection__find_unknown(options->binaries, names_binary, flows);
	char *function = selection__find_unknown(options->symbols, names_function, flows);
	bool passes = !binary && !function && any_passes(flows, options);

	if (binary)
		pr_err("no binary '%s' ran in either recording; 'brtype report --view functions' shows the names",
		       binary);
	else if (function)
		pr_err("no function '%s' ran in either recording. If it was inlined, name its caller; 'brtype report --view functions' shows the names",
		       function);
	else if (!passes)
		pr_err("no function of --symbols is in a binary of --dsos");
	free(binary);
	free(function);
	return passes;
}

void diff__init(struct diff *diff, struct flow *flows, const struct report_options *options,
		double limit, json_object *root)
{
	struct comparison comparison = { flows, options };
	struct table loop_costs;

	*diff = (struct diff){};
	add_own_caveats(&diff->caveats, &flows[BEFORE], "BEFORE");
	add_own_caveats(&diff->caveats, &flows[AFTER], "AFTER");
	function_groups__init(&comparison.groups, flows, &diff->caveats);
	comparison.matches = match_branches(flows, &comparison.groups);
	array__for_each(block, &flows[AFTER].blocks)
		comparison.conditional_runs += block->conditional ? block->runs : 0;
	add_joint_caveats(&diff->caveats, &comparison);

	cost_changes__init(&comparison.changes, flows, &comparison.groups, options->unit);
	diff->verdict = cost_changes__verdict(&comparison.changes, options->unit, limit);
	if (root)
		verdict__add_json(&diff->verdict, root);
	array__push(&diff->tables, diff_functions(&comparison));
	array__push(&diff->tables, diff_bias(&comparison));
	array__push(&diff->tables, diff_loops(&comparison, &loop_costs));
	array__push(&diff->tables, diff_types(&comparison));
	array__push(&diff->costs, diff_costs(&comparison));
	array__push(&diff->costs, loop_costs);
	array__push(&diff->costs, diff_lines(&comparison));
	if (options->unit)
		array__push(&diff->costs,
			    view_totals(comparison.changes.costs, options->unit, root));
	if (comparison.nr_minor)
		array__push(
			&diff->caveats,
			xasprintf(
				"differences in cold branches and loops are left out (%zu), since address randomisation and hash seeds cause such in every run. --symbols shows those of a function",
				comparison.nr_minor));
	cost_changes__exit(&comparison.changes);
	free(comparison.matches.at);
	function_groups__exit(&comparison.groups);
}

void diff__exit(struct diff *diff)
{
	free(diff->verdict.text);
	tables__exit(&diff->costs);
	tables__exit(&diff->tables);
	texts__exit(&diff->caveats);
}
