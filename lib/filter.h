/* SPDX-License-Identifier: GPL-2.0 */
/* The branch filter: what perf's -j words select, on every CPU and from every source. */
#ifndef BRTYPE_LIB_FILTER_H
#define BRTYPE_LIB_FILTER_H

#include "lib/base.h"
#include "uapi/brtype.h"

/**
 * struct brt_filter - a checked branch_sample_type
 * @types: a bit for each PERF_BR_* type that is kept
 * @levels: a bit for each PERF_BR_PRIV_* level that a kept branch may go to
 * @save_type: entries carry their type; otherwise it is 0
 * @save_priv: entries carry their privilege level; otherwise it is 0
 */
struct brt_filter {
	u16 types;
	u8 levels;
	bool save_type;
	bool save_priv;
};

/**
 * brt_filter_init() - check a request and turn it into a filter
 * @filter: filled on success
 * @request: PERF_SAMPLE_BRANCH_* bits, with at least one privilege level, as
 *	the perf core leaves them
 * @visible: the privilege levels, as PERF_SAMPLE_BRANCH_* bits, that the source
 *	can see. Others are accepted beside one of these, and add nothing.
 *
 * Return: 0, -EINVAL for an undefined bit or a request that selects no type,
 * or -EOPNOTSUPP for one that cannot be honoured.
 */
int brt_filter_init(struct brt_filter *filter, u64 request, u64 visible);

/* @priv is the level of the branch's target. */
static inline bool brt_filter_keeps(const struct brt_filter *filter, unsigned int type,
				    unsigned int priv)
{
	return (filter->types >> type) & (filter->levels >> priv) & 1;
}

#endif /* BRTYPE_LIB_FILTER_H */
