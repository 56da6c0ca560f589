/* SPDX-License-Identifier: GPL-2.0 */
/* What has changed between two recordings, by more than noise. */
#ifndef BRTYPE_TOOLS_VIEWS_DIFF_DIFF_H
#define BRTYPE_TOOLS_VIEWS_DIFF_DIFF_H

#include "tools/views/caveats.h"
#include "tools/views/diff/groups.h"
#include "tools/views/report/report.h"

/* The places in the tables are those of AFTER, but for what only BEFORE has. */
struct diff {
	struct tables tables;
	struct texts caveats;
};

/* Return false, after a message, if a filter names what ran on neither side. */
bool diff__check_filters(const struct flow *flows, const struct report_options *options);

/* @flows has one for each side. */
void diff__init(struct diff *diff, struct flow *flows, const struct report_options *options);
void diff__exit(struct diff *diff);

#endif /* BRTYPE_TOOLS_VIEWS_DIFF_DIFF_H */
