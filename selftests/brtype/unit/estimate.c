// SPDX-License-Identifier: GPL-2.0
/* Sampling errors, against values from the textbook formulas and against repeated trials. */
#include "selftests/brtype/harness/random.h"
#include "tools/analysis/flow/estimate.h"
#include "tools/base/ktap.h"

#define MAX_STACKS 4
#define NR_TRIALS  4000

/* A stack with a y of 0 ends the list. */
struct example {
	const char *name;
	struct {
		u64 x, y;
	} stacks[MAX_STACKS + 1];
	double error, samples;
};

static const struct example ratios[] = {
	/* With equal stacks it is the error of a mean: here that of 1/4, 2/4 and 3/4. */
	{ "stacks of one size", { { 1, 4 }, { 2, 4 }, { 3, 4 } }, 0.25 / 1.7320508, 3 },
	/* sqrt(p * (1 - p) / (n - 1)) */
	{ "single outcomes", { { 0, 1 }, { 1, 1 }, { 1, 1 }, { 0, 1 } }, 0.2886751, 4 },
	{ "a hundred equal outcomes say no more than one",
	  { { 0, 100 }, { 100, 100 }, { 100, 100 }, { 0, 100 } },
	  0.2886751,
	  4 },
	{ "stacks that agree", { { 1, 2 }, { 2, 4 }, { 3, 6 } }, 0, 12.0 * 12 / (4 + 16 + 36) },
	/* The residuals are 30/17, -15/17 and -15/17, and 3/2 of their squares is (45/17)^2. */
	{ "one stack outweighs the others",
	  { { 90, 100 }, { 0, 1 }, { 0, 1 } },
	  45.0 / 17 / 102,
	  102.0 * 102 / 10002 },
	{ "one stack has no error to show", { { 3, 4 } }, NAN, 1 },
	{ "no stack", {}, NAN, 0 },
};

static const struct example parts[] = {
	/* The mean of 1/2, 0, 0 and 1/2 */
	{ "stacks without the part count too",
	  { { 2, 4 }, { 0, 4 }, { 0, 4 }, { 2, 4 } },
	  0.2886751 / 2,
	  2 },
	/* The mean of 1, 0, 0 and 0 */
	{ "a part in one stack", { { 8, 8 }, { 0, 8 }, { 0, 8 }, { 0, 8 } }, 0.25, 1 },
	{ "a part that is the whole", { { 5, 5 }, { 5, 5 } }, 0, 2 },
};

/* Agresti and Coull add two hits and two misses, which makes these totals 100. */
static const struct {
	u64 own, total;
	double error;
} shares[] = { { 48, 96, 0.05 }, { 8, 96, 0.03 }, { 0, 96, 0.014 }, { 96, 96, 0.014 } };

static bool is_near(double value, double expected)
{
	return isnan(expected) ? isnan(value) : fabs(value - expected) < 1e-6;
}

static bool agrees(struct estimate estimate, double error, double samples)
{
	if (is_near(estimate.error, error) && is_near(estimate.samples, samples))
		return true;
	ktap_diag("error %.7f, samples %.7f", estimate.error, estimate.samples);
	return false;
}

/* The outcomes come one at a time, as they do from a stack's entries. */
static bool ratio_agrees(const struct example *example)
{
	struct ratio ratio = {};

	for (size_t i = 0; example->stacks[i].y; i++)
		for (u64 n = 0; n < example->stacks[i].y; n++)
			ratio__add(&ratio, &example->stacks[i], n < example->stacks[i].x, 1);
	return agrees(ratio__estimate(ratio, 0), example->error, example->samples);
}

static bool part_agrees(const struct example *example)
{
	struct ratio part = {}, whole = {};

	for (size_t i = 0; example->stacks[i].y; i++) {
		ratio__add(&whole, &example->stacks[i], 0, example->stacks[i].y);
		for (u64 n = 0; n < example->stacks[i].x; n++)
			ratio__add_part(&part, &example->stacks[i], 1, example->stacks[i].y);
	}
	return agrees(ratio__estimate_part(part, whole, 0), example->error, example->samples);
}

/* Each stack is from a phase in which a branch is taken in 10% or in 70% of its runs. */
static bool margin_holds_the_truth(void)
{
	static const char stacks[200];
	struct ratio ratio = {};
	u64 all_taken = 0, all_runs = 0;
	struct estimate estimate;

	for (size_t i = 0; i < sizeof(stacks); i++) {
		u64 runs = 10 * (1 + random_below(20)),
		    taken = runs / 10 * (random_below(2) ? 1 : 7);

		ratio__add(&ratio, &stacks[i], taken, runs);
		all_taken += taken;
		all_runs += runs;
	}
	estimate = ratio__estimate(ratio, share_of(all_taken, all_runs));
	return fabs(estimate.value - 0.4) <= estimate__margin(estimate);
}

int main(void)
{
	unsigned int held = 0;

	ktap_begin(ARRAY_SIZE(ratios) + ARRAY_SIZE(parts) + ARRAY_SIZE(shares) + 1);
	for (size_t i = 0; i < ARRAY_SIZE(ratios); i++)
		ktap_result(ratio_agrees(&ratios[i]), "%s", ratios[i].name);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		ktap_result(part_agrees(&parts[i]), "%s", parts[i].name);
	for (size_t i = 0; i < ARRAY_SIZE(shares); i++) {
		u64 own = shares[i].own, total = shares[i].total;

		ktap_result(agrees(estimate__of_samples(share_of(own, total), own, total),
				   shares[i].error, (double)own),
			    "%llu of %llu samples", own, total);
	}

	/* Chance moves the count by 0.35 points. */
	for (unsigned int trial = 0; trial < NR_TRIALS; trial++)
		held += margin_holds_the_truth();
	ktap_result(fabs(share_of(held, NR_TRIALS) - 0.95) < 0.02,
		    "the margin holds the true share 19 times in 20: %u of %u", held, NR_TRIALS);
	return ktap_end();
}
