/* SPDX-License-Identifier: GPL-2.0 */
/* A short cut past real.h for doubles that are plain: zero, or finite and normal. */
#ifndef BRTYPE_LIB_DOUBLE_H
#define BRTYPE_LIB_DOUBLE_H

#include "lib/base.h"

#define BRT_DOUBLE_SIGN		 BIT_ULL(63)
#define BRT_DOUBLE_ONE		 0x3ff0000000000000ULL
#define BRT_DOUBLE_FRACTION_BITS 52
#define BRT_DOUBLE_MAX_EXP	 0x7fe /* with its bias */

static inline unsigned int brt_double_exp(u64 x)
{
	return x << 1 >> (BRT_DOUBLE_FRACTION_BITS + 1);
}

static inline bool brt_double_is_plain(u64 x)
{
	return brt_double_exp(x) - 1 < BRT_DOUBLE_MAX_EXP || x << 1 == 0;
}

/* Plain numbers compare as their ranks do. */
static inline s64 brt_double_rank(u64 x)
{
	s64 negative = (s64)x >> 63;

	return ((s64)(x & ~BRT_DOUBLE_SIGN) ^ negative) - negative;
}

/*
 * Compute @x * @y + @z, rounded once and to nearest. A sum has 1 for @y, and a
 * product -0 for @z. Return false unless all three and the result are plain.
 */
bool brt_double_fma(u64 x, u64 y, u64 z, u64 *result, bool *inexact);

#endif /* BRTYPE_LIB_DOUBLE_H */
