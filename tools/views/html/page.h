/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One HTML file that needs nothing else. All that comes from a recording is in
 * it as JSON, which page.js shows as text and never as markup.
 */
#ifndef BRTYPE_TOOLS_VIEWS_HTML_PAGE_H
#define BRTYPE_TOOLS_VIEWS_HTML_PAGE_H

#include "tools/views/annotate/catalog.h"
#include "tools/views/html/names.h"
#include "tools/views/report/report.h"
#include "tools/views/table.h"

/* Rows in a table, unless the user says otherwise */
#define PAGE_ROWS 1000

/* @wanted are the functions that the first rows of the tables lead to. */
struct page {
	struct catalog *catalog;
	struct report_options options;
	json_object *root;
	json_object *facts;
	json_object *tabs;
	struct names names;
	struct function_list wanted;
};

/* @catalog has the code that the page shows. @first is the tab that it opens with, or NULL. */
void page__init(struct page *page, struct catalog *catalog, const struct report_options *options,
		const char *title, const char *first, const struct texts *caveats);

/* A line of the summary: the figures of a recording, under @name */
void page__add_recording(struct page *page, const char *name, const struct flow *flow);

void page__add_tab(struct page *page, const char *name, const struct table *tables, size_t nr);

/* Add its name to @array, as names__add_mention() does. */
void page__add_function(struct page *page, json_object *array, const struct function *function);

/* Add the code and the flame graph, and write the file. Return false after a message. */
bool page__finish(struct page *page, const char *path);

#endif /* BRTYPE_TOOLS_VIEWS_HTML_PAGE_H */
