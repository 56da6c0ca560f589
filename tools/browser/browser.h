/* SPDX-License-Identifier: GPL-2.0 */
/* brtype annotate on a terminal: a list of functions, and a stack of listings on top of it. */
#ifndef BRTYPE_TOOLS_BROWSER_BROWSER_H
#define BRTYPE_TOOLS_BROWSER_BROWSER_H

#include "tools/annotate/catalog.h"

/*
 * Browse until the user leaves. Start in @first, or if that is NULL in the
 * list, which must not be empty then. Return false after a message.
 */
bool browse(struct catalog *catalog, const struct function *first, struct percent_type type,
	    bool with_source);

#endif /* BRTYPE_TOOLS_BROWSER_BROWSER_H */
