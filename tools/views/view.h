/* SPDX-License-Identifier: GPL-2.0 */
/* The views of a flow. Each answers one question, in one table or a few. */
#ifndef BRTYPE_TOOLS_VIEWS_VIEW_H
#define BRTYPE_TOOLS_VIEWS_VIEW_H

#include "tools/analysis/flow/flow.h"
#include "tools/views/report/report.h"
#include "tools/views/table.h"

enum view_kind {
	VIEW_BRANCHES,
	VIEW_FUNCTIONS,
	VIEW_LOOPS,
	VIEW_BIAS,
	VIEW_CALLS,
	NR_VIEWS,
};

typedef struct tables view_fn(struct flow *flow, const struct report_options *options);

view_fn view_branches, view_functions, view_loops, view_bias, view_calls;

/* @name is as --view takes it. */
struct view {
	const char *name;
	view_fn *build;
};

extern const struct view views[NR_VIEWS];

/* Return 0, or -EINVAL after a message. */
int view_kind__parse(enum view_kind *kind, const char *name);

#endif /* BRTYPE_TOOLS_VIEWS_VIEW_H */
