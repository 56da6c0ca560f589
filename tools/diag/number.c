// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "tools/diag/message.h"
#include "tools/diag/number.h"

int parse_number(const char *option, const char *text, u64 lowest, u64 highest, u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, 10);
	if (isdigit((unsigned char)*text) && !*end && !errno && *value >= lowest &&
	    *value <= highest)
		return 0;
	pr_err("%s takes a whole number from %llu to %llu, not '%s'", option,
	       (unsigned long long)lowest, (unsigned long long)highest, text);
	return -EINVAL;
}
