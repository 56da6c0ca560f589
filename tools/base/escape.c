// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "tools/base/alloc.h"
#include "tools/base/escape.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_"

char *escape_text(const char *raw)
{
	size_t left = strlen(raw);
	char *text = xcalloc(left + 1, strlen("\\xNN"));
	char *out = text;

	while (left) {
		mbstate_t state = {};
		wchar_t wide;
		size_t len = mbrtowc(&wide, raw, left, &state);

		if (len <= left && iswprint(wide)) {
			out = mempcpy(out, raw, len);
		} else {
			len = 1;
			out += sprintf(out, "\\x%02x", (unsigned char)*raw);
		}
		raw += len;
		left -= len;
	}
	return text;
}

char *quote_path(const char *path, const char *suffix)
{
	const char *quote = path[strspn(path, PLAIN)] ? "'" : "";
	char *word = xcalloc(strlen(path) * strlen("'\\''") + strlen(suffix) + sizeof("'./'"), 1);
	char *at = stpcpy(stpcpy(word, quote), strchr("-@", path[0]) ? "./" : "");

	for (; *path; path++)
		at = *path == '\'' ? stpcpy(at, "'\\''") : mempcpy(at, path, 1);
	stpcpy(stpcpy(at, suffix), quote);
	return word;
}
