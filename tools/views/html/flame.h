/* SPDX-License-Identifier: GPL-2.0 */
/* The flame graph's tree. */
#ifndef BRTYPE_TOOLS_VIEWS_HTML_FLAME_H
#define BRTYPE_TOOLS_VIEWS_HTML_FLAME_H

#include "tools/views/html/page.h"

/*
 * Add each frame that is wide enough to see, after its caller, as the caller's
 * position from 1, a name, a binary, a share and the samples.
 */
void page__add_flame(struct page *page, json_object *frames);

#endif /* BRTYPE_TOOLS_VIEWS_HTML_FLAME_H */
