/* SPDX-License-Identifier: GPL-2.0 */
/* Call chains, merged into a tree. */
#ifndef BRTYPE_TOOLS_ANALYSIS_CHAINS_H
#define BRTYPE_TOOLS_ANALYSIS_CHAINS_H

#include "tools/analysis/tally.h"
#include "tools/session/session.h"

/*
 * Add the current sample's chain as it was at the tick. An item is a frame: its
 * place lies in the function, its kind is @event, its variant is 0 or 1 more
 * than its caller's index, and its weight includes its callees'.
 */
void chains__add(struct tally *chains, struct session *session, u16 event);

#endif /* BRTYPE_TOOLS_ANALYSIS_CHAINS_H */
