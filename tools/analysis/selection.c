// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/selection.h"

static bool is_listed(const char *name, const char *list)
{
	size_t len = strlen(name);
	const char *at;

	for (at = list; len && (at = strstr(at, name)); at++)
		if ((at == list || at[-1] == ',') && (!at[len] || at[len] == ','))
			return true;
	return false;
}

bool binary__is_selected(const struct binary *binary, const char *list)
{
	return !list || is_listed(binary->path, list) || is_listed(binary__name(binary), list);
}

bool function__is_selected(struct binary *binary, struct symbol *function, const char *list)
{
	return !list ||
	       (function && symbols__any_name(binary__symbols(binary), function, is_listed, list));
}

/* The commas of a name's own are within brackets. */
static size_t name_length(const char *list)
{
	size_t len, depth = 0;

	for (len = 0; list[len] && (depth || list[len] != ','); len++)
		if (strchr("(<[", list[len]))
			depth++;
		else if (depth && strchr(")>]", list[len]))
			depth--;
	return len;
}

char *selection__find_unknown(const char *list,
			      bool (*selects)(const char *name, const void *context),
			      const void *context)
{
	while (list) {
		size_t len = name_length(list);
		char *name = xasprintf("%.*s", (int)len, list);

		if (!selects(name, context))
			return name;
		free(name);
		list = list[len] && list[len + 1] ? list + len + 1 : NULL;
	}
	return NULL;
}
