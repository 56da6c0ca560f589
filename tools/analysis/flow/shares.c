// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/flow/shares.h"

static void add_cluster(const struct kept_stacks *kept, const struct kept_stack *last,
			const struct part *parts, struct ratio *ratios, struct ratio *whole)
{
	const struct kept_stack *stack = kept_stack__cluster(last);
	const u32 *steps = &kept->entries.at[stack->first];
	u32 i, nr = last->first + last->nr - stack->first;
	u64 sum = 0;

	for (i = 0; i < nr; i++)
		sum += parts[steps[i]].amount;
	ratio__add(whole, stack, 0, sum);
	for (i = 0; i < nr; i++)
		if (parts[steps[i]].amount)
			ratio__add_part(&ratios[parts[steps[i]].group], stack,
					parts[steps[i]].amount, sum);
}

struct estimate *flow__shares(const struct flow *flow, const struct part *parts, size_t nr_groups)
{
	const struct kept_stacks *kept = &flow->profile->kept;
	struct estimate *shares = xcalloc(nr_groups, sizeof(*shares));
	struct ratio *ratios = xcalloc(nr_groups, sizeof(*ratios)), whole = {};
	u64 *sums = xcalloc(nr_groups, sizeof(*sums)), total = 0;
	size_t i;

	for (i = 0; i < flow->steps.nr; i++) {
		if (!parts[i].amount)
			continue;
		sums[parts[i].group] += parts[i].amount * flow->steps.at[i].count;
		total += parts[i].amount * flow->steps.at[i].count;
	}
	array__for_each(stack, &kept->stacks)
		if (stack + 1 == kept->stacks.at + kept->stacks.nr || !stack[1].earlier)
			add_cluster(kept, stack, parts, ratios, &whole);
	for (i = 0; i < nr_groups; i++)
		shares[i] = ratio__estimate_part(ratios[i], whole, share_of(sums[i], total));
	free(ratios);
	free(sums);
	return shares;
}

struct estimate flow__time_share(const struct flow *flow, struct weight samples,
				 struct percent_type type)
{
	struct weight all = flow->event ? flow->event->samples : (struct weight){};

	/* Some recordings give every sample a period of 0. */
	type.hits |= !all.period;
	return estimate__of_samples(
		share_of(weight__value(samples, type), weight__value(all, type)), samples.hits,
		all.hits);
}
