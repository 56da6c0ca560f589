// SPDX-License-Identifier: GPL-2.0
#include "tools/views/diff/noise.h"

/* The chance of a false row in a table, at most */
#define FALSE_ALARM 0.01

/* How much faster or slower some code may run, compared with the rest */
#define SPEED_DRIFT 0.10

#define MIN_SHARE_CHANGE 0.005
#define MIN_TAKEN_CHANGE 0.02
#define MIN_TRIPS_CHANGE 0.05 /* of the count */
#define MIN_COST_CHANGE	 0.002

/* What is left of a difference of equal figures */
#define ROUNDING 1e-5

/* In standard errors: Bonferroni's correction, with Chernoff's bound on the normal tail */
static double critical_value(size_t nr_compared)
{
	return sqrt(2 * log((double)max(nr_compared, (size_t)1) / FALSE_ALARM));
}

static double drift_of(double a, double b)
{
	double middle = (a + b) / 2;

	return SPEED_DRIFT * middle * (1 - middle);
}

/* Samples that all agree have no spread, but the next one might have differed by @scale. */
static double error_of(struct estimate estimate, double scale)
{
	return hypot(estimate.error, scale / fmax(estimate.samples, 1));
}

double noise__of_share(struct estimate a, struct estimate b, size_t nr_compared)
{
	return critical_value(nr_compared) * hypot(error_of(a, a.value), error_of(b, b.value)) +
	       drift_of(a.value, b.value) + MIN_SHARE_CHANGE;
}

double noise__of_taken(struct estimate a, struct estimate b, size_t nr_compared)
{
	return critical_value(nr_compared) * hypot(error_of(a, 1), error_of(b, 1)) +
	       drift_of(a.value, b.value) + MIN_TAKEN_CHANGE;
}

double noise__of_trips(struct estimate a, struct estimate b, size_t nr_compared)
{
	return critical_value(nr_compared) * hypot(error_of(a, a.value), error_of(b, b.value)) +
	       MIN_TRIPS_CHANGE * fmin(a.value, b.value);
}

double noise__of_cost(double error, double samples, size_t nr_compared)
{
	return critical_value(nr_compared) * error_of((struct estimate){ 0, error, samples }, 1) +
	       MIN_COST_CHANGE;
}

bool noise__is_passed(struct estimate change)
{
	return fabs(change.value) > critical_value(1) * change.error + ROUNDING;
}
