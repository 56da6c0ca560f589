/* SPDX-License-Identifier: GPL-2.0 */
/* Recordings boiled down to counts. Its size follows the code that ran, not how long it ran. */
#ifndef BRTYPE_TOOLS_PROFILE_PROFILE_H
#define BRTYPE_TOOLS_PROFILE_PROFILE_H

#include "tools/profile/tally.h"
#include "tools/session/branch.h"

/* How an entry's target lies to its source, by perf's definitions */
enum edge_shape {
	EDGE_FORWARD = 1,
	EDGE_CROSS_4K = 2, /* another 4 KiB block of the same 2 MiB block */
	EDGE_CROSS_2M = 4,
};

/* All the entries that are alike. One whose source is 0 has no shape. */
struct edge {
	struct place from;
	struct place to;
	struct weight weight;
	u8 type;
	u8 shape;
	bool computed; /* the type comes from the binary */
};

DEFINE_ARRAY(edges, struct edge);

/* Events of one name are one event, in however many recordings. */
struct profile_event {
	char *name;
	struct weight samples;
};

/**
 * struct profile - what the recordings hold
 * @binaries: all that the counts refer to
 * @with_code: also count @ips and @ranges
 * @nr_samples: of all events
 * @nr_stacks: samples of events that have branch stacks
 * @entries: all slots of those stacks, the empty ones too
 * @has_stacks: some event has branch stacks
 * @events: in the order of their first samples
 * @edges: for profile__take_edges()
 * @ips: the samples; an item's kind is an index into @events
 * @ranges: runs of code, by first instruction and by the taken branch that ends them
 */
struct profile {
	struct binaries binaries;
	bool with_code;
	u64 nr_samples;
	u64 nr_stacks;
	struct weight entries;
	bool has_stacks;
	ARRAY_OF(struct profile_event) events;
	struct tally edges;
	struct tally ips;
	struct tally ranges;
};

/* Both return 0, or a negative errno after a message. */
int profile__init(struct profile *profile, const char *symfs, bool with_code);
int profile__add(struct profile *profile, const char *path);

void profile__exit(struct profile *profile);

/* Move the edges out, in the order of source, type and target. The caller frees the array. */
struct edges profile__take_edges(struct profile *profile);

#endif /* BRTYPE_TOOLS_PROFILE_PROFILE_H */
