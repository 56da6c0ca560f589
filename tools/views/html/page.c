// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/flow/estimate.h"
#include "tools/analysis/selection.h"
#include "tools/base/message.h"
#include "tools/base/version.h"
#include "tools/views/html/code.h"
#include "tools/views/html/file.h"
#include "tools/views/html/flame.h"
#include "tools/views/html/names.h"
#include "tools/views/html/page.h"

/* Each function costs a run of objdump and one of dot. */
#define HOT_FUNCTIONS 40
#define LINKED_ROWS   5

void page__init(struct page *page, struct catalog *catalog, struct percent_type type,
		const char *title, const char *first, const struct texts *caveats)
{
	json_object *root = json__begin(), *list = json__add_array(root, "caveats");

	*page = (struct page){ catalog, type, root, json__add_array(root, "recordings"),
			       json__add_array(root, "tabs") };
	json__add_name(root, "title", title);
	json__add_text(root, "first", first);
	json__add_text(root, "version", BRTYPE_VERSION);
	json__add_text(root, "thin", thin_meaning);
	array__for_each(caveat, caveats)
		json__add_text(list, NULL, *caveat);
}

void page__add_recording(struct page *page, const char *name, const struct flow *flow)
{
	json_object *object = json__add_object(page->facts, NULL);
	const struct profile *profile = flow->profile;

	json__add_name(object, "name", name);
	json__add_name(object, "event", flow->event ? flow->event->name : "none");
	json__add_count(object, "samples", profile->nr_samples);
	json__add_count(object, "entries", profile->entries.hits);
	json__add_number(object, "depth", share_of(profile->entries.hits, profile->nr_stacks), 0);
}

/* A cell is its text and its value; or its text, null, a function's index and an address. */
static void add_cell(struct page *page, json_object *array, const struct cell *cell,
		     enum cell_format format, bool wants_code)
{
	struct flow *flow = page->catalog->flow;
	const struct binaries *binaries = &flow->profile->binaries;
	const struct binary *binary = cell->place.binary;
	char *text = cell__format(cell, format);
	struct function *function;

	json__add_name(array, NULL, text);
	json__add_number(array, NULL, cell->value, format == CELL_COUNT ? 0 : 6);
	free(text);
	/* A diff also names code of the other recording. */
	if (!binary || binary->index >= binaries->all.nr ||
	    binaries->all.at[binary->index] != binary)
		return;
	function = functions__get(&flow->functions, cell->place);
	json__add_count(array, NULL, function->index);
	json__add_address(array, NULL, place__address(cell->place));
	if (wants_code)
		array__push(&page->wanted, function);
}

static void add_column(json_object *object, const struct column *column)
{
	json__add_text(object, "title", column->title);
	json__add_text(object, "meaning", column->meaning);
	json__add_flag(object, "number", column->format != CELL_TEXT);
	json__add_flag(object, "share", column->format == CELL_SHARE);
}

static void add_table(struct page *page, json_object *object, const struct table *table)
{
	json_object *columns = json__add_array(object, "columns");
	json_object *rows = json__add_array(object, "rows"),
		    *thin = json__add_array(object, "thin");
	ARRAY_OF(size_t) shown = {};
	size_t i;

	json__add_text(object, "title", table->title);
	json__add_text(object, "empty", table->if_empty);
	json__add_count(object, "total", max(table->total, table->rows.nr));
	for (i = 0; i < table->nr_columns; i++)
		if (table__shows(table, i))
			array__push(&shown, i);
	array__for_each(column, &shown)
		add_column(json__add_object(columns, NULL), &table->columns[*column]);
	for (i = 0; i < table->rows.nr; i++) {
		json_object *cells = json__add_array(rows, NULL);

		json__add_count(thin, NULL, table->rows.at[i].thin);
		array__for_each(column, &shown)
			add_cell(page, json__add_array(cells, NULL),
				 &table->rows.at[i].cells[*column], table->columns[*column].format,
				 i < LINKED_ROWS);
	}
	free(shown.at);
}

void page__add_tab(struct page *page, const char *name, const struct table *tables, size_t nr)
{
	json_object *tab = json__add_object(page->tabs, NULL),
		    *list = json__add_array(tab, "tables");
	size_t i;

	json__add_text(tab, "name", name);
	for (i = 0; i < nr; i++)
		add_table(page, json__add_object(list, NULL), &tables[i]);
}

static int compare_heat(const void *left, const void *right, void *type)
{
	const struct function *a = *(void *const *)left, *b = *(void *const *)right;

	return function__compare_heat(a, b, *(struct percent_type *)type);
}

/* Leave the hottest functions and the wanted ones in @wanted, the hottest first. */
static void choose_functions(struct page *page)
{
	struct catalog *catalog = page->catalog;
	ARRAY_OF(struct function *) hot = {};
	size_t i, nr = 0;

	array__for_each(function, &catalog->flow->functions.all)
		if ((*function)->symbol &&
		    ((*function)->samples.hits || (*function)->instructions) &&
		    binary__is_selected((*function)->place.binary, catalog->selection))
			array__push(&hot, *function);
	array__sort_with(&hot, compare_heat, &page->percent_type);
	for (i = 0; i < hot.nr && i < HOT_FUNCTIONS; i++)
		array__push(&page->wanted, hot.at[i]);
	free(hot.at);

	array__sort_with(&page->wanted, compare_heat, &page->percent_type);
	array__for_each(function, &page->wanted)
		if ((*function)->symbol && (!nr || *function != page->wanted.at[nr - 1]))
			page->wanted.at[nr++] = *function;
	page->wanted.nr = nr;
}

bool page__finish(struct page *page, const char *path)
{
	bool written;

	choose_functions(page);
	page__add_code(json__add_array(page->root, "code"), page->catalog, page->wanted.at,
		       page->wanted.nr, page->percent_type);
	page__add_flame(json__add_array(page->root, "flame"), page->catalog->flow,
			page->percent_type);
	written = page_file__write(path, json__compact(page->root));
	if (written && strcmp(path, "-"))
		pr_info("wrote %s; open it in a web browser", path);
	json_object_put(page->root);
	free(page->wanted.at);
	return written;
}
