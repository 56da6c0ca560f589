/* SPDX-License-Identifier: GPL-2.0 */
/* Recordings boiled down to counts. Its size follows the code that ran, not how long it ran. */
#ifndef BRTYPE_TOOLS_ANALYSIS_PROFILE_H
#define BRTYPE_TOOLS_ANALYSIS_PROFILE_H

#include "tools/analysis/kept.h"
#include "tools/analysis/tally.h"
#include "tools/session/branch.h"

#define NO_LEAD (~0U)

/* How an entry's target lies to its source, by perf's definitions */
enum edge_shape {
	EDGE_FORWARD = 1,
	EDGE_CROSS_4K = 2, /* another 4 KiB block of the same 2 MiB block */
	EDGE_CROSS_2M = 4,
};

/**
 * struct edge - all the entries that are alike
 * @from: the branch
 * @to: its target
 * @weight: of the entries
 * @lead: how far before @from the entry before them landed, or NO_LEAD. Only a profile
 *	with code has leads, and so may have several edges with the same ends.
 * @type: saved or computed
 * @shape: enum edge_shape, or 0 if the source is 0
 * @computed: the type comes from the binary
 * @taken: false for what some hardware logs of a wrong path or an untaken branch
 */
struct edge {
	struct place from;
	struct place to;
	struct weight weight;
	u32 lead;
	u8 type;
	u8 shape;
	bool computed;
	bool taken;
};

DEFINE_ARRAY(edges, struct edge);

/* What branch hardware says of an edge's entries */
struct timing {
	u64 flagged; /* as predicted or as mispredicted */
	u64 mispredicted;
	u64 timed;
	u64 cycles; /* since the entry before */
};

/* Where samples count. One with the ip of its computed stack's end counts at the stack's start. */
enum tick_place {
	TICK_AT_IP,
	TICK_BEFORE_BRANCH, /* in the straight code that leads to that branch */
	TICK_UNKNOWN, /* a filter has left out the branches between the tick and that one */
};

/* Events of one name are one event, in however many recordings. */
struct profile_event {
	char *name;
	struct weight samples;
	enum tick_place tick_place;
};

/**
 * struct profile - what the recordings hold
 * @binaries: all that the counts refer to
 * @with_code: also fill @ips, @kept and @timings, and give the edges their leads
 * @with_chains: also fill @chains. Set it before the first recording is added.
 * @nr_samples: of all events
 * @nr_stacks: samples of events that have branch stacks
 * @entries: all slots of those stacks, the empty ones too
 * @has_stacks: some event has branch stacks
 * @events: in the order of their first samples
 * @has_gaps: a filter has left branches out of some of them
 * @edges: for profile__edge() and profile__edges()
 * @ips: the samples; an item's kind is an index into @events
 * @kept: stacks, as indexes into @edges
 * @timings: by index into @edges; those past the end have none
 * @chains: a tree of call chains, as chains__add() makes it
 */
struct profile {
	struct binaries binaries;
	bool with_code;
	bool with_chains;
	u64 nr_samples;
	u64 nr_stacks;
	struct weight entries;
	bool has_stacks;
	bool has_gaps;
	ARRAY_OF(struct profile_event) events;
	struct tally edges;
	struct tally ips;
	struct kept_stacks kept;
	ARRAY_OF(struct timing) timings;
	struct tally chains;
};

/* Both return 0, or a negative errno after a message. */
int profile__init(struct profile *profile, struct search_paths paths, bool with_code);
int profile__add(struct profile *profile, const char *path);

void profile__exit(struct profile *profile);

/* The event with the most samples, or NULL if there are none */
const struct profile_event *profile__main_event(const struct profile *profile);

/* The mean number of entries in a stack that has any, for a profile with code */
static inline double profile__depth(const struct profile *profile)
{
	return (double)profile->entries.hits / (double)max(profile->kept.nr_offered, 1ULL);
}

/* Say what the reader must know about where the event's samples count, or return NULL. */
const char *profile_event__caveat(const struct profile_event *event);

struct edge profile__edge(const struct profile *profile, size_t index);

/* All edges, in the order of source, type and target. The caller frees the array. */
struct edges profile__edges(const struct profile *profile);

#endif /* BRTYPE_TOOLS_ANALYSIS_PROFILE_H */
