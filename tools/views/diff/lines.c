// SPDX-License-Identifier: GPL-2.0
/*
 * The source lines whose cost has changed. An edit moves the lines below it, so those of a function
 * are aligned by their costs and their spacing, as diff(1) aligns lines by their text.
 */
#include "tools/views/diff/changes.h"

/* For the two sides' numbers of lines, multiplied */
#define MAX_PAIRS (16 << 20)

/* Two lines that lie at different distances from those before them are this much less alike. */
#define SPACING_PENALTY 0.25

static const struct column columns[] = {
	EFFECT_COLUMNS,
	{ "before", "Per call before", CELL_NUMBER },
	{ "after", "Per call after", CELL_NUMBER },
	{ "line_before", NULL, CELL_COUNT },
	SITE_COLUMNS("Place"),
};

/* @cost is a rough one, in the terms of its group's. */
struct line {
	const char *file;
	int number;
	const struct function *function;
	struct place place;
	struct series instructions;
	double cost;
};

DEFINE_ARRAY(lines, struct line);

static int compare_lines(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return strcmp(a->file, b->file) ?: COMPARE(a->number, b->number);
}

static void add_block(struct lines *lines, const struct block *block, const struct series *runs)
{
	struct line line = { .function = block->function, .place = block->start };
	struct brt_insn insn;
	u32 i;

	for (i = 0; i < block->instructions && place__classify(line.place, &insn); i++) {
		if (place__line(line.place, &line.file, &line.number)) {
			line.file = basename(line.file);
			if (!lines->nr || compare_lines(&line, &lines->at[lines->nr - 1]))
				array__push(lines, line);
			series__add(&lines->at[lines->nr - 1].instructions, runs, 1);
		}
		line.place.offset += insn.len;
	}
}

static struct lines list_lines(const struct comparison *comparison, u32 group, enum side side)
{
	const struct costs *costs = &comparison->changes.costs[side];
	struct lines lines = {};
	size_t nr = 0;

	array__for_each(function, &comparison->groups.all.at[group].members[side]) {
		struct blocks blocks = blocks__of(&costs->flow->blocks, *function);

		array__for_each(block, &blocks)
			if (block->runs)
				add_block(&lines, block,
					  &costs->blocks[block - costs->flow->blocks.at]);
	}
	array__sort(&lines, compare_lines);
	array__for_each(line, &lines)
		if (nr && !compare_lines(line, &lines.at[nr - 1]))
			series__add(&lines.at[nr - 1].instructions, &line->instructions, 1);
		else
			lines.at[nr++] = *line;
	lines.nr = nr;
	array__for_each(line, &lines)
		line->cost = comparison->changes.of[group].cost[side] * line->instructions.total /
			     costs->groups[group].instructions.total;
	return lines;
}

static int spacing(const struct lines *lines, size_t i)
{
	return i ? lines->at[i].number - lines->at[i - 1].number : 0;
}

static double unlikeness(const struct lines *sides, size_t i, size_t j, bool same_build)
{
	const struct line *a = &sides[BEFORE].at[i], *b = &sides[AFTER].at[j];

	if (same_build || strcmp(a->file, b->file))
		return compare_lines(a, b) ? INFINITY : 0;
	return fabs(a->cost - b->cost) +
	       SPACING_PENALTY * fmin(a->cost, b->cost) *
		       (spacing(&sides[BEFORE], i) != spacing(&sides[AFTER], j));
}

/* Either line may be NULL. */
static void add_pair(struct table *table, const struct comparison *comparison, u32 group,
		     const struct line *before, const struct line *after)
{
	const struct series instructions[] = { before ? before->instructions : (struct series){},
					       after ? after->instructions : (struct series){} };
	const struct cost_changes *changes = &comparison->changes;
	struct cost_change change = cost_changes__of_part(changes, group, instructions);
	const struct line *line = after ?: before;
	struct cell cells[ARRAY_SIZE(columns)] = {};
	enum side side;

	if (!change.has_changed || !line)
		return;
	cells[0] = cell__growth(change.effect.value);
	cells[1] = cell__margin(change.effect);
	for (side = BEFORE; side < NR_SIDES; side++)
		cells[2 + side] =
			cell__number(costs__ratio(&changes->costs[side], &instructions[side],
						  &changes->costs[side].groups[group].calls)
					     .value);
	cells[4] = cell__number(before ? (double)before->number : NAN);
	table__add_site(table, cells, false, line->function, line->place, line->place)->interest =
		fabs(change.effect.value);
}

/* Return the least cost of an alignment of the first i and j lines, for each i and j. */
static double *align(const struct lines *sides, bool same_build)
{
	size_t i, j, width = sides[AFTER].nr + 1;
	double *least = xcalloc((sides[BEFORE].nr + 1) * width, sizeof(*least)), *at = least;

	for (i = 0; i <= sides[BEFORE].nr; i++) {
		for (j = 0; j < width; j++, at++) {
			*at = i || j ? INFINITY : 0;
			if (i)
				*at = *(at - width) + sides[BEFORE].at[i - 1].cost;
			if (j)
				*at = fmin(*at, at[-1] + sides[AFTER].at[j - 1].cost);
			if (i && j)
				*at = fmin(*at, *(at - width - 1) + unlikeness(sides, i - 1, j - 1,
									       same_build));
		}
	}
	return least;
}

static void add_lines(struct table *table, const struct comparison *comparison, u32 group,
		      const struct lines *sides)
{
	size_t i = sides[BEFORE].nr, j = sides[AFTER].nr, width = j + 1;
	bool same_build = i && binary__is_same_build(sides[BEFORE].at->place.binary,
						     sides[AFTER].at->place.binary);
	double *least = align(sides, same_build);

	while (i || j) {
		const double *at = &least[i * width + j];
		bool is_gone = !j || (i && *at == *(at - width) + sides[BEFORE].at[i - 1].cost);
		bool is_new = !is_gone && (!i || *at == at[-1] + sides[AFTER].at[j - 1].cost);

		i -= !is_new;
		j -= !is_gone;
		add_pair(table, comparison, group, is_new ? NULL : &sides[BEFORE].at[i],
			 is_gone ? NULL : &sides[AFTER].at[j]);
	}
	free(least);
}

struct table diff_lines(const struct comparison *comparison)
{
	struct table table = TABLE("line_costs", "Lines whose cost has changed", columns);
	struct lines sides[NR_SIDES];
	u32 group;

	for (group = 0; group < comparison->groups.all.nr; group++) {
		if (!comparison__explains(comparison, group))
			continue;
		sides[BEFORE] = list_lines(comparison, group, BEFORE);
		sides[AFTER] = list_lines(comparison, group, AFTER);
		/* A side without line information would make every line new. */
		if (sides[AFTER].nr && sides[BEFORE].nr * sides[AFTER].nr <= MAX_PAIRS &&
		    (sides[BEFORE].nr || !comparison->changes.of[group].cost[BEFORE]))
			add_lines(&table, comparison, group, sides);
		free(sides[BEFORE].at);
		free(sides[AFTER].at);
	}
	table__rank(&table, comparison->options->top);
	return table;
}
