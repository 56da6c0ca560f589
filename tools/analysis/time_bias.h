/* SPDX-License-Identifier: GPL-2.0 */
/* Whether one recording's computed stacks count slow code too often. */
#ifndef BRTYPE_TOOLS_ANALYSIS_TIME_BIAS_H
#define BRTYPE_TOOLS_ANALYSIS_TIME_BIAS_H

#include "tools/perfdata/sample.h"

/**
 * struct time_bias - a zeroed one is ready
 * @untimed: stacks that no limit of time could end
 * @timed: the other stacks from ticks
 * @cut: those of them that a narrow @depth has ended first
 * @depth: that depth
 * @at_call: the stacks that have left time at a system call
 * @carried: those that go on from one
 */
struct time_bias {
	u64 untimed;
	u64 timed;
	u64 cut;
	u64 depth;
	u64 at_call;
	u64 carried;
};

void time_bias__add(struct time_bias *bias, const struct perfdata_sample *sample);

/* Return a sentence without its capital and its full stop, or NULL if there is nothing to say. */
char *time_bias__explain(const struct time_bias *bias, const char *path);

#endif /* BRTYPE_TOOLS_ANALYSIS_TIME_BIAS_H */
