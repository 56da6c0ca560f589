// SPDX-License-Identifier: GPL-2.0
/* The short cut for doubles against the C library's fma() and the CPU's comparisons. */
#include <fenv.h>
#include <math.h>
#include <string.h>

#include "lib/double.h"
#include "selftests/brtype/harness/random.h"
#include "selftests/brtype/harness/values.h"
#include "tools/base/ktap.h"

#define CASES 2000000

static double number(u64 bits)
{
	double x;

	memcpy(&x, &bits, sizeof(x));
	return x;
}

static u64 bits_of(double x)
{
	u64 bits;

	memcpy(&bits, &x, sizeof(bits));
	return bits;
}

static bool is_plain(u64 x)
{
	return isnormal(number(x)) || number(x) == 0;
}

/* Often the addend nearly cancels the product, or lies about its last bit. */
static u64 random_addend(u64 x, u64 y)
{
	double product = number(x) * number(y);

	switch (random_below(4)) {
	case 0:
		return bits_of(-product) + random_below(5) - 2;
	case 1:
		return (bits_of(ldexp(product, (int)random_below(240) - 120)) & ~0ULL << 52) ^
		       (random_fraction() >> 12) ^ (random_u64() & BRT_DOUBLE_SIGN);
	}
	return random_float(sizeof(double));
}

/* Count what is accepted in @accepted. */
static bool fma_is_right(u64 x, u64 y, u64 z, unsigned int *accepted)
{
	volatile double a = number(x), expected;
	bool inexact;
	u64 result;

	if (!brt_double_fma(x, y, z, &result, &inexact))
		return true;
	++*accepted;
	feclearexcept(FE_ALL_EXCEPT);
	expected = fma(a, number(y), number(z));
	return fetestexcept(FE_ALL_EXCEPT) == (inexact ? FE_INEXACT : 0) &&
	       result == bits_of(expected) && is_plain(x) && is_plain(y) && is_plain(z);
}

static bool rank_is_right(u64 x, u64 y)
{
	if (brt_double_is_plain(x) != is_plain(x))
		return false;
	return !is_plain(x) || !is_plain(y) ||
	       ((brt_double_rank(x) < brt_double_rank(y)) == (number(x) < number(y)) &&
		(brt_double_rank(x) == brt_double_rank(y)) == (number(x) == number(y)));
}

int main(void)
{
	unsigned int accepted = 0, wrong_sums = 0, wrong_ranks = 0;

	ktap_begin(2);
	for (unsigned int i = 0; i < CASES; i++) {
		u64 x = random_float(sizeof(double));
		u64 y = random_below(4) ? random_float(sizeof(double)) : BRT_DOUBLE_ONE;
		u64 z = random_addend(x, y);

		if (!fma_is_right(x, y, z, &accepted) && !wrong_sums++)
			ktap_diag("wrong: %#llx * %#llx + %#llx", x, y, z);
		if (!rank_is_right(x, z) && !wrong_ranks++)
			ktap_diag("wrong: %#llx against %#llx", x, z);
	}
	ktap_diag("%u of %u cases were accepted", accepted, CASES);
	ktap_result(!wrong_sums && accepted > CASES / 4, "results and exceptions are fma()'s");
	ktap_result(!wrong_ranks, "ranks compare as the numbers do");
	return ktap_end();
}
