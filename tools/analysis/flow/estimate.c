// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/flow/estimate.h"

void ratio__turn(struct ratio *ratio, const void *stack)
{
	double x = (double)ratio->x, y = (double)ratio->y;

	ratio->nr_stacks += ratio->stack != NULL;
	ratio->sum_x += x;
	ratio->sum_y += y;
	ratio->sum_xx += x * x;
	ratio->sum_xy += x * y;
	ratio->sum_yy += y * y;
	ratio->x = ratio->y = 0;
	ratio->stack = stack;
}

/* That of a ratio estimator under cluster sampling, by linearisation */
static double standard_error(const struct ratio *ratio)
{
	double n = (double)ratio->nr_stacks, r, squares;

	if (ratio->nr_stacks < 2 || ratio->sum_y <= 0)
		return NAN;
	r = ratio->sum_x / ratio->sum_y;
	squares = ratio->sum_xx - 2 * r * ratio->sum_xy + r * r * ratio->sum_yy;
	return sqrt(fmax(squares, 0) * n / (n - 1)) / ratio->sum_y;
}

/* Kish's effective size: one stack that outweighs all the others makes it about 1. */
static double effective_size(double sum, double sum_of_squares)
{
	return sum_of_squares > 0 ? sum * sum / sum_of_squares : 0;
}

struct estimate ratio__estimate(struct ratio ratio, double value)
{
	ratio__turn(&ratio, NULL);
	return (struct estimate){ value, standard_error(&ratio),
				  effective_size(ratio.sum_y, ratio.sum_yy) };
}

struct estimate ratio__estimate_part(struct ratio part, struct ratio whole, double value)
{
	ratio__turn(&part, NULL);
	ratio__turn(&whole, NULL);
	part.nr_stacks = whole.nr_stacks;
	part.sum_y = whole.sum_y;
	part.sum_yy = whole.sum_yy;
	return (struct estimate){ value, standard_error(&part),
				  effective_size(part.sum_x, part.sum_xx) };
}

/* Agresti and Coull's, which does not claim certainty for a share of 0 or 1 */
struct estimate estimate__of_samples(double value, u64 own, u64 total)
{
	double n = (double)total + 4, p = (value * (double)total + 2) / n;

	return (struct estimate){ value, sqrt(p * (1 - p) / n), (double)own };
}
