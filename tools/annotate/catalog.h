/* SPDX-License-Identifier: GPL-2.0 */
/* A profile's functions, and its counts in the order of their places, for one event. */
#ifndef BRTYPE_TOOLS_ANNOTATE_CATALOG_H
#define BRTYPE_TOOLS_ANNOTATE_CATALOG_H

#include "tools/annotate/sources.h"
#include "tools/profile/profile.h"

/* Without a @symbol, it stands for all that @binary has outside its known functions. */
struct function {
	struct binary *binary;
	struct symbol *symbol;
	struct weight samples;
};

/* Samples at the ip @first, or runs from @first to the taken branch at @last */
struct count {
	struct place first;
	u64 last;
	struct weight weight;
};

DEFINE_ARRAY(counts, struct count);

/**
 * struct catalog - what there is to annotate
 * @profile: where it comes from
 * @event: whose samples count. Branch stacks count whatever their event.
 * @selection: the binaries whose functions are listed, or NULL for all
 * @objdump: the disassembler
 * @sources: the source files that have been read
 * @functions: those with samples or entries, the hottest first
 * @ips: by place
 * @ranges: by place
 * @edges: by source
 */
struct catalog {
	struct profile *profile;
	const struct profile_event *event;
	const char *selection;
	const char *objdump;
	struct sources sources;
	ARRAY_OF(struct function) functions;
	struct counts ips;
	struct counts ranges;
	struct edges edges;
};

/*
 * @event is a name, or NULL for the event with the most samples. This uses up
 * @profile's counts. Return 0, or -ENOENT after a message.
 */
int catalog__init(struct catalog *catalog, struct profile *profile, const char *event,
		  const char *selection, const char *objdump);
void catalog__exit(struct catalog *catalog);

/* Order the functions by period or by hits. */
void catalog__sort(struct catalog *catalog, struct percent_type type);

/* Find the one function that has the name or the address. Return false after a message. */
bool catalog__find(struct catalog *catalog, const char *name, struct function *found);

/* Say why a function cannot be annotated, for the caller to free; NULL if nothing is in the way. */
char *function__obstacle(const struct function *function);

/* Warn of the hottest code that cannot be annotated. */
void catalog__warn_of_obstacles(const struct catalog *catalog);

#endif /* BRTYPE_TOOLS_ANNOTATE_CATALOG_H */
