/* SPDX-License-Identifier: GPL-2.0 */
/* Repeatable random numbers for property tests. BRTYPE_SEED picks another sequence. */
#ifndef BRTYPE_SELFTESTS_HARNESS_RANDOM_H
#define BRTYPE_SELFTESTS_HARNESS_RANDOM_H

#include "lib/base.h"

u64 random_u64(void);
u64 random_below(u64 limit);
void random_fill(void *buf, size_t size);

#endif /* BRTYPE_SELFTESTS_HARNESS_RANDOM_H */
