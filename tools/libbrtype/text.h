/* SPDX-License-Identifier: GPL-2.0 */
/* Reading and writing short texts before libc has been set up. */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_TEXT_H
#define BRTYPE_TOOLS_LIBBRTYPE_TEXT_H

#include <string.h>

#include "lib/base.h"

/* Return the rest of @text, or NULL unless it begins with @prefix. */
static inline char *text__after(const char *text, const char *prefix)
{
	return memcmp(text, prefix, strlen(prefix)) ? NULL : (char *)text + strlen(prefix);
}

/* It skips blanks first, and returns 0 if there is no number. */
static inline u32 text__take_number(const char **text)
{
	u32 value = 0;

	while (**text == ' ' || **text == '\t')
		++*text;
	for (; **text >= '0' && **text <= '9'; ++*text)
		value = value * 10 + **text - '0';
	return value;
}

/* These two return the address of the null byte. */
static inline char *text__put(char *at, const char *text)
{
	return (char *)memcpy(at, text, strlen(text) + 1) + strlen(text);
}

static inline char *text__put_number(char *at, u32 value)
{
	if (value >= 10)
		at = text__put_number(at, value / 10);
	return text__put(at, (char[]){ (char)('0' + value % 10), '\0' });
}

#endif /* BRTYPE_TOOLS_LIBBRTYPE_TEXT_H */
