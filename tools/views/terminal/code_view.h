/* SPDX-License-Identifier: GPL-2.0 */
/* The browser's view of one listing. */
#ifndef BRTYPE_TOOLS_VIEWS_TERMINAL_CODE_VIEW_H
#define BRTYPE_TOOLS_VIEWS_TERMINAL_CODE_VIEW_H

#include "tools/views/annotate/listing.h"
#include "tools/views/terminal/screen.h"

/* What the keys switch, in all views alike */
struct view_settings {
	struct percent_type percent_type;
	bool source;
	bool arrows;
};

/* @rows are the indexes of the lines that the settings show. */
struct code_view {
	struct listing listing;
	const struct view_settings *settings;
	ARRAY_OF(size_t) rows;
	struct scroller scroller;
};

/* Return as listing__init() does. The cursor starts at the hottest line. */
char *code_view__init(struct code_view *view, struct catalog *catalog, struct function function,
		      const struct view_settings *settings);
void code_view__exit(struct code_view *view);

/* Call it after the settings change. */
void code_view__update(struct code_view *view);

void code_view__draw(struct code_view *view, const char *mode, const char *status);

const struct line *code_view__current(const struct code_view *view);
void code_view__go_to(struct code_view *view, size_t line);

/* These return false if there is no such line. */
bool code_view__go_to_hottest(struct code_view *view);

/* The next line in the order of heat if @step is 1, the one before if it is -1; it wraps. */
bool code_view__step_heat(struct code_view *view, int step);

bool code_view__row_has(const struct code_view *view, size_t row, const char *text);

#endif /* BRTYPE_TOOLS_VIEWS_TERMINAL_CODE_VIEW_H */
