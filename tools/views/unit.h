/* SPDX-License-Identifier: GPL-2.0 */
/* What a unit of work costs: all that the program does, over the calls of one function. */
#ifndef BRTYPE_TOOLS_VIEWS_UNIT_H
#define BRTYPE_TOOLS_VIEWS_UNIT_H

#include "tools/analysis/flow/costs.h"
#include "tools/views/report/report.h"

/*
 * Return the totals and the functions, for the unit that @options name. If there is a @root, add
 * them to it too.
 */
struct tables view_unit(const struct flow *flow, const struct report_options *options,
			struct texts *caveats, json_object *root);

/* The totals alone, for the @costs before and after a change */
struct table view_totals(const struct costs *costs, const char *unit, json_object *root);

#endif /* BRTYPE_TOOLS_VIEWS_UNIT_H */
