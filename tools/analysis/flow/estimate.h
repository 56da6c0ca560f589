/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Figures with their sampling errors. The entries of one stack are neighbours in
 * time and say much the same, so it is the stacks that count as independent.
 */
#ifndef BRTYPE_TOOLS_ANALYSIS_FLOW_ESTIMATE_H
#define BRTYPE_TOOLS_ANALYSIS_FLOW_ESTIMATE_H

#include <math.h>

#include "lib/base.h"

/* With fewer samples than this, the error is itself uncertain. */
#define MIN_SAMPLES 16

/* @error is the standard error. @samples is how many of equal weight it rests on. */
struct estimate {
	double value;
	double error;
	double samples;
};

#define NO_ESTIMATE ((struct estimate){ NAN, NAN, 0 })

/* The sums for the error of a total x over a total y. A zeroed one is empty. */
struct ratio {
	const void *stack;
	u64 x, y; /* in that stack */
	u64 nr_stacks;
	double sum_x, sum_y, sum_xx, sum_xy, sum_yy;
};

/* Add the latest stack to the sums, and go on to @stack. */
void ratio__turn(struct ratio *ratio, const void *stack);

/* All that one stack adds must come together. */
static inline void ratio__add(struct ratio *ratio, const void *stack, u64 x, u64 y)
{
	if (unlikely(ratio->stack != stack))
		ratio__turn(ratio, stack);
	ratio->x += x;
	ratio->y += y;
}

/* For a share of a whole, of which @stack has @whole */
static inline void ratio__add_part(struct ratio *ratio, const void *stack, u64 part, u64 whole)
{
	ratio__add(ratio, stack, part, 0);
	ratio->y = whole;
}

/* @value may come from more stacks than @ratio has seen; the error is then an upper limit. */
struct estimate ratio__estimate(struct ratio ratio, double value);

/* The same for a share. @whole has every stack's whole as its y. */
struct estimate ratio__estimate_part(struct ratio part, struct ratio whole, double value);

/* For the share @value of @total independent samples, of which it has @own */
struct estimate estimate__of_samples(double value, u64 own, u64 total);

static inline bool estimate__is_thin(struct estimate estimate)
{
	return estimate.samples < MIN_SAMPLES;
}

/* Half the width of the 95% interval */
static inline double estimate__margin(struct estimate estimate)
{
	return 1.96 * estimate.error;
}

/* NAN if there is no whole */
static inline double share_of(u64 part, u64 whole)
{
	return whole ? (double)part / (double)whole : NAN;
}

#endif /* BRTYPE_TOOLS_ANALYSIS_FLOW_ESTIMATE_H */
