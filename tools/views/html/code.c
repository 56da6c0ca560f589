// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/flow/shares.h"
#include "tools/base/message.h"
#include "tools/views/annotate/listing.h"
#include "tools/views/html/code.h"
#include "tools/views/html/graph.h"

/* Bytes of JSON for all listings, and about how many a line has beside its text */
#define ROOM	      (4 << 20)
#define LINE_OVERHEAD 40

/* A longer listing leaves out what did not run, and a much longer one also what seldom did. */
#define MAX_WHOLE_LINES 1000
#define MAX_LINES	6000

/* The kind of a line that stands for instructions that are left out */
#define LINE_FOLD (LINE_TARGET + 1)

static int compare_runs(const void *left, const void *right)
{
	return COMPARE(*(const u64 *)right, *(const u64 *)left);
}

/* The runs that an instruction without samples needs to be shown */
static u64 least_runs(const struct listing *listing, size_t room)
{
	size_t most = min((size_t)MAX_LINES, room / 4 / LINE_OVERHEAD);
	ARRAY_OF(u64) runs = {};
	u64 least = 1;

	if (listing->lines.nr <= min((size_t)MAX_WHOLE_LINES, most))
		return 0;
	array__for_each(line, &listing->lines)
		if (line->runs)
			array__push(&runs, line->runs);
	array__sort(&runs, compare_runs);
	if (runs.nr > most)
		least = runs.at[most] + 1;
	free(runs.at);
	return least;
}

static struct percent_type local_percent_type(const struct page *page)
{
	struct percent_type type = page->options.percent_type;

	type.global = false;
	return type;
}

static void add_fold(json_object *lines, size_t nr)
{
	json_object *array = json__add_array(lines, NULL);

	json__add_count(array, NULL, LINE_FOLD);
	json__add_count(array, NULL, nr);
}

/* Where a line has the name of its target, if it has one */
static const char *find_target_name(const struct line *line)
{
	const char *mark = line->kind == LINE_TARGET ? "%  " : " <";
	const char *at = line->target.binary ? strstr(line->text, mark) : NULL;

	return at ? at + strlen(mark) : NULL;
}

/* Its kind and text, and for an instruction its address, percentage, runs, start of block and note */
static size_t add_line(struct page *page, json_object *lines, const struct listing *listing,
		       const struct line *line)
{
	const char *name = find_target_name(line);
	json_object *array = json__add_array(lines, NULL);

	json__add_count(array, NULL, line->kind);
	names__add_mention(&page->names, array, line->text, name, line->target.binary,
			   name ? place__symbol(line->target) : NULL);
	if (line->kind == LINE_INSN) {
		json__add_address(array, NULL, line->address);
		json__add_number(array, NULL,
				 listing__percent(listing, line, local_percent_type(page)),
				 line->samples.hits ? 2 : 0);
		json__add_count(array, NULL, line->runs);
		json__add_count(array, NULL, line->starts_block);
		json__add_text(array, NULL, line->note);
	}
	return LINE_OVERHEAD + strnlen(line->text, MAX_TEXT_SIZE);
}

/* A source line waits for the first of its instructions that is shown. */
static void add_lines(struct page *page, json_object *lines, const struct listing *listing,
		      size_t *room)
{
	u64 least = least_runs(listing, *room);
	const struct line *source = NULL;
	size_t folded = 0, used = 0;

	array__for_each(line, &listing->lines) {
		if (line->kind == LINE_SOURCE) {
			source = line;
		} else if (line->kind == LINE_TARGET) {
			used += folded ? 0 : add_line(page, lines, listing, line);
		} else if (used >= *room || (line->runs < least && !line->samples.hits)) {
			folded++;
		} else {
			if (folded)
				add_fold(lines, folded);
			used += source ? add_line(page, lines, listing, source) : 0;
			used += add_line(page, lines, listing, line);
			source = NULL;
			folded = 0;
		}
	}
	if (folded)
		add_fold(lines, folded);
	*room -= min(used, *room);
}

/* Takes over @problem. The page has it wherever it arose, and the terminal once. */
static void add_problem(json_object *object, const char *key, char *problem, bool *told)
{
	if (!problem)
		return;
	json__add_text(object, key, problem);
	if (!*told)
		pr_warn("the page lacks a part: %s", problem);
	*told = true;
	free(problem);
}

void page__add_code(struct page *page, json_object *array)
{
	struct catalog *catalog = page->catalog;
	bool told_of_graph = false, told_of_listing = false;
	const struct flow *flow = catalog->flow;
	size_t i, room = ROOM;

	for (i = 0; i < page->wanted.nr; i++) {
		const struct function *function = page->wanted.at[i];
		json_object *object = json__add_object(array, NULL);
		struct listing listing;
		char *problem = listing__init(&listing, catalog, *function);

		json__add_count(
			object, "index",
			names__index(&page->names, function->place.binary, function->symbol));
		json__add_address(object, "start", function->symbol->start);
		json__add_number(
			object, "share",
			flow__time_share(flow, function->samples, local_percent_type(page)).value,
			6);
		json__add_count(object, "samples", function->samples.hits);
		json__add_flag(object, "counted", flow->ranges);
		if (!problem)
			add_lines(page, json__add_array(object, "lines"), &listing, &room);
		listing__exit(&listing);
		add_problem(object, "noLines", problem, &told_of_listing);
		add_problem(object, "noGraph", page__add_graph(object, flow, function),
			    &told_of_graph);
	}
}
