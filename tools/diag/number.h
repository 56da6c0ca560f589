/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers on the command line. */
#ifndef BRTYPE_TOOLS_DIAG_NUMBER_H
#define BRTYPE_TOOLS_DIAG_NUMBER_H

#include "lib/base.h"

/* Read the decimal argument of @option. Return 0, or -EINVAL after telling the user. */
int parse_number(const char *option, const char *text, u64 lowest, u64 highest, u64 *value);

#endif /* BRTYPE_TOOLS_DIAG_NUMBER_H */
