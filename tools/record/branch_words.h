/* SPDX-License-Identifier: GPL-2.0 */
/* The argument of -j. */
#ifndef BRTYPE_TOOLS_RECORD_BRANCH_WORDS_H
#define BRTYPE_TOOLS_RECORD_BRANCH_WORDS_H

#include "lib/base.h"

/*
 * Turn perf's words into a branch_sample_type for user space, which has at
 * least one kind of branch. Return 0, or -EINVAL after telling the user.
 */
int branch_words__parse(const char *list, u64 *request);

#endif /* BRTYPE_TOOLS_RECORD_BRANCH_WORDS_H */
