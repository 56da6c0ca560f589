/* SPDX-License-Identifier: GPL-2.0 */
/* The terminal browser: the list of functions or a view, and a stack of listings on top of it. */
#ifndef BRTYPE_TOOLS_VIEWS_TERMINAL_TERMINAL_H
#define BRTYPE_TOOLS_VIEWS_TERMINAL_TERMINAL_H

#include "tools/views/annotate/catalog.h"
#include "tools/views/view.h"

/* Rows in a table, unless the user says otherwise */
#define TERMINAL_ROWS 1000

/* In place of a view */
#define TERMINAL_LIST NR_VIEWS

/*
 * The browser starts in @function, or if that is NULL in @view.
 * @options are for the views.
 */
struct terminal_start {
	const struct function *function;
	enum view_kind view;
	struct report_options options;
	bool with_source;
};

/* Whether standard output can show it */
bool terminal__is_present(void);

/* Browse until the user leaves. Return false after a message. */
bool terminal__browse(struct catalog *catalog, const struct terminal_start *start);

#endif /* BRTYPE_TOOLS_VIEWS_TERMINAL_TERMINAL_H */
