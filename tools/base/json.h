/* SPDX-License-Identifier: GPL-2.0 */
/* Building JSON with json-c. Running out of memory ends the program. */
#ifndef BRTYPE_TOOLS_BASE_JSON_H
#define BRTYPE_TOOLS_BASE_JSON_H

#include <json.h>
#include <stdio.h>

#include "lib/base.h"

/* Start a document. From here on, text is escaped for UTF-8, whatever the terminal is. */
json_object *json__begin(void);

/* Each of these adds to an object under @key, or with a NULL @key to an array. */
json_object *json__add_object(json_object *parent, const char *key);
json_object *json__add_array(json_object *parent, const char *key);
void json__add_count(json_object *parent, const char *key, u64 count);
void json__add_flag(json_object *parent, const char *key, bool flag);

/* NAN becomes null. */
void json__add_number(json_object *parent, const char *key, double value, int decimals);

/* NULL becomes null, and bytes that are not printable become \xNN. */
void json__add_text(json_object *parent, const char *key, const char *raw);

/* As a string, since many readers of JSON keep only 53 bits of a number */
void json__add_address(json_object *parent, const char *key, u64 address);

/* The text lasts as long as @root. */
const char *json__compact(json_object *root);

/* Write it, to @file or to standard output, and free it. */
void json__write(json_object *root, FILE *file);
void json__print(json_object *root);

#endif /* BRTYPE_TOOLS_BASE_JSON_H */
