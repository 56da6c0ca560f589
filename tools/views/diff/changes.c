// SPDX-License-Identifier: GPL-2.0
#include "tools/views/diff/changes.h"

/*
 * Address randomisation and hash seeds do change what some cold branches of a
 * large program do, in every run. A change is minor if it is below both of these.
 */
#define MINOR_RUNS   0.001 /* of all conditional branches' */
#define MINOR_STACKS 0.1

bool comparison__admits(struct comparison *comparison, const struct function *function,
			double moved, double stacks)
{
	double all_stacks = (double)comparison->flows[AFTER].profile->kept.nr_offered /
			    (comparison->flows[AFTER].profile->kept.drop_mask + 1.0);

	if (!function__passes(function, comparison->options))
		return false;
	if (comparison->options->symbols || stacks >= MINOR_STACKS * all_stacks ||
	    moved >= MINOR_RUNS * (double)comparison->conditional_runs)
		return true;
	comparison->nr_minor++;
	return false;
}

void comparison__settle(const struct comparison *comparison, struct table *table,
			size_t nr_compared)
{
	table__rank(table, comparison->options->top);
	table->if_empty =
		nr_compared ?
			xasprintf(
				"No change beyond noise, in the %zu that had enough samples to compare.",
				nr_compared) :
			xstrdup("Nothing had enough samples to compare.");
}

struct cell cell__change(double before, double after)
{
	double change = after - before;

	return (struct cell){ change, isnan(change) ? NULL : xasprintf("%+.2f", 100 * change) };
}
