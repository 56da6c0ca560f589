/* SPDX-License-Identifier: GPL-2.0 */
/* What has changed between two recordings, by more than noise. */
#ifndef BRTYPE_TOOLS_VIEWS_DIFF_DIFF_H
#define BRTYPE_TOOLS_VIEWS_DIFF_DIFF_H

#include "tools/views/caveats.h"
#include "tools/views/diff/verdict.h"
#include "tools/views/report/report.h"

/**
 * struct diff - the places in its tables are those of AFTER, but for what only BEFORE has
 * @verdict: on the cost
 * @costs: the tables that explain it
 * @tables: the other changes
 * @caveats: of both
 */
struct diff {
	struct verdict verdict;
	struct tables costs;
	struct tables tables;
	struct texts caveats;
};

/* Return false, after a message, if a filter names what ran on neither side. */
bool diff__check_filters(const struct flow *flows, const struct report_options *options);

/* @flows has one for each side. @limit is as in struct verdict. The totals are added to any @root. */
void diff__init(struct diff *diff, struct flow *flows, const struct report_options *options,
		double limit, json_object *root);
void diff__exit(struct diff *diff);

#endif /* BRTYPE_TOOLS_VIEWS_DIFF_DIFF_H */
