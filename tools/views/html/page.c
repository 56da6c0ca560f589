// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/flow/estimate.h"
#include "tools/base/escape.h"
#include "tools/base/message.h"
#include "tools/base/version.h"
#include "tools/views/caveats.h"
#include "tools/views/html/code.h"
#include "tools/views/html/file.h"
#include "tools/views/html/flame.h"
#include "tools/views/html/page.h"
#include "tools/views/site.h"

/* Each function costs a run of objdump and one of dot. */
#define HOT_FUNCTIONS 40
#define LINKED_ROWS   5

void page__init(struct page *page, struct catalog *catalog, const struct report_options *options,
		const char *title, const char *first, const struct texts *caveats)
{
	json_object *root = json__begin(), *list = json__add_array(root, "caveats");
	struct texts notes = caveats__with_warnings(caveats);

	*page = (struct page){ catalog,
			       *options,
			       root,
			       json__add_array(root, "recordings"),
			       json__add_array(root, "tabs"),
			       { json__add_array(root, "functions") } };
	json__add_name(root, "title", title);
	json__add_text(root, "first", first);
	json__add_text(root, "version", BRTYPE_VERSION);
	json__add_text(root, "thin", thin_meaning);
	array__for_each(note, &notes)
		json__add_text(list, NULL, *note);
	texts__exit(&notes);
}

void page__add_recording(struct page *page, const char *name, const struct flow *flow)
{
	json_object *object = json__add_object(page->facts, NULL);
	const struct profile *profile = flow->profile;

	json__add_name(object, "name", name);
	json__add_name(object, "event", flow->event ? flow->event->name : "none");
	json__add_count(object, "samples", profile->nr_records);
	json__add_count(object, "entries", profile->entries.hits);
	json__add_number(object, "depth", share_of(profile->entries.hits, profile->nr_stacks), 0);
}

void page__add_function(struct page *page, json_object *array, const struct function *function)
{
	char *name = escape_text(function__name(function));

	names__add_mention(&page->names, array, name, name, function->place.binary,
			   function->symbol);
	free(name);
}

/* Return NULL if it names no code, or code of the other recording of a diff. */
static struct function *function_of(struct flow *flow, const struct cell *cell)
{
	const struct binaries *binaries = &flow->profile->binaries;
	const struct binary *binary = cell->place.binary;

	if (!binary || binary->index >= binaries->all.nr ||
	    binaries->all.at[binary->index] != binary)
		return NULL;
	return functions__get(&flow->functions, cell->place);
}

/* A cell is its text and its value, and if it names code, an address. */
static void add_cell(struct page *page, json_object *array, const struct cell *cell,
		     enum cell_format format, bool wants_code)
{
	struct function *function = function_of(page->catalog->flow, cell);
	char *raw = cell__format(cell, format), *text = escape_text(raw);
	struct symbol *symbol = NULL;

	if (cell->place.binary)
		symbol = function ? function->symbol : place__symbol(cell->place);
	names__add_mention(&page->names, array, text, text, cell->place.binary, symbol);
	json__add_number(array, NULL, cell->value, format == CELL_COUNT ? 0 : 6);
	if (cell->place.binary)
		json__add_address(array, NULL, place__address(cell->place));
	if (function && wants_code && function__passes(function, &page->options))
		array__push(&page->wanted, function);
	free(text);
	free(raw);
}

static void add_column(json_object *object, const struct column *column)
{
	json__add_text(object, "title", column->title);
	json__add_text(object, "meaning", column->meaning);
	json__add_flag(object, "number", !cell_format__is_text(column->format));
	json__add_flag(object, "share",
		       column->format == CELL_SHARE || column->format == CELL_PERCENT);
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
	json_object *tab, *list;
	size_t i = 0;

	while (i < nr && !table__is_shown(&tables[i]))
		i++;
	if (i == nr)
		return;
	tab = json__add_object(page->tabs, NULL);
	list = json__add_array(tab, "tables");
	json__add_text(tab, "name", name);
	for (; i < nr; i++)
		if (table__is_shown(&tables[i]))
			add_table(page, json__add_object(list, NULL), &tables[i]);
}

/* Leave the hottest functions and the wanted ones in @wanted, the hottest first. */
static void choose_functions(struct page *page)
{
	struct function_list hot = flow__hot_functions(page->catalog->flow, &page->options);
	size_t nr_hot = 0, nr = 0;

	array__for_each(function, &hot)
		if ((*function)->symbol && nr_hot++ < HOT_FUNCTIONS)
			array__push(&page->wanted, *function);
	free(hot.at);

	function_list__sort(&page->wanted, page->options.percent_type);
	array__for_each(function, &page->wanted)
		if ((*function)->symbol && (!nr || *function != page->wanted.at[nr - 1]))
			page->wanted.at[nr++] = *function;
	page->wanted.nr = nr;
}

static void explain_choice(struct page *page)
{
	char *text = xasprintf(
		"To stay small, it has the %d hottest functions%s, and those in the first %d rows of a table.",
		HOT_FUNCTIONS,
		page->options.symbols || page->options.binaries ? " that pass -S and -d" : "",
		LINKED_ROWS);

	json__add_text(page->root, "codeChoice", text);
	free(text);
}

bool page__finish(struct page *page, const char *path)
{
	bool written;

	choose_functions(page);
	explain_choice(page);
	page__add_code(page, json__add_array(page->root, "code"));
	page__add_flame(page, json__add_array(page->root, "flame"));
	written = page_file__write(path, json__compact(page->root));
	if (written && strcmp(path, "-"))
		pr_info("wrote %s; open it in a web browser", path);
	json_object_put(page->root);
	names__exit(&page->names);
	free(page->wanted.at);
	return written;
}
