// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tools/base/message.h"
#include "tools/base/number.h"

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

static bool scan_scaled(const char *text, const char *letters, const double *units, u64 plain_unit,
			u64 *value)
{
	size_t len = strspn(text, "0123456789.");
	const char *letter = text[len] ? strchr(letters, text[len]) : NULL;
	char *end;
	double scaled =
		strtod(text, &end) * (letter ? units[letter - letters] : (double)plain_unit);

	if (end != text + len || text[len + !!letter] || scaled < 1 || scaled > 1e18)
		return false;
	*value = (u64)scaled;
	return true;
}

bool scan_size(const char *text, u64 *bytes)
{
	return scan_scaled(text, "BKMG", (const double[]){ 1, 1 << 10, 1 << 20, 1 << 30 }, 0,
			   bytes);
}

bool scan_time(const char *text, u64 plain_unit, u64 *nanoseconds)
{
	return scan_scaled(text, "smhd", (const double[]){ 1e9, 60e9, 3600e9, 86400e9 }, plain_unit,
			   nanoseconds);
}
