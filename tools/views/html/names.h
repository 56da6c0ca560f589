/* SPDX-License-Identifier: GPL-2.0 */
/* Names in the page. A function's is there once and whole, as C++ has some of many kilobytes. */
#ifndef BRTYPE_TOOLS_VIEWS_HTML_NAMES_H
#define BRTYPE_TOOLS_VIEWS_HTML_NAMES_H

#include "tools/base/json.h"
#include "tools/session/binary.h"

/* Of any text but a function's name */
#define MAX_TEXT_SIZE 240

/* @list has each function's name, its name with its parameters or null, and its binary. */
struct names {
	json_object *list;
	struct listed_name *by_symbol;
};

/* Return the function's index in the list, which gains it if need be. */
size_t names__index(struct names *names, const struct binary *binary, struct symbol *symbol);

/*
 * Add a text to @array. If it has the name of @symbol at @at, that is as an array of the text
 * before the name, the function's index and the text after it. Either of the two may be NULL.
 * @text has been escaped.
 */
void names__add_mention(struct names *names, json_object *array, const char *text, const char *at,
			const struct binary *binary, struct symbol *symbol);

void names__exit(struct names *names);

/* As json__add_text(), but a long one loses its middle. */
void json__add_name(json_object *parent, const char *key, const char *raw);

#endif /* BRTYPE_TOOLS_VIEWS_HTML_NAMES_H */
