/* SPDX-License-Identifier: GPL-2.0 */
/* Which functions of two recordings are the same. */
#ifndef BRTYPE_TOOLS_VIEWS_DIFF_GROUPS_H
#define BRTYPE_TOOLS_VIEWS_DIFF_GROUPS_H

#include "tools/analysis/flow/flow.h"
#include "tools/views/table.h"

enum side {
	BEFORE,
	AFTER,
	NR_SIDES,
};

/*
 * The functions that have one name, with the clones and cold parts that a
 * compiler made of them. @pooled ones have no names that can be compared.
 */
struct function_group {
	ARRAY_OF(struct function *) members[NR_SIDES];
	bool pooled;
};

/* @of has each function's index in @all. */
struct function_groups {
	ARRAY_OF(struct function_group) all;
	u32 *of[NR_SIDES];
};

/* What the user should know of the match is added to @caveats. */
void function_groups__init(struct function_groups *groups, struct flow *flows,
			   struct texts *caveats);
void function_groups__exit(struct function_groups *groups);

/* Where code can be read on one side only, the instructions of the two are of different wholes. */
bool function_groups__count_alike(const struct function_groups *groups);

/* The member that names the group: the hottest, from AFTER if there is one */
const struct function *function_group__leader(const struct function_group *group);

/* The function in AFTER whose code corresponds to that of a member in BEFORE, or NULL */
const struct function *function_group__counterpart(const struct function_group *group,
						   const struct function *before);

/* Whether offsets in the two mean the same */
bool binary__is_same_build(const struct binary *a, const struct binary *b);

#endif /* BRTYPE_TOOLS_VIEWS_DIFF_GROUPS_H */
