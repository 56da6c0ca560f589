// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <time.h>

#include "tools/base/hash.h"
#include "tools/perfdata/event.h"

/* The bit-fields of perf_event_attr follow read_format. These count the bits before a field. */
#define ATTR_FLAGS_OFFSET  (offsetof(struct perf_event_attr, read_format) + sizeof(u64))
#define ATTR_FREQ	   10
#define ATTR_SAMPLE_ID_ALL 18
#define ATTR_USE_CLOCKID   25

#define NR_VOTES 1000

#define ATTR_FIELD(attr, field) ((attr) + offsetof(struct perf_event_attr, field))

struct perfdata_event_id {
	u64 id;
	struct perfdata_event *event;
	UT_hash_handle hh;
};

u32 perfdata_attr__size(const u8 *attr, bool big_endian)
{
	return load32(ATTR_FIELD(attr, size), big_endian) ?: PERF_ATTR_SIZE_VER0;
}

void perfdata_attr__save_types(u8 *attr, size_t size, bool big_endian)
{
	u8 *filter = ATTR_FIELD(attr, branch_sample_type);

	if (size >= PERF_ATTR_SIZE_VER2 &&
	    (load64(ATTR_FIELD(attr, sample_type), big_endian) & PERF_SAMPLE_BRANCH_STACK))
		store64(filter, load64(filter, big_endian) | PERF_SAMPLE_BRANCH_TYPE_SAVE,
			big_endian);
}

/* For a recording that names no events */
static char *default_name(u32 type, u64 config)
{
	if (type == PERF_TYPE_HARDWARE && config == PERF_COUNT_HW_CPU_CYCLES)
		return xstrdup("cycles");
	if (type == PERF_TYPE_SOFTWARE && config == PERF_COUNT_SW_CPU_CLOCK)
		return xstrdup("cpu-clock");
	return xasprintf("%u:%#llx", type, config);
}

static struct perfdata_event *event__new(const u8 *raw, size_t size, bool big_endian)
{
	struct perfdata_event *event = xcalloc(1, sizeof(*event));
	u8 attr[sizeof(struct perf_event_attr)] = {};
	u64 flags;

	/* Fields that an older attr lacks are 0, and those of a newer one are not needed. */
	memcpy(attr, raw, min(size, sizeof(attr)));
	flags = load64(attr + ATTR_FLAGS_OFFSET, big_endian);

	event->name = default_name(load32(ATTR_FIELD(attr, type), big_endian),
				   load64(ATTR_FIELD(attr, config), big_endian));
	event->sample_type = load64(ATTR_FIELD(attr, sample_type), big_endian);
	event->read_format = load64(ATTR_FIELD(attr, read_format), big_endian);
	event->regs_user = load64(ATTR_FIELD(attr, sample_regs_user), big_endian);
	event->regs_intr = load64(ATTR_FIELD(attr, sample_regs_intr), big_endian);
	event->sample_id_all = bitfield(flags, ATTR_SAMPLE_ID_ALL, 1, big_endian);
	event->has_monotonic_time =
		bitfield(flags, ATTR_USE_CLOCKID, 1, big_endian) &&
		load32(ATTR_FIELD(attr, clockid), big_endian) == CLOCK_MONOTONIC;
	if (perfdata_event__has_stacks(event)) {
		event->branch_sample_type =
			load64(ATTR_FIELD(attr, branch_sample_type), big_endian);
		event->stack_time = load64(ATTR_FIELD(attr, config1), big_endian);
		event->stack_depth = load64(ATTR_FIELD(attr, config2), big_endian);
		event->nr_votes_left = NR_VOTES;
	}
	if (!bitfield(flags, ATTR_FREQ, 1, big_endian))
		event->period = load64(ATTR_FIELD(attr, sample_period), big_endian);
	event->period = event->period ?: 1;
	return event;
}

struct perfdata_event *perfdata_events__find(const struct perfdata_events *events, u64 id)
{
	struct perfdata_event_id *found;

	HASH_FIND(hh, events->ids, &id, sizeof(id), found);
	return found ? found->event : NULL;
}

static void add_id(struct perfdata_events *events, struct perfdata_event *event, u64 id)
{
	struct perfdata_event_id *item;

	if (perfdata_events__find(events, id))
		return;
	item = xcalloc(1, sizeof(*item));
	item->id = id;
	item->event = event;
	HASH_ADD(hh, events->ids, id, sizeof(item->id), item);
}

int perfdata_events__add(struct perfdata_events *events, const u8 *attr, size_t size,
			 struct parser *ids)
{
	struct perfdata_event *event;

	if (events->nr == PERFDATA_MAX_EVENTS ||
	    HASH_COUNT(events->ids) + ids->left / sizeof(u64) > PERFDATA_MAX_EVENT_IDS)
		return -E2BIG;

	event = event__new(attr, size, ids->big_endian);
	event->index = events->nr;
	events->all = xreallocarray(events->all, events->nr + 1, sizeof(struct perfdata_event *));
	events->all[events->nr++] = event;
	events->branch_sample_types |= event->branch_sample_type;
	events->has_stacks |= perfdata_event__has_stacks(event);
	if (!event->sample_id_all || !(event->sample_type & PERF_SAMPLE_TIME))
		events->untimed = true;

	while (ids->left >= sizeof(u64))
		add_id(events, event, parser__u64(ids));
	return 0;
}

/* end_chain is a format field of the module's, and our own events' names repeat it. */
static void read_side(struct perfdata_event *event)
{
	if (strstr(event->name, "end_chain") && !strstr(event->name, "end_chain=0"))
		event->side = STACK_AHEAD_END_CHAIN;
	else if (strstr(event->name, "brtype-computed"))
		event->side = STACK_AHEAD;
	else if (!strstr(event->name, "brtype-observed"))
		return;
	event->is_named_computed = event->side != STACK_BEHIND;
	event->nr_votes_left = 0;
}

void perfdata_event__rename(struct perfdata_event *event, const u8 *name, size_t max_len)
{
	if (!max_len || !name[0])
		return;
	free(event->name);
	event->name = xasprintf("%.*s", (int)max_len, name);
	read_side(event);
}

void perfdata_events__exit(struct perfdata_events *events)
{
	unsigned int i;

	HASH_DESTROY(events->ids, free);
	for (i = 0; i < events->nr; i++) {
		free(events->all[i]->name);
		free(events->all[i]);
	}
	free(events->all);
}

bool perfdata_event__is_gapless(const struct perfdata_event *event)
{
	const u64 gaps =
		PERF_SAMPLE_BRANCH_CALL_STACK | PERF_SAMPLE_BRANCH_IN_TX | PERF_SAMPLE_BRANCH_NO_TX;
	const u64 classes = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |
			    PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_ABORT_TX |
			    PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_IND_JUMP |
			    PERF_SAMPLE_BRANCH_CALL;
	u64 filter = event->branch_sample_type;

	/* Stacks that perf made from a trace hold every branch, and name no class. */
	return !(filter & gaps) && ((filter & PERF_SAMPLE_BRANCH_ANY) || !(filter & classes));
}
