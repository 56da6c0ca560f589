/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How far two figures can differ with nothing changed. Part of that is sampling
 * error, which more samples reduce. The rest is drift, which they do not: the
 * machine's load and the placement of memory differ from run to run.
 */
#ifndef BRTYPE_TOOLS_VIEWS_DIFF_NOISE_H
#define BRTYPE_TOOLS_VIEWS_DIFF_NOISE_H

#include "tools/analysis/flow/estimate.h"

/* Each takes the number of comparisons in its table, of which chance should pass none. */

/* For shares of time, of instructions and of entries */
double noise__of_share(struct estimate a, struct estimate b, size_t nr_compared);

double noise__of_taken(struct estimate a, struct estimate b, size_t nr_compared);
double noise__of_trips(struct estimate a, struct estimate b, size_t nr_compared);

/* For the relative change in a cost, which has this relative @error and rests on so many @samples */
double noise__of_cost(double error, double samples, size_t nr_compared);

/* For a single figure, which is 0 if nothing has changed */
bool noise__is_passed(struct estimate change);

#endif /* BRTYPE_TOOLS_VIEWS_DIFF_NOISE_H */
