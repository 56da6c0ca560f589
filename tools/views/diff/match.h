/* SPDX-License-Identifier: GPL-2.0 */
/* Which conditional branches of two recordings are the same. */
#ifndef BRTYPE_TOOLS_VIEWS_DIFF_MATCH_H
#define BRTYPE_TOOLS_VIEWS_DIFF_MATCH_H

#include "tools/views/diff/groups.h"

/* A compiler may swap the two ways of a branch. */
enum polarity {
	POLARITY_SAME,
	POLARITY_INVERTED,
	POLARITY_UNKNOWN,
};

/* The blocks that end in the branch, both of which ran */
struct match {
	u32 block[NR_SIDES];
	enum polarity polarity;
};

DEFINE_ARRAY(matches, struct match);

/* The caller frees the array. */
struct matches match_branches(const struct flow *flows, const struct function_groups *groups);

#endif /* BRTYPE_TOOLS_VIEWS_DIFF_MATCH_H */
