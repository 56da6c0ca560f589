/* SPDX-License-Identifier: GPL-2.0 */
/* Which way conditional branches go, and whether that follows a pattern. */
#ifndef BRTYPE_TOOLS_ANALYSIS_FLOW_OUTCOMES_H
#define BRTYPE_TOOLS_ANALYSIS_FLOW_OUTCOMES_H

#include "tools/analysis/flow/estimate.h"
#include "tools/analysis/flow/flow.h"

/**
 * struct outcomes - of the conditional branch at the end of one block
 * @block: its index, which the caller sets
 * @taken: the share of its runs
 * @misses: the share that the best of a few simple predictors gets wrong, or NAN if
 *	the stacks hold too few runs in a row to tell. No CPU was measured for it.
 * @timing: what hardware says of the runs in which it was taken
 */
struct outcomes {
	u32 block;
	struct estimate taken;
	double misses;
	struct timing timing;
};

/* Fill in @nr of them. Without @predict, which takes longer, their @misses are NAN. */
void flow__measure_outcomes(const struct flow *flow, struct outcomes *outcomes, size_t nr,
			    bool predict);

#endif /* BRTYPE_TOOLS_ANALYSIS_FLOW_OUTCOMES_H */
