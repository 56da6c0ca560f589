/* SPDX-License-Identifier: GPL-2.0 */
/* How much of a function the stacks do not show to have run. */
#ifndef BRTYPE_TOOLS_ANALYSIS_FLOW_COVERAGE_H
#define BRTYPE_TOOLS_ANALYSIS_FLOW_COVERAGE_H

#include "tools/analysis/flow/flow.h"

/* The share of the function's code that no range covers, or NAN if that cannot be told */
double flow__unseen_share(const struct flow *flow, const struct function *function);

#endif /* BRTYPE_TOOLS_ANALYSIS_FLOW_COVERAGE_H */
