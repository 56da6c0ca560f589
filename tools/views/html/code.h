/* SPDX-License-Identifier: GPL-2.0 */
/* The hot functions in the page: each one's graph, source and instructions. */
#ifndef BRTYPE_TOOLS_VIEWS_HTML_CODE_H
#define BRTYPE_TOOLS_VIEWS_HTML_CODE_H

#include "tools/base/json.h"
#include "tools/views/annotate/catalog.h"

/* @functions all have symbols, and come in the order in which they deserve room. */
void page__add_code(json_object *array, struct catalog *catalog, struct function *const *functions,
		    size_t nr, struct percent_type type);

#endif /* BRTYPE_TOOLS_VIEWS_HTML_CODE_H */
