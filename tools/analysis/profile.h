/* SPDX-License-Identifier: GPL-2.0 */
/* Recordings boiled down to counts. Its size follows the code that ran, not how long it ran. */
#ifndef BRTYPE_TOOLS_ANALYSIS_PROFILE_H
#define BRTYPE_TOOLS_ANALYSIS_PROFILE_H

#include "tools/analysis/chains.h"
#include "tools/analysis/kept.h"
#include "tools/session/branch.h"

#define NO_LEAD (~0U)

/* What a profile may have, beyond its events and the counts of its branches */
enum profile_part {
	PROFILE_RANGES = 1, /* the ticks, and the leads of the edges */
	PROFILE_STACKS = 2, /* the kept ones */
	PROFILE_CHAINS = 4, /* the callers at the tick of each sample that has a call chain */
	PROFILE_SEEN_CALLERS = 8, /* for the other samples, those that their entries show */
	PROFILE_CONTEXTS =
		16, /* an edge's context is its node in the chains, which have no ticks */
	/*
	 * An edge's context is the low half of the source before its lead, if that is in the same
	 * binary. Entries into and out of the kernel count as not taken, and a lead spans them.
	 */
	PROFILE_ORIGINS = 32,
	PROFILE_FLOW = PROFILE_RANGES | PROFILE_STACKS,
};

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
 * @index: among the profile's
 * @lead: how far before @from the entry before them landed, or NO_LEAD.
 * @context: 0, or as enum profile_part says. Edges with the same ends differ in this or in @lead.
 * @type: saved or computed
 * @shape: enum edge_shape, or 0 if the source is 0
 * @computed: the type comes from the binary
 * @taken: false for what some hardware logs of a wrong path or an untaken branch
 */
struct edge {
	struct place from;
	struct place to;
	struct weight weight;
	u32 index;
	u32 lead;
	u32 context;
	u8 type;
	u8 shape;
	bool computed;
	bool taken;
};

/* The edges with the same ends and type. @site is the weight of all with that source and type. */
struct branch_count {
	struct place from;
	struct place to;
	struct weight weight;
	struct weight site;
	u8 type;
};

DEFINE_ARRAY(branch_counts, struct branch_count);

/* A slot may be empty, or the hardware may have lost the source. */
static inline bool edge__has_source(const struct edge *edge)
{
	return edge->from.binary->state != BINARY_UNMAPPED || edge->from.offset;
}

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

/**
 * struct profile_event - the events of one name, in however many recordings
 * @name: as recorded, or without the PMU if it is counted on several kinds of core
 * @samples: its ticks
 * @latest: those in the recording that was added last
 * @nr_chains: ticks that have a call chain
 * @nr_short_chains: those whose chain ends too soon, if the profile has chains or contexts
 * @tick_place: where they count
 * @has_stacks: branch stacks were asked for
 * @is_clock: its periods are nanoseconds
 */
struct profile_event {
	const char *name;
	struct weight samples;
	struct weight latest;
	u64 nr_chains;
	u64 nr_short_chains;
	enum tick_place tick_place;
	bool has_stacks;
	bool is_clock;
};

/* @event is its index in the profile's events. */
struct recorded_event {
	const char *name;
	struct weight samples;
	u32 event;
};

/**
 * struct profile - what the recordings hold
 * @binaries: all that the counts refer to
 * @parts: of enum profile_part
 * @builds: if the user sets it, the binaries of one build count as one
 * @nr_samples: of all events, without those that only continue a stack
 * @nr_records: with them, as perf counts
 * @nr_stacks: samples of events that have branch stacks
 * @entries: all slots of those stacks, the empty ones too
 * @has_stacks: some event has branch stacks
 * @events: in the order of their first samples
 * @event_names: theirs, without any kind of core
 * @lone_event: if the user sets it, that name stays apart from those for other kinds of core
 * @recorded_names: of the events, as they were recorded
 * @recorded: one for each of those
 * @has_gaps: a filter has left branches out of some of them
 * @edges: for profile__edge() and profile__branches()
 * @ips: the ticks; an item's kind is an index into @events
 * @kept: stacks, as indexes into @edges
 * @timings: by index into @edges; those past the end have none
 * @chains: the callers
 * @biases: what time_bias__explain() says of the first few recordings that have one
 */
struct profile {
	struct binaries binaries;
	unsigned int parts;
	struct builds *builds;
	u64 nr_samples;
	u64 nr_records;
	u64 nr_stacks;
	struct weight entries;
	bool has_stacks;
	bool has_gaps;
	ARRAY_OF(struct profile_event) events;
	struct string_table event_names;
	const char *lone_event;
	struct string_table recorded_names;
	ARRAY_OF(struct recorded_event) recorded;
	struct tally edges;
	struct tally ips;
	struct kept_stacks kept;
	ARRAY_OF(struct timing) timings;
	struct chains chains;
	ARRAY_OF(char *) biases;
};

/* Both return 0, or a negative errno after a message. */
int profile__init(struct profile *profile, struct search_paths paths, unsigned int parts);
int profile__add(struct profile *profile, const char *path);

void profile__exit(struct profile *profile);

/* The event with the most samples, or NULL if there are none */
const struct profile_event *profile__main_event(const struct profile *profile);

/* The mean number of entries of a tick that has any, for a profile with stacks */
static inline double profile__depth(const struct profile *profile)
{
	return (double)profile->entries.hits / (double)max(profile->kept.nr_offered, 1ULL);
}

/* Say what the reader must know about where the event's samples count, or return NULL. */
const char *profile_event__caveat(const struct profile_event *event);

/* Past the last one, it is zeroed. */
struct edge profile__edge(const struct profile *profile, size_t index);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define profile__for_each_edge(item, profile)                                \
	for (struct edge item = profile__edge(profile, 0); item.from.binary; \
	     item = profile__edge(profile, item.index + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

/* All that have a source, for the caller to free */
struct branch_counts profile__branches(const struct profile *profile);

#endif /* BRTYPE_TOOLS_ANALYSIS_PROFILE_H */
