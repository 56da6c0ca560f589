/* SPDX-License-Identifier: GPL-2.0 */
/* What makes figures thin or skewed. Each is a sentence without its capital and its full stop. */
#ifndef BRTYPE_TOOLS_VIEWS_CAVEATS_H
#define BRTYPE_TOOLS_VIEWS_CAVEATS_H

#include "tools/analysis/flow/flow.h"
#include "tools/views/table.h"

/* The second has the first too. */
struct texts profile__caveats(const struct profile *profile);
struct texts flow__caveats(const struct flow *flow);

/* Write them to standard output, where they stay with the figures. */
void caveats__print(const struct texts *caveats);

/* The same with all that has been warned of, for output that is read without standard error */
struct texts caveats__with_warnings(const struct texts *caveats);

/* Add those as "notes". */
void caveats__add_json(const struct texts *caveats, json_object *root);

#endif /* BRTYPE_TOOLS_VIEWS_CAVEATS_H */
