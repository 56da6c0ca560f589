// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "tools/analysis/profile.h"
#include "tools/analysis/time_bias.h"
#include "tools/base/message.h"
#include "tools/session/range.h"

/* An edge's kind is its saved type, its shape, its abort flag and whether it was taken. */
#define KIND_TYPE(kind)	 ((kind)&0x1f)
#define KIND_SHAPE_SHIFT 5
#define KIND_SHAPE(kind) ((kind) >> KIND_SHAPE_SHIFT & 0x7)
#define KIND_ABORT_SHIFT 8
#define KIND_NOT_TAKEN	 BIT(9)

/* Its variant is its context, and 0 or 1 more than a lead up to the recorded source. */
#define VARIANT_CONTEXT_SHIFT 32

/* Its note is the type in force, and how far past the recorded source the branch is. */
#define NOTE_TYPE(note) ((note)&0xff)
#define NOTE_SKIP_SHIFT 8

/* More edges than these, as a compiler has, miss the caches. They are then looked up in batches. */
#define MAX_CACHED_EDGES 50000
#define LOOKUP_BATCH	 64

#define MAX_BIASES 4

int profile__init(struct profile *profile, struct search_paths paths, unsigned int parts)
{
	*profile = (struct profile){ .parts = parts };
	return binaries__init(&profile->binaries, paths);
}

void profile__exit(struct profile *profile)
{
	string_table__exit(&profile->event_names);
	string_table__exit(&profile->recorded_names);
	free(profile->recorded.at);
	free(profile->events.at);
	tally__exit(&profile->edges);
	tally__exit(&profile->ips);
	kept_stacks__exit(&profile->kept);
	free(profile->timings.at);
	chains__exit(&profile->chains);
	array__for_each(text, &profile->biases)
		free(*text);
	free(profile->biases.at);
	binaries__exit(&profile->binaries);
}

static inline unsigned int shape(const struct perfdata_entry *entry)
{
	u64 differing = entry->from ^ entry->to;
	bool cross_2m = differing >> 21, cross_4k = differing >> 12;

	if (!entry->from)
		return 0;
	return (entry->to > entry->from) * EDGE_FORWARD | (cross_4k & !cross_2m) * EDGE_CROSS_4K |
	       cross_2m * EDGE_CROSS_2M;
}

/* Only a conditional branch can be the second half of a fused pair. */
static u32 first_note(struct branch branch)
{
	unsigned int saved = branch__saved_type(&branch);
	struct brt_entry decoded;

	if (saved != PERF_BR_UNKNOWN && saved != PERF_BR_COND)
		return saved;
	decoded = branch__decode(&branch);
	return (saved ?: decoded.type) | (decoded.from - branch.entry.from) << NOTE_SKIP_SHIFT;
}

static inline struct tally_key key_of(const struct branch *branch, u16 kind)
{
	kind |= branch__saved_type(branch) | shape(&branch->entry) << KIND_SHAPE_SHIFT |
		perfdata_entry__field(&branch->entry, ENTRY_ABORT) << KIND_ABORT_SHIFT;
	return tally__key(branch->from, branch->to, kind);
}

static struct edge edge_at(const struct profile *profile, size_t index)
{
	const struct tally_item *item = &profile->edges.items.at[index];
	u32 skip = item->note >> NOTE_SKIP_SHIFT;
	struct edge edge = {
		.from = tally_item__from(item, &profile->binaries),
		.to = tally_item__to(item, &profile->binaries),
		.weight = item->weight,
		.index = index,
		.lead = (u32)item->key.variant ? item->key.variant - 1 + skip : NO_LEAD,
		.context = item->key.variant >> VARIANT_CONTEXT_SHIFT,
		.type = NOTE_TYPE(item->note),
		.shape = KIND_SHAPE(tally_item__kind(item)),
		.taken = !(tally_item__kind(item) & KIND_NOT_TAKEN),
	};

	edge.from.offset += skip;
	edge.computed = edge.type != KIND_TYPE(tally_item__kind(item));
	return edge;
}

struct edge profile__edge(const struct profile *profile, size_t index)
{
	return index < profile->edges.items.nr ? edge_at(profile, index) : (struct edge){};
}

