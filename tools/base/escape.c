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

/* In UTF-8, U+0080 to U+009F are controls too. */
static size_t control_size(const u8 *at)
{
	if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f)
		return 2;
	return at[0] < ' ' || at[0] == 0x7f;
}

void put_field(const char *name, const char *separators, FILE *out)
{
	const u8 *at;
	size_t left = 0;

	for (at = (const u8 *)name; *at; at++) {
		left = left ?: control_size(at) ?: *separators && strchr(separators, *at);
		if (left) {
			fprintf(out, "\\x%02x", *at);
			left--;
		} else {
			putc_unlocked(*at, out);
		}
	}
}
