// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "tools/base/escape.h"
#include "tools/base/hash.h"
#include "tools/views/html/names.h"

#define MAX_NAME_SIZE 16384

struct listed_name {
	const struct symbol *symbol;
	size_t index;
	UT_hash_handle hh;
};

static void add_at_most(json_object *parent, const char *key, const char *raw, int most)
{
	size_t len = raw ? strlen(raw) : 0;
	char *text = NULL;

	if (len > (size_t)most)
		text = xasprintf("%.*s...%s", most * 3 / 4, raw, raw + len - most / 4);
	json__add_text(parent, key, text ?: raw);
	free(text);
}

void json__add_name(json_object *parent, const char *key, const char *raw)
{
	add_at_most(parent, key, raw, MAX_TEXT_SIZE);
}

static void describe(json_object *array, const struct binary *binary, struct symbol *symbol)
{
	char *signature = symbol__signature(symbol);

	add_at_most(array, NULL, symbol__name(symbol), MAX_NAME_SIZE);
	add_at_most(array, NULL, strcmp(signature, symbol__name(symbol)) ? signature : NULL,
		    MAX_NAME_SIZE);
	json__add_name(array, NULL, binary__name(binary));
	free(signature);
}

size_t names__index(struct names *names, const struct binary *binary, struct symbol *symbol)
{
	struct listed_name *name;

	HASH_FIND_PTR(names->by_symbol, &symbol, name);
	if (!name) {
		name = xcalloc(1, sizeof(*name));
		name->symbol = symbol;
		name->index = HASH_COUNT(names->by_symbol);
		HASH_ADD_PTR(names->by_symbol, symbol, name);
		describe(json__add_array(names->list, NULL), binary, symbol);
	}
	return name->index;
}

void names__add_mention(struct names *names, json_object *array, const char *text, const char *at,
			const struct binary *binary, struct symbol *symbol)
{
	char *name = symbol && at ? escape_text(symbol__name(symbol)) : NULL;

	if (name && !strncmp(at, name, strlen(name))) {
		char *before = xasprintf("%.*s", (int)(at - text), text);
		json_object *parts = json__add_array(array, NULL);

		json__add_name(parts, NULL, before);
		json__add_count(parts, NULL, names__index(names, binary, symbol));
		json__add_name(parts, NULL, at + strlen(name));
		free(before);
	} else {
		json__add_name(array, NULL, text);
	}
	free(name);
}

void names__exit(struct names *names)
{
	HASH_DESTROY(names->by_symbol, free);
}
