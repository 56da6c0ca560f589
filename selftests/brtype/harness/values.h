/* SPDX-License-Identifier: GPL-2.0 */
/* Random operands that favour the corners of integer and floating-point arithmetic. */
#ifndef BRTYPE_SELFTESTS_HARNESS_VALUES_H
#define BRTYPE_SELFTESTS_HARNESS_VALUES_H

#include "lib/base.h"

/* Sizes are in bytes. */
u64 random_integer(unsigned int size);
u64 random_float(unsigned int size);

/* The parts of a floating-point number: an exponent field, and 64 bits of which the first are used. */
unsigned int random_exponent(unsigned int bits);
u64 random_fraction(void);

/* Fill whole words with numbers of one kind, many of them equal. */
void random_elements(void *buf, size_t size, unsigned int elem, bool floating);

#endif /* BRTYPE_SELFTESTS_HARNESS_VALUES_H */
