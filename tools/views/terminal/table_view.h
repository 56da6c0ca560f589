/* SPDX-License-Identifier: GPL-2.0 */
/* The browser's view of the tables of one of the report's views. */
#ifndef BRTYPE_TOOLS_VIEWS_TERMINAL_TABLE_VIEW_H
#define BRTYPE_TOOLS_VIEWS_TERMINAL_TABLE_VIEW_H

#include "tools/views/table.h"
#include "tools/views/terminal/screen.h"

#define TABLE_VIEW_FIRST_ROW 2 /* below a heading and the columns' titles */

/* @titles is the line that names its table's columns. @place has no binary if it leads nowhere. */
struct table_line {
	char *text;
	size_t titles;
	struct place place;
	attr_t style;
};

/* A zeroed one has not been built. @shift is how many bytes are scrolled out to the left. */
struct table_view {
	ARRAY_OF(struct table_line) lines;
	struct texts legend;
	struct scroller scroller;
	size_t shift;
};

/* There must be a table. */
void table_view__init(struct table_view *view, const struct tables *tables);
void table_view__exit(struct table_view *view);

void table_view__draw(struct table_view *view, const char *title, const char *mode,
		      const char *status);

/* Scroll sideways; @step is 1 or -1. */
void table_view__shift(struct table_view *view, int step);

#endif /* BRTYPE_TOOLS_VIEWS_TERMINAL_TABLE_VIEW_H */
