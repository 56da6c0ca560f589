// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/flow/series.h"

/* Batches that hold more ticks than this are too even to tell how many. */
#define MAX_SAMPLES 10000.0

struct series *kept_stacks__deal(const struct kept_stacks *kept, size_t nr)
{
	struct series *edges = xcalloc(nr, sizeof(*edges));
	float weight = sqrtf((float)kept->drop_mask + 1);
	u32 i;

	/* The low bits of a lot are those that thin the stacks. */
	array__for_each(stack, &kept->stacks)
		for (i = stack->first; i < stack->first + stack->nr; i++)
			edges[kept->entries.at[i]].batches[stack->lot >> (32 - BATCH_BITS)] +=
				weight;
	return edges;
}

void series__add(struct series *restrict sum, const struct series *restrict part, double weight)
{
	size_t i;

	sum->total += weight * part->total;
	for (i = 0; i < NR_BATCHES; i++)
		sum->batches[i] += (float)weight * part->batches[i];
}

/* Kish's effective size, from the part of the squares that even batches would not have */
double series__samples(const struct series *series)
{
	double sum = 0, squares = 0, excess;
	size_t i;

	for (i = 0; i < NR_BATCHES; i++) {
		sum += series->batches[i];
		squares += (double)series->batches[i] * series->batches[i];
	}
	if (sum <= 0)
		return 0;
	excess = (NR_BATCHES * squares / (sum * sum) - 1) / (NR_BATCHES - 1);
	return 1 / fmax(excess, 1 / MAX_SAMPLES);
}

struct series series__deviations(const struct series *x, const struct series *y)
{
	double ratio = x->total / y->total;
	struct series deviations = {};
	size_t i;

	for (i = 0; i < NR_BATCHES; i++)
		deviations.batches[i] = (float)((x->batches[i] - ratio * y->batches[i]) / y->total);
	return deviations;
}

double series__error(const struct series *series)
{
	double sum = 0, squares = 0;
	size_t i;

	for (i = 0; i < NR_BATCHES; i++) {
		sum += series->batches[i];
		squares += (double)series->batches[i] * series->batches[i];
	}
	return sqrt(fmax(squares - sum * sum / NR_BATCHES, 0) * NR_BATCHES / (NR_BATCHES - 1));
}
