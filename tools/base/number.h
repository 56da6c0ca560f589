/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers on the command line. */
#ifndef BRTYPE_TOOLS_BASE_NUMBER_H
#define BRTYPE_TOOLS_BASE_NUMBER_H

#include "lib/base.h"

/* Read the decimal argument of @option. Return 0, or -EINVAL after telling the user. */
int parse_number(const char *option, const char *text, u64 lowest, u64 highest, u64 *value);

/*
 * These take a number above 0 and one of perf's letters for a unit, and return whether @text is
 * that. Sizes have B, K, M or G. Times have s, m, h or d, or with a @plain_unit none.
 */
bool scan_size(const char *text, u64 *bytes);
bool scan_time(const char *text, u64 plain_unit, u64 *nanoseconds);

#endif /* BRTYPE_TOOLS_BASE_NUMBER_H */
