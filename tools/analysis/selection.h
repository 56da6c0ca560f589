/* SPDX-License-Identifier: GPL-2.0 */
/* Choosing by name, from a list with commas. A name may have commas of its own. */
#ifndef BRTYPE_TOOLS_ANALYSIS_SELECTION_H
#define BRTYPE_TOOLS_ANALYSIS_SELECTION_H

#include "tools/session/binary.h"

/* A NULL list selects everything. A binary goes by its path or by the last part of that. */
bool binary__is_selected(const struct binary *binary, const char *list);

/* @function, which may be NULL, is one of @binary's. */
bool function__is_selected(struct binary *binary, struct symbol *function, const char *list);

/*
 * Return the first name of @list that selects none of what @selects tests, for the caller to free;
 * or NULL. That is given a list of one name.
 */
char *selection__find_unknown(const char *list,
			      bool (*selects)(const char *name, const void *context),
			      const void *context);

#endif /* BRTYPE_TOOLS_ANALYSIS_SELECTION_H */
