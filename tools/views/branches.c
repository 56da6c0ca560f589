// SPDX-License-Identifier: GPL-2.0
/* The default view: the mix of types, the hottest branches, and where the indirect ones go. */
#include "tools/analysis/selection.h"
#include "tools/views/site.h"
#include "tools/views/view.h"

#define MAX_UNTYPED_ROWS 8

static const struct column type_columns[] = {
	{ NULL, "Type" },
	{ NULL, "Entries", CELL_COUNT },
	{ NULL, "Of all", CELL_SHARE },
};

static const struct column branch_columns[] = {
	{ "percent", "Percent", CELL_PERCENT,
	  "a share of the entries from its function, or if global of all entries. For how often a branch is taken, use the bias view" },
	{ "count", "Entries", CELL_COUNT },
	{ "percent", "Of branch's", CELL_PERCENT },
	{ "period", NULL, CELL_COUNT },
	{ "type", "Type" },
	{ "from", "Source", CELL_PLACE },
	{ "to", "Target", CELL_PLACE, .arrow = "-> " },
	{ "dominant", NULL, CELL_FLAG },
};

static const struct column untyped_columns[] = {
	{ "count", "Entries", CELL_COUNT },
	{ "binary" },
	{ "reason", "Reason" },
};

/* @functions has the weight of all entries from each, selected or not. */
struct ranking {
	const struct report *report;
	const struct report_options *options;
	struct tally functions;
};

/* What a binary has outside all functions counts as one more. */
static struct weight *function_weight(struct ranking *ranking, struct place place)
{
	struct function function = place__function(place);

	place.offset = function.symbol ? function.place.offset : 0;
	return &tally__get(&ranking->functions, place, place, !function.symbol)->weight;
}

static struct cell describe(struct place place)
{
	char *where = place__describe(place);
	struct cell cell = { NAN, xasprintf("%s (%s)", where, binary__name(place.binary)), place };

	free(where);
	return cell;
}

static struct cell share(struct weight part, struct weight whole, struct percent_type type)
{
	return cell__number(percent(weight__value(part, type), weight__value(whole, type)) / 100);
}

/* A @site stands for all the targets of an indirect branch, of which @branch is the hottest. */
static void add_branch(struct table *table, struct ranking *ranking,
		       const struct branch_count *branch, bool site)
{
	struct percent_type type = ranking->options->percent_type;
	struct weight weight = site ? branch->site : branch->weight;
	struct cell cells[ARRAY_SIZE(branch_columns)] = {
		share(weight,
		      type.global ? ranking->report->profile->entries :
				    *function_weight(ranking, branch->from),
		      type),
		cell__count(weight.hits),
		cell__text(site ? "" : NULL),
		cell__count(weight.period),
		cell__text(branch_type__name(branch->type)),
		describe(branch->from),
		site ? cell__text(NULL) : describe(branch->to),
		site ? cell__count(is_dominant(branch->weight.hits, weight.hits)) :
		       cell__text(NULL),
	};

	table__add_row(table, cells, false);
}

static void add_target(struct table *table, const struct branch_count *branch,
		       struct percent_type type)
{
	struct cell cells[ARRAY_SIZE(branch_columns)] = {
		cell__text(""),
		cell__count(branch->weight.hits),
		share(branch->weight, branch->site, type),
		cell__count(branch->weight.period),
		cell__text(NULL),
		cell__text(NULL),
		describe(branch->to),
		cell__text(NULL),
	};

	table__add_row(table, cells, false)->detail = true;
}

static int compare_heat(const void *left, const void *right, void *type)
{
	const struct branch_count *a = left, *b = right;

	return weight__compare(b->weight, a->weight, *(struct percent_type *)type) ?:
		       place__compare(a->from, b->from)				   ?:
		       place__compare(a->to, b->to)				   ?:
		       COMPARE(a->type, b->type);
}

static int compare_sites(const struct branch_count *a, const struct branch_count *b,
			 struct percent_type type)
{
	return weight__compare(b->site, a->site, type)	?:
		       place__compare(a->from, b->from) ?:
							  COMPARE(a->type, b->type);
}

static int compare_targets(const void *left, const void *right, void *type)
{
	return compare_sites(left, right, *(struct percent_type *)type) ?:
		       compare_heat(left, right, type);
}

