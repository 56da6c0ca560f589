/* SPDX-License-Identifier: GPL-2.0 */
/* How many iterations a loop makes for each time that it is entered. */
#ifndef BRTYPE_TOOLS_ANALYSIS_FLOW_TRIPS_H
#define BRTYPE_TOOLS_ANALYSIS_FLOW_TRIPS_H

#include "tools/analysis/flow/estimate.h"
#include "tools/analysis/flow/loop.h"

/**
 * struct trips - a loop's trip count. A figure that the stacks cannot give is NAN.
 * @mean: NAN if too few exits were seen, or no fair sample of them
 * @counted: @mean comes from visits that stacks hold from entry to exit. If
 *	not, it is the iterations that were seen over the exits that were seen.
 * @at_least: a lower bound on the mean: that of the parts of visits that stacks hold
 * @p10: a tenth of the visits have no more iterations than this
 * @median: half have
 * @p90: nine tenths have
 * @longest: the most iterations of one visit that any stack holds
 * @whole_visits: how many the kept stacks hold from entry to exit
 */
struct trips {
	struct estimate mean;
	bool counted;
	double at_least;
	double p10;
	double median;
	double p90;
	u32 longest;
	u64 whole_visits;
};

/* Return one for each loop, for the caller to free. */
struct trips *loops__trips(const struct loops *loops);

#endif /* BRTYPE_TOOLS_ANALYSIS_FLOW_TRIPS_H */
