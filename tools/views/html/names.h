/* SPDX-License-Identifier: GPL-2.0 */
/* Names in the page. C++ has some of many kilobytes, which nobody reads to the end. */
#ifndef BRTYPE_TOOLS_VIEWS_HTML_NAMES_H
#define BRTYPE_TOOLS_VIEWS_HTML_NAMES_H

#include <stdlib.h>
#include <string.h>

#include "tools/base/alloc.h"
#include "tools/base/json.h"

#define MAX_NAME_SIZE 240

/* As json__add_text(), but a long one loses its middle. */
static inline void json__add_name(json_object *parent, const char *key, const char *raw)
{
	size_t len = raw ? strlen(raw) : 0;
	char *text = NULL;

	if (len > MAX_NAME_SIZE)
		text = xasprintf("%.*s...%s", MAX_NAME_SIZE * 3 / 4, raw,
				 raw + len - MAX_NAME_SIZE / 4);
	json__add_text(parent, key, text ?: raw);
	free(text);
}

#endif /* BRTYPE_TOOLS_VIEWS_HTML_NAMES_H */
