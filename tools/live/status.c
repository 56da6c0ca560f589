// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "tools/live/status.h"

const char *status__find(const char *text, const char *key)
{
	const char *at = strstr(text, key);

	return at ? at + strlen(key) : NULL;
}

u64 status__value(const char *text, const char *key, unsigned int column, int base)
{
	char *at = (char *)status__find(text, key);
	u64 value;

	if (!at)
		return 0;
	do
		value = strtoull(at, &at, base);
	while (column--);
	return value;
}

unsigned int status__count(const char *text, const char *key)
{
	const char *at = status__find(text, key);
	unsigned int count = 0;

	for (; at && *at && *at != '\n'; at++)
		count += *at == '\t';
	return count;
}
