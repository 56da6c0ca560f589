/* SPDX-License-Identifier: GPL-2.0 */
/* The flame graph's tree. */
#ifndef BRTYPE_TOOLS_VIEWS_HTML_FLAME_H
#define BRTYPE_TOOLS_VIEWS_HTML_FLAME_H

#include "tools/analysis/flow/flow.h"
#include "tools/base/json.h"

/*
 * Add each frame that is wide enough to see, after its caller, as the caller's
 * position from 1, a name, a binary, a share, the samples and the function's index.
 */
void page__add_flame(json_object *frames, struct flow *flow, struct percent_type type);

#endif /* BRTYPE_TOOLS_VIEWS_HTML_FLAME_H */
