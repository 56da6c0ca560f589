/* SPDX-License-Identifier: GPL-2.0 */
/* A recording's events: the parts of perf_event_attr that say how to read its records. */
#ifndef BRTYPE_TOOLS_PERFDATA_EVENT_H
#define BRTYPE_TOOLS_PERFDATA_EVENT_H

#include "tools/base/bytes.h"
#include "tools/perfdata/format.h"

#define PERFDATA_MAX_EVENTS    0xffff
#define PERFDATA_MAX_EVENT_IDS (1 << 24)

/* Where an event's stacks lie in the thread's time, from its samples' ips and call chains */
enum stack_side {
	STACK_BEHIND, /* observed: it ends at the tick */
	STACK_AHEAD, /* computed: it begins at the tick */
	STACK_AHEAD_END_CHAIN, /* likewise, but the ip and the chain are those at its end */
};

/* @side goes by the name if that tells it, and otherwise by the first samples. */
struct perfdata_event {
	char *name;
	unsigned int index;
	u64 period; /* of a sample that carries none */
	u64 sample_type;
	u64 read_format;
	u64 branch_sample_type;
	u64 stack_time; /* these two limit the stacks that brtype record computes, if not 0 */
	u64 stack_depth;
	u64 regs_user;
	u64 regs_intr;
	bool sample_id_all;
	bool has_monotonic_time;
	enum stack_side side;
	bool is_named_computed;
	unsigned int nr_votes_left;
	int votes_for_ahead;
};

struct perfdata_event_id;

struct perfdata_events {
	struct perfdata_event **all;
	unsigned int nr;
	struct perfdata_event_id *ids;
	u64 branch_sample_types; /* of all events together */
	bool has_stacks; /* some event does */
	bool untimed; /* some records have no time */
};

/* The size that an attr gives for itself. @attr has at least PERF_ATTR_SIZE_VER0 bytes. */
u32 perfdata_attr__size(const u8 *attr, bool big_endian);

/* Set PERF_SAMPLE_BRANCH_TYPE_SAVE in an attr that asks for branch stacks. */
void perfdata_attr__save_types(u8 *attr, size_t size, bool big_endian);

/* Add an event, with the u64 ids that are left in @ids. Return 0, or -E2BIG past a limit. */
int perfdata_events__add(struct perfdata_events *events, const u8 *attr, size_t size,
			 struct parser *ids);

/* Return NULL for an unknown id. */
struct perfdata_event *perfdata_events__find(const struct perfdata_events *events, u64 id);

void perfdata_event__rename(struct perfdata_event *event, const u8 *name, size_t max_len);
void perfdata_events__exit(struct perfdata_events *events);

static inline bool perfdata_event__has_stacks(const struct perfdata_event *event)
{
	return event->sample_type & PERF_SAMPLE_BRANCH_STACK;
}

/* Whether neighbouring entries are neighbouring taken branches, with straight code between. */
bool perfdata_event__is_gapless(const struct perfdata_event *event);

#endif /* BRTYPE_TOOLS_PERFDATA_EVENT_H */
