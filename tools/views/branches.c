// SPDX-License-Identifier: GPL-2.0
/* The default report as tables, for the browser and the page. Its text and JSON are its own. */
#include "tools/views/site.h"
#include "tools/views/view.h"

static const struct column type_columns[] = {
	{ NULL, "Of all", CELL_SHARE, "the type's share of the entries" },
	{ NULL, "Entries", CELL_COUNT },
	{ NULL, "Type" },
};

static const struct column branch_columns[] = {
	{ NULL, "Entries", CELL_COUNT },
	{ NULL, "Of all", CELL_SHARE, "its share of all entries" },
	{ NULL, "Of function's", CELL_SHARE,
	  "its share of the entries from its function. The bias view says how often it is taken" },
	{ NULL, "Type" },
	{ NULL, "Branch" },
	{ NULL, "Target" },
	{ NULL, "Binary" },
};

static const struct column target_columns[] = {
	{ NULL, "Entries", CELL_COUNT },
	{ NULL, "Of branch's", CELL_SHARE, "the target's share of the branch's entries" },
	{ NULL, "Type" },
	{ NULL, "Branch" },
	{ NULL, "Target" },
	{ NULL, "Binary" },
};

#define MAX_TARGETS 5

static struct cell place_cell(struct flow *flow, struct place place)
{
	return cell__place(functions__get(&flow->functions, place), place);
}

static int compare_types(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return COMPARE(b->cells[0].value, a->cells[0].value);
}

static struct table types_table(const struct report *report)
{
	struct table table = TABLE(NULL, "Branch types", type_columns);
	unsigned int type;

	for (type = 0; type < NR_BRANCH_TYPES; type++)
		if (report->types[type])
			table__add_row(&table,
				       (struct cell[]){ cell__number(share_of(report->types[type],
									      report->selected)),
							cell__count(report->types[type]),
							cell__text(branch_type__name(type)) },
				       false);
	array__sort(&table.rows, compare_types);
	return table;
}

static void add_branch(struct table *table, struct flow *flow, const struct report_branch *branch,
		       struct percent_type type)
{
	u64 value = weight__value(branch->weight, type);
	struct cell cells[ARRAY_SIZE(branch_columns)] = {
		cell__count(branch->weight.hits),
		cell__number(share_of(value, weight__value(flow->profile->entries, type))),
		cell__number(share_of(value, weight__value(branch->function, type))),
		cell__text(branch_type__name(branch->type)),
		place_cell(flow, branch->from),
		place_cell(flow, branch->to),
		cell__text(binary__name(branch->from.binary)),
	};

	table__add_row(table, cells, false);
}

static void add_target(struct table *table, struct flow *flow, const struct report_branch *target,
		       double share)
{
	struct cell cells[ARRAY_SIZE(target_columns)] = {
		cell__count(target->weight.hits),
		cell__number(share),
		cell__text(branch_type__name(target->type)),
		place_cell(flow, target->from),
		place_cell(flow, target->to),
		cell__text(binary__name(target->from.binary)),
	};

	table__add_row(table, cells, false);
}

static struct table targets_table(struct flow *flow, const struct report *report)
{
	struct table table = TABLE(NULL, "Targets of indirect calls and jumps", target_columns);
	size_t i;

	array__for_each(site, &report->sites) {
		table.total += site->nr_targets;
		for (i = 0;
		     i < site->nr_targets && i < MAX_TARGETS && table.rows.nr < report->options.top;
		     i++)
			add_target(&table, flow, &site->targets[i],
				   report__target_percent(report, site, &site->targets[i]) / 100);
	}
	return table;
}

struct tables view_branches(struct flow *flow, const struct report_options *options)
{
	struct table hottest = TABLE(NULL, "Hottest branches", branch_columns);
	struct tables tables = {};
	struct report report;

	report__init(&report, flow->profile, options);
	hottest.total = report.branches.nr;
	array__for_each(branch, &report.hottest)
		add_branch(&hottest, flow, *branch, options->percent_type);
	table__explain(&hottest, flow, options,
		       options->types ? "No branch is of those types." : "No entry has a source.");

	if (report.selected)
		array__push(&tables, types_table(&report));
	array__push(&tables, hottest);
	if (report.sites.nr)
		array__push(&tables, targets_table(flow, &report));
	report__exit(&report);
	return tables;
}
