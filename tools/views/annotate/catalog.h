/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that there are to annotate, and what their listings need. */
#ifndef BRTYPE_TOOLS_VIEWS_ANNOTATE_CATALOG_H
#define BRTYPE_TOOLS_VIEWS_ANNOTATE_CATALOG_H

#include "tools/analysis/flow/flow.h"
#include "tools/views/annotate/source_text.h"

/**
 * struct catalog - what there is to annotate
 * @flow: the counts. It has an event.
 * @selection: the binaries whose functions are listed, or NULL for all
 * @objdump: the disassembler
 * @source_text: the source files that have been read
 * @functions: those with samples or entries, for the user to sort
 * @branches: by source and type, and then the most entries first
 */
struct catalog {
	struct flow *flow;
	const char *selection;
	const char *objdump;
	struct source_text source_text;
	struct function_list functions;
	struct branch_counts branches;
};

/* @name may be NULL for the event with the most samples. Return NULL after a message. */
const struct profile_event *choose_event(const struct profile *profile, const char *name);

/* @objdump may be NULL for the usual one. */
void catalog__init(struct catalog *catalog, struct flow *flow, const char *selection,
		   const char *objdump);
void catalog__exit(struct catalog *catalog);

/* Find the one function that has the name or the address. Return false after a message. */
bool catalog__find(struct catalog *catalog, const char *name, struct function *found);

static inline bool function__has_listing(const struct function *function)
{
	return function->symbol && !function->unnamed && place__code(function->place);
}

/* Say why a function cannot be annotated, for the caller to free; NULL if nothing is in the way. */
char *function__obstacle(const struct function *function);

/* Warn of the hottest code that cannot be annotated. */
void catalog__warn_of_obstacles(const struct catalog *catalog);

#endif /* BRTYPE_TOOLS_VIEWS_ANNOTATE_CATALOG_H */