static struct table indirect_table(struct ranking *ranking, const struct branch_counts *all)
{
	struct table table = TABLE("indirect", "Indirect calls and jumps", branch_columns);
	struct percent_type type = ranking->options->percent_type;
	size_t nr_shown = 0, top = ranking->options->top;
	struct branch_counts targets = {};

	array__for_each(branch, all)
		if (branch__is_indirect(branch->from, branch->type))
			array__push(&targets, *branch);
	array__sort_with(&targets, compare_targets, &type);
	array__for_each(target, &targets) {
		if (target == targets.at || compare_sites(target - 1, target, type)) {
			if (table.total++ < top)
				add_branch(&table, ranking, target, true);
			nr_shown = 0;
		}
		if (table.total <= top && (nr_shown++ < top || ranking->options->all_details))
			add_target(&table, target, type);
	}
	table.unit = percent_type__title(type);
	table.details = "targets";
	free(targets.at);
	return table;
}

static struct table hottest_table(struct ranking *ranking, struct branch_counts *all)
{
	struct table table = TABLE("branches", "Hottest branches", branch_columns);
	struct percent_type type = ranking->options->percent_type;
	const char *why_empty = profile__why_empty(ranking->report->profile);

	array__sort_with(all, compare_heat, &type);
	array__for_each(branch, all)
		if (table.total++ < ranking->options->top)
			add_branch(&table, ranking, branch, false);
	table.unit = all->nr ? percent_type__title(type) : NULL;
	if (!why_empty && !ranking->report->selected)
		why_empty =
			"No branch passes the filters. A report without them shows the names to choose from.";
	table.if_empty = xstrdup(why_empty ?: "No entry has a source.");
	return table;
}

static struct table types_table(const struct report *report)
{
	struct table table = TABLE(NULL, "Branch types", type_columns);
	unsigned int type;

	for (type = 0; type < NR_BRANCH_TYPES; type++)
		if (report->types[type])
			table__add_row(&table,
				       (struct cell[]){ cell__text(branch_type__name(type)),
							cell__count(report->types[type]),
							cell__number(share_of(report->types[type],
									      report->selected)) },
				       false)
				->interest = (double)report->types[type];
	table__rank(&table, NR_BRANCH_TYPES);
	table.has_bars = true;
	return table;
}

static struct table untyped_table(const struct report *report, bool all_details)
{
	struct table table =
		TABLE("untyped", "UNKNOWN entries, whose type is neither saved nor computed",
		      untyped_columns);

	array__for_each(item, &report->untyped.items) {
		const struct binary *binary =
			tally_item__from(item, &report->profile->binaries).binary;

		if (table.total++ < MAX_UNTYPED_ROWS || all_details)
			table__add_row(&table,
				       (struct cell[]){ cell__count(item->weight.hits),
							cell__text(binary->path),
							{ NAN, binary__explain(binary) } },
				       false);
	}
	if (report->empty && !all_details)
		table__add_row(
			&table,
			(struct cell[]){
				cell__count(report->empty), cell__text(NULL),
				cell__text("the slot is empty, or the hardware lost its source") },
			false);
	return table;
}

struct tables report__tables(const struct report *report, const struct report_options *options)
{
	struct branch_counts all = profile__branches(report->profile);
	struct ranking ranking = { report, options };
	struct tables tables = {};
	size_t nr = 0;

	array__for_each(branch, &all) {
		if (binary__is_selected(branch->from.binary, options->binaries))
			weight__add(function_weight(&ranking, branch->from), branch->weight);
		if (report_options__select(options, branch->from, branch->type))
			all.at[nr++] = *branch;
	}
	all.nr = nr;
	array__push(&tables, types_table(report));
	array__push(&tables, untyped_table(report, options->all_details));
	array__push(&tables, hottest_table(&ranking, &all));
	array__push(&tables, indirect_table(&ranking, &all));
	tally__exit(&ranking.functions);
	free(all.at);
	return tables;
}

struct tables view_branches(struct flow *flow, const struct report_options *options)
{
	struct report report;
	struct tables tables;

	report__init(&report, flow->profile, options);
	tables = report__tables(&report, options);
	report__exit(&report);
	return tables;
}
