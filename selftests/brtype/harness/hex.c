// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

#include "selftests/brtype/harness/hex.h"

const char *hex_bytes(const void *bytes, size_t size)
{
	static char text[3 * HEX_MAX_BYTES];
	char *end = text;

	*end = '\0';
	for (size_t i = 0; i < size && i < HEX_MAX_BYTES; i++)
		end += sprintf(end, "%s%02x", i ? " " : "", ((const u8 *)bytes)[i]);
	return text;
}

size_t hex_parse(const char *text, u8 *bytes)
{
	size_t size = 0;

	for (char *end; *text && size < HEX_MAX_BYTES; text = end)
		bytes[size++] = strtoul(text, &end, 16);
	return size;
}
