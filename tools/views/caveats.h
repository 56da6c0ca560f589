/* SPDX-License-Identifier: GPL-2.0 */
/* What makes figures thin or skewed. Each is a sentence without its capital and its full stop. */
#ifndef BRTYPE_TOOLS_VIEWS_CAVEATS_H
#define BRTYPE_TOOLS_VIEWS_CAVEATS_H

#include "tools/analysis/flow/flow.h"
#include "tools/views/table.h"

struct texts flow__caveats(const struct flow *flow);

/* Write them to standard output, where they stay with the figures. */
void caveats__print(const struct texts *caveats);

void caveats__add_json(const struct texts *caveats, json_object *root);

#endif /* BRTYPE_TOOLS_VIEWS_CAVEATS_H */