struct branch_counts profile__branches(const struct profile *profile)
{
	struct tally known = {}, sites = {};
	struct branch_counts all = {};

	profile__for_each_edge(edge, profile) {
		size_t index;

		if (!edge__has_source(&edge))
			continue;
		index = tally__index(&known, edge.from, edge.to, edge.type);
		if (index >= all.nr)
			array__push(&all,
				    (struct branch_count){ edge.from, edge.to, .type = edge.type });
		weight__add(&all.at[index].weight, edge.weight);
		weight__add(&tally__get(&sites, edge.from, edge.from, edge.type)->weight,
			    edge.weight);
	}
	array__for_each(branch, &all)
		branch->site = tally__get(&sites, branch->from, branch->from, branch->type)->weight;
	tally__exit(&known);
	tally__exit(&sites);
	return all;
}

static void add_timing(struct profile *profile, size_t index, struct perfdata_entry entry)
{
	unsigned int cycles = perfdata_entry__field(&entry, ENTRY_CYCLES);
	bool mispredicted = perfdata_entry__field(&entry, ENTRY_MISPRED);
	struct timing *timing;

	while (profile->timings.nr <= index)
		array__push(&profile->timings, (struct timing){});
	timing = &profile->timings.at[index];
	timing->flagged += mispredicted || perfdata_entry__field(&entry, ENTRY_PREDICTED);
	timing->mispredicted += mispredicted;
	timing->timed += cycles != 0;
	timing->cycles += cycles;
}

/* Where a range begins. @origin is its context, for a profile with origins. */
struct landing {
	struct place place;
	u32 origin;
};

/**
 * struct path - a stack, from the oldest entry on
 * @has_leads: its entries are neighbours, and the profile wants ranges
 * @has_origins: as PROFILE_ORIGINS says
 * @contexts: by the index of an entry, or NULL
 * @period: of its tick
 * @landing: the latest target
 * @suspended: the latest in user space, while the path is in the kernel
 * @kept: the next place to note an edge
 */
struct path {
	bool has_leads;
	bool has_origins;
	const u32 *contexts;
	u64 period;
	struct landing landing;
	struct landing suspended;
	u32 *kept;
};

static struct tally_key path__change_level(struct path *path, const struct branch *branch)
{
	struct landing left = path->landing;
	bool enters = brt_is_kernel_address(branch->entry.to);

	path->landing = enters ? (struct landing){} : path->suspended;
	path->suspended = enters ? left : (struct landing){};
	return key_of(branch, KIND_NOT_TAKEN);
}

static __always_inline struct tally_key path__follow(struct path *path, struct session *session,
						     unsigned int index)
{
	struct branch branch = session__branch(session, index);
	u64 lead = branch.from.offset - path->landing.place.offset;
	struct tally_key key;

	if (unlikely(!branch__was_taken(&branch)))
		return key_of(&branch, KIND_NOT_TAKEN);
	if (path->has_origins && unlikely(branch__changes_level(&branch)))
		return path__change_level(path, &branch);
	key = key_of(&branch, 0);
	if (path->landing.place.binary == branch.from.binary && lead <= RANGE_MAX_DECODED)
		key.variant = (u64)path->landing.origin << VARIANT_CONTEXT_SHIFT | (lead + 1);
	if (path->contexts)
		key.variant |= (u64)path->contexts[index] << VARIANT_CONTEXT_SHIFT;
	if (path->has_leads)
		path->landing.place = branch.to;
	if (path->has_origins)
		path->landing.origin =
			branch.from.binary == branch.to.binary ? branch.from.offset : 0;
	return key;
}

static __always_inline void path__count(struct path *path, struct profile *profile,
					struct session *session, unsigned int index,
					struct tally_key key)
{
	struct perfdata_entry entry = perfdata_sample__entry(&session->sample, index);
	struct tally_item *item = tally__get_key(&profile->edges, key);
	u32 edge = item - profile->edges.items.at;

	if (unlikely(!item->weight.hits))
		item->note = first_note(session__branch(session, index));
	weight__add(&item->weight, (struct weight){ 1, path->period });
	if (unlikely(tally_item__kind(item) & KIND_NOT_TAKEN))
		return;
	if (perfdata_entry__is_timed(&entry))
		add_timing(profile, edge, entry);
	*path->kept++ = edge;
}

