/* SPDX-License-Identifier: GPL-2.0 */
/* How the entries, or their instructions, divide among groups of steps. */
#ifndef BRTYPE_TOOLS_ANALYSIS_FLOW_SHARES_H
#define BRTYPE_TOOLS_ANALYSIS_FLOW_SHARES_H

#include "tools/analysis/flow/estimate.h"
#include "tools/analysis/flow/flow.h"

/* What each entry of a step adds to a group. With no @amount, @group does not matter. */
struct part {
	u32 group;
	u32 amount;
};

/*
 * @parts has one for each step. Return each group's share of what all of them
 * get, for the caller to free.
 */
struct estimate *flow__shares(const struct flow *flow, const struct part *parts, size_t nr_groups);

/* The share of all samples that these are, by period or by hits */
struct estimate flow__time_share(const struct flow *flow, struct weight samples,
				 struct percent_type type);

#endif /* BRTYPE_TOOLS_ANALYSIS_FLOW_SHARES_H */
