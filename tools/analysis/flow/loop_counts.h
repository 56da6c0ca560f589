/* SPDX-License-Identifier: GPL-2.0 */
/* What the counts of its blocks say of a loop. */
#ifndef BRTYPE_TOOLS_ANALYSIS_FLOW_LOOP_COUNTS_H
#define BRTYPE_TOOLS_ANALYSIS_FLOW_LOOP_COUNTS_H

#include "tools/analysis/flow/loop.h"

/* Fill in the rest of a loop that has its blocks, its head and its entries. */
void loops__count(struct loops *loops, u32 index);

#endif /* BRTYPE_TOOLS_ANALYSIS_FLOW_LOOP_COUNTS_H */