/* Count the next entries of the @left newest, with their loads under way together. Return how many. */
static unsigned int path__count_batch(struct path *path, struct profile *profile,
				      struct session *session, unsigned int left)
{
	unsigned int i, nr = min(left, (unsigned int)LOOKUP_BATCH);
	struct tally_key keys[LOOKUP_BATCH];
	size_t slots[LOOKUP_BATCH];

	for (i = 0; i < nr; i++) {
		keys[i] = path__follow(path, session, left - 1 - i);
		slots[i] = tally__prefetch_slot(&profile->edges, keys[i]);
	}
	for (i = 0; i < nr; i++)
		tally__prefetch_item(&profile->edges, slots[i]);
	for (i = 0; i < nr; i++)
		path__count(path, profile, session, left - 1 - i, keys[i]);
	return nr;
}

static const u32 *find_contexts(struct profile *profile, struct session *session)
{
	if (!(profile->parts & PROFILE_CONTEXTS) || !session->sample.chain)
		return NULL;
	if (profile->edges.items.nr < CALL_TREE_MAX_NODES)
		return chains__contexts(&profile->chains, session);
	profile->chains.tree.overflowed = true;
	return NULL;
}

static void add_stack(struct profile *profile, struct session *session, u64 period)
{
	bool gapless = perfdata_event__is_gapless(session->sample.event);
	unsigned int nr = session->sample.nr_entries, left = nr;
	u32 *kept = kept_stacks__begin(&profile->kept, left);
	struct path path = { .has_leads = gapless && (profile->parts & PROFILE_RANGES),
			     .has_origins = profile->parts & PROFILE_ORIGINS,
			     .contexts = find_contexts(profile, session),
			     .period = period,
			     .kept = kept };

	profile->has_gaps |= !gapless;
	weight__add(&profile->entries, (struct weight){ left, left * period });
	/* Binaries are numbered as they are met, and that settles ties in the default report. */
	for (; left && !profile->parts; left--)
		path__count(&path, profile, session, nr - left,
			    path__follow(&path, session, nr - left));
	while (left && profile->edges.items.nr > MAX_CACHED_EDGES)
		left -= path__count_batch(&path, profile, session, left);
	while (left--)
		path__count(&path, profile, session, left, path__follow(&path, session, left));
	if (profile->parts & PROFILE_STACKS)
		kept_stacks__end(&profile->kept, path.kept - kept, session->sample.tid,
				 perfdata_sample__is_continuation(&session->sample));
}

/*
 * On a CPU with several kinds of core, perf opens an event once for each, as cpu_core/cycles/u and
 * cpu_atom/cycles/u. Return "cycles/u" for those, for the caller to free.
 */
static char *name_for_all_cores(const char *name)
{
	char *common;

	if (fnmatch("@(cpu_|armv[89]_|apple_)+([!/])/?*", name, FNM_EXTMATCH))
		return xstrdup(name);
	common = xstrdup(strchr(name, '/') + 1);
	if (common[strlen(common) - 1] == '/')
		common[strlen(common) - 1] = '\0';
	return common;
}

static void add_event(struct profile *profile, const char *name)
{
	bool is_lone = profile->lone_event && !strcmp(name, profile->lone_event);
	char *common = is_lone ? xstrdup(name) : name_for_all_cores(name);
	u32 index = string_table__add(&profile->event_names, common);

	if (index == profile->events.nr)
		array__push(&profile->events, (struct profile_event){ name });
	else
		profile->events.at[index].name = profile->event_names.strings.at[index];
	array__push(&profile->recorded, (struct recorded_event){ name, .event = index });
	free(common);
}

static struct recorded_event *find_event(struct profile *profile,
					 const struct perfdata_event *event)
{
	u32 number = string_table__add(&profile->recorded_names, event->name);
	struct profile_event *known;

	if (number == profile->recorded.nr)
		add_event(profile, profile->recorded_names.strings.at[number]);
	known = &profile->events.at[profile->recorded.at[number].event];
	known->has_stacks |= perfdata_event__has_stacks(event);
	known->is_clock = event->is_named_computed || strstr(event->name, "cpu-clock") ||
			  strstr(event->name, "task-clock");
	return &profile->recorded.at[number];
}

