// SPDX-License-Identifier: GPL-2.0
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/base/alloc.h"
#include "tools/base/escape.h"
#include "tools/base/json.h"

static json_object *checked(json_object *value)
{
	if (!value)
		out_of_memory();
	return value;
}

static json_object *add(json_object *parent, const char *key, json_object *value)
{
	if (key ? json_object_object_add(parent, key, value) : json_object_array_add(parent, value))
		out_of_memory();
	return value;
}

json_object *json__begin(void)
{
	setlocale(LC_CTYPE, "C.UTF-8");
	return checked(json_object_new_object());
}

json_object *json__add_object(json_object *parent, const char *key)
{
	return add(parent, key, checked(json_object_new_object()));
}

json_object *json__add_array(json_object *parent, const char *key)
{
	return add(parent, key, checked(json_object_new_array()));
}

void json__add_count(json_object *parent, const char *key, u64 count)
{
	add(parent, key, checked(json_object_new_uint64(count)));
}

void json__add_flag(json_object *parent, const char *key, bool flag)
{
	add(parent, key, checked(json_object_new_boolean(flag)));
}

void json__add_number(json_object *parent, const char *key, double value, int decimals)
{
	char *text = xasprintf("%.*f", decimals, value);

	add(parent, key, isfinite(value) ? checked(json_object_new_double_s(value, text)) : NULL);
	free(text);
}

void json__add_text(json_object *parent, const char *key, const char *raw)
{
	char *text = raw ? escape_text(raw) : NULL;

	add(parent, key, text ? checked(json_object_new_string(text)) : NULL);
	free(text);
}

void json__add_address(json_object *parent, const char *key, u64 address)
{
	char text[24];

	snprintf(text, sizeof(text), "0x%llx", address);
	json__add_text(parent, key, text);
}

static const char *format(json_object *root, int flags)
{
	const char *text =
		json_object_to_json_string_ext(root, flags | JSON_C_TO_STRING_NOSLASHESCAPE);

	if (!text)
		out_of_memory();
	return text;
}

const char *json__compact(json_object *root)
{
	return format(root, JSON_C_TO_STRING_PLAIN);
}

void json__write(json_object *root, FILE *file)
{
	fprintf(file, "%s\n", format(root, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED));
	json_object_put(root);
}

void json__print(json_object *root)
{
	json__write(root, stdout);
}
