// SPDX-License-Identifier: GPL-2.0
/* The noise of brtype diff, against the allowances that its manual states and against trials. */
#include "selftests/brtype/harness/random.h"
#include "tools/base/ktap.h"
#include "tools/views/diff/noise.h"

/* In standard errors, for a false alarm in 100 tables: sqrt(2 ln(100 n)) for n comparisons */
#define FOR_1	3.0348543
#define FOR_100 4.2919321

#define MANY INFINITY

#define NR_TABLES 1000
#define NR_ROWS	  20

/* Errors of 3 and 4 combine to 5. */
static const struct example {
	const char *name;
	double (*noise)(struct estimate a, struct estimate b, size_t nr_compared);
	struct estimate a, b;
	size_t nr_compared;
	double expected;
} examples[] = {
	{ "an exact share drifts", noise__of_share, { 0.4, 0, MANY }, { 0.6, 0, MANY }, 1, 0.03 },
	{ "a small share drifts less",
	  noise__of_share,
	  { 0.1, 0, MANY },
	  { 0.1, 0, MANY },
	  1,
	  0.014 },
	{ "errors add to the drift",
	  noise__of_share,
	  { 0.5, 0.03, MANY },
	  { 0.5, 0.04, MANY },
	  1,
	  0.03 + 0.05 * FOR_1 },
	{ "more comparisons need more",
	  noise__of_share,
	  { 0.5, 0.03, MANY },
	  { 0.5, 0.04, MANY },
	  100,
	  0.03 + 0.05 * FOR_100 },
	{ "no comparison counts as one",
	  noise__of_share,
	  { 0.5, 0.03, MANY },
	  { 0.5, 0.04, MANY },
	  0,
	  0.03 + 0.05 * FOR_1 },
	{ "a share of no samples",
	  noise__of_share,
	  { 0, 0, 0 },
	  { 0.2, 0, 20 },
	  1,
	  0.014 + 0.01 * FOR_1 },
	{ "a taken share drifts", noise__of_taken, { 0.5, 0, MANY }, { 0.5, 0, MANY }, 1, 0.045 },
	{ "a branch that is always taken",
	  noise__of_taken,
	  { 1, 0, MANY },
	  { 1, 0, MANY },
	  1,
	  0.02 },
	{ "the next of 20 stacks might have differed",
	  noise__of_taken,
	  { 0, 0, 20 },
	  { 0, 0, MANY },
	  1,
	  0.02 + 0.05 * FOR_1 },
	{ "the smaller trip count drifts",
	  noise__of_trips,
	  { 12, 0, MANY },
	  { 8, 0, MANY },
	  1,
	  0.4 },
	{ "trip counts with errors",
	  noise__of_trips,
	  { 100, 3, MANY },
	  { 100, 4, MANY },
	  100,
	  5 + 5 * FOR_100 },
	{ "fixed trip counts of 20 visits",
	  noise__of_trips,
	  { 60, 0, 20 },
	  { 80, 0, 20 },
	  1,
	  3 + 5 * FOR_1 },
};

/* How many of the tables have a row, if the first of their shares goes from 5% to @percent */
static const struct trial {
	const char *name;
	unsigned int nr_samples, percent, least, most;
} trials[] = {
	{ "few samples give no false alarm", 30, 5, 0, NR_TABLES / 100 },
	{ "many samples give no false alarm", 1000, 5, 0, NR_TABLES / 100 },
	/* The change is 10 standard errors, and the noise 5. */
	{ "a real change is found", 1000, 20, NR_TABLES * 99 / 100, NR_TABLES },
};

static void draw_shares(struct estimate shares[NR_ROWS], unsigned int nr_samples,
			unsigned int first_percent)
{
	u64 counts[NR_ROWS] = {};

	for (unsigned int i = 0; i < nr_samples; i++)
		counts[random_below(100) < first_percent ? 0 : 1 + random_below(NR_ROWS - 1)]++;
	for (size_t row = 0; row < NR_ROWS; row++)
		shares[row] = estimate__of_samples(share_of(counts[row], nr_samples), counts[row],
						   nr_samples);
}

static bool table_has_a_row(const struct trial *trial)
{
	struct estimate a[NR_ROWS], b[NR_ROWS];

	draw_shares(a, trial->nr_samples, 100 / NR_ROWS);
	draw_shares(b, trial->nr_samples, trial->percent);
	for (size_t row = 0; row < NR_ROWS; row++)
		if (fabs(a[row].value - b[row].value) > noise__of_share(a[row], b[row], NR_ROWS))
			return true;
	return false;
}

static void check_example(const struct example *example)
{
	double forth = example->noise(example->a, example->b, example->nr_compared);
	double back = example->noise(example->b, example->a, example->nr_compared);

	if (!ktap_result(fabs(forth - example->expected) < 1e-6 && fabs(forth - back) < 1e-9, "%s",
			 example->name))
		ktap_diag("%.7f and, reversed, %.7f for %.7f", forth, back, example->expected);
}

static void check_trial(const struct trial *trial)
{
	unsigned int nr = 0;

	for (unsigned int table = 0; table < NR_TABLES; table++)
		nr += table_has_a_row(trial);
	ktap_result(nr >= trial->least && nr <= trial->most, "%s: %u of %u tables have a row",
		    trial->name, nr, NR_TABLES);
}

int main(void)
{
	ktap_begin(ARRAY_SIZE(examples) + ARRAY_SIZE(trials));
	for (size_t i = 0; i < ARRAY_SIZE(examples); i++)
		check_example(&examples[i]);
	for (size_t i = 0; i < ARRAY_SIZE(trials); i++)
		check_trial(&trials[i]);
	return ktap_end();
}