static void add_tick(struct profile *profile, struct session *session, u32 event)
{
	const struct perfdata_sample *sample = &session->sample;
	enum tick_place *tick_place = &profile->events.at[event].tick_place;
	struct place tick = session__locate_ip(session);

	if (sample->nr_entries && sample->event->side == STACK_AHEAD_END_CHAIN) {
		tick = session__branch(session, sample->nr_entries - 1).from;
		if (!perfdata_event__is_gapless(sample->event))
			*tick_place = TICK_UNKNOWN;
		else if (*tick_place == TICK_AT_IP)
			*tick_place = TICK_BEFORE_BRANCH;
	}
	weight__add(&tally__get(&profile->ips, tick, tick, event)->weight,
		    (struct weight){ 1, sample->period });
	if (profile->parts & (sample->chain ? PROFILE_CHAINS : PROFILE_SEEN_CALLERS))
		chains__add_tick(&profile->chains, session, tick, event);
}

static void add_sample(struct profile *profile, struct session *session)
{
	const struct perfdata_sample *sample = &session->sample;
	struct recorded_event *recorded = find_event(profile, sample->event);
	u32 index = recorded->event;
	struct profile_event *event = &profile->events.at[index];
	bool is_short = (profile->parts & (PROFILE_CHAINS | PROFILE_CONTEXTS)) &&
			chains__load(&profile->chains, session);

	profile->nr_records++;
	weight__add(&recorded->samples, (struct weight){ 1, sample->period });
	/* Its entries weigh as much as those of a tick. */
	if (perfdata_sample__is_continuation(sample)) {
		add_stack(profile, session, event->latest.period / max(event->latest.hits, 1ULL));
		return;
	}
	profile->nr_samples++;
	weight__add(&event->samples, (struct weight){ 1, sample->period });
	weight__add(&event->latest, (struct weight){ 1, sample->period });
	event->nr_chains += !!sample->chain;
	event->nr_short_chains += is_short;
	if (profile->parts & PROFILE_RANGES)
		add_tick(profile, session, index);
	if (perfdata_event__has_stacks(sample->event)) {
		profile->nr_stacks++;
		add_stack(profile, session, sample->period);
	}
}

int profile__add(struct profile *profile, const char *path)
{
	u64 nr_before = profile->nr_samples;
	struct time_bias bias = {};
	struct session session;
	char *biased;
	int ret = session__open(&session, path, &profile->binaries);

	if (ret)
		return ret;
	session.builds = profile->builds;
	array__for_each(event, &profile->events)
		event->latest = (struct weight){};
	while ((ret = session__next_sample(&session)) > 0) {
		add_sample(profile, &session);
		time_bias__add(&bias, &session.sample);
	}
	biased = profile->biases.nr < MAX_BIASES ? time_bias__explain(&bias, path) : NULL;
	if (biased)
		array__push(&profile->biases, biased);

	profile->has_stacks |= session.recording.events.has_stacks;
	if (ret)
		session__complain(&session);
	else if (profile->nr_samples == nr_before)
		session__warn_of_no_samples(&session);
	session__close(&session);
	return ret;
}

const struct profile_event *profile__main_event(const struct profile *profile)
{
	const struct profile_event *chosen = NULL;

	array__for_each(event, &profile->events)
		if (!chosen || event->samples.hits > chosen->samples.hits)
			chosen = event;
	return chosen;
}

const char *profile_event__caveat(const struct profile_event *event)
{
	switch (event->tick_place) {
	case TICK_BEFORE_BRANCH:
		return "the recording was made with -g, so it lacks the ips of the ticks. Each sample counts at the first branch that was taken after its tick: that is right for a function, but not for an instruction. For those, record without -g";
	case TICK_UNKNOWN:
		return "the recording was made with -g and a branch filter, so it is no profile of time. Each sample counts at the first branch that passed the filter after its tick, which may be in another function. For time, record without -g";
	default:
		return NULL;
	}
}
