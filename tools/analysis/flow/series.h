/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts that carry their sampling errors through sums. The ticks are dealt into batches by lot,
 * and a count is kept for each batch too. The spread among the batches then gives the error of
 * any sum or ratio, however its terms depend on each other.
 */
#ifndef BRTYPE_TOOLS_ANALYSIS_FLOW_SERIES_H
#define BRTYPE_TOOLS_ANALYSIS_FLOW_SERIES_H

#include "tools/analysis/flow/estimate.h"
#include "tools/analysis/kept.h"

#define BATCH_BITS 6
#define NR_BATCHES (1 << BATCH_BITS)

/* The @batches come from the kept stacks alone, and are scaled to have the variance of @total. */
struct series {
	double total;
	float batches[NR_BATCHES];
};

/* Return the batches of each of the @nr edges, with no totals yet, for the caller to free. */
struct series *kept_stacks__deal(const struct kept_stacks *kept, size_t nr);

void series__add(struct series *sum, const struct series *part, double weight);

/* How many ticks of equal weight a count rests on. Above some hundreds this is rough. */
double series__samples(const struct series *series);

/* What each batch adds to the error of @x over @y, which must not be 0. Such series can be added. */
struct series series__deviations(const struct series *x, const struct series *y);

/* The standard error of the total */
double series__error(const struct series *series);

#endif /* BRTYPE_TOOLS_ANALYSIS_FLOW_SERIES_H */
