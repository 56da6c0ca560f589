/* SPDX-License-Identifier: GPL-2.0 */
/* The hot functions in the page: each one's graph, source and instructions. */
#ifndef BRTYPE_TOOLS_VIEWS_HTML_CODE_H
#define BRTYPE_TOOLS_VIEWS_HTML_CODE_H

#include "tools/views/html/page.h"

/* The wanted functions all have symbols, and come in the order in which they deserve room. */
void page__add_code(struct page *page, json_object *array);

#endif /* BRTYPE_TOOLS_VIEWS_HTML_CODE_H */
