// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/chains.h"
#include "tools/analysis/profile.h"
#include "tools/base/message.h"
#include "tools/session/range.h"

/* An edge's kind is its saved type, its shape, its abort flag and whether it was taken. */
#define KIND_TYPE(kind)	 ((kind)&0x1f)
#define KIND_SHAPE_SHIFT 5
#define KIND_SHAPE(kind) ((kind) >> KIND_SHAPE_SHIFT & 0x7)
#define KIND_ABORT_SHIFT 8
#define KIND_NOT_TAKEN	 BIT(9)

/* Its note is the type in force, and how far past the recorded source the branch is. */
#define NOTE_TYPE(note) ((note)&0xff)
#define NOTE_SKIP_SHIFT 8

/* More edges than these, as a compiler has, miss the caches. They are then looked up in batches. */
#define MAX_CACHED_EDGES 50000
#define LOOKUP_BATCH	 64

/* For each event of one recording: 0, or 1 more than its index in the profile */
DEFINE_ARRAY(event_indexes, u32);

int profile__init(struct profile *profile, struct search_paths paths, bool with_code)
{
	*profile = (struct profile){ .with_code = with_code };
	return binaries__init(&profile->binaries, paths);
}

void profile__exit(struct profile *profile)
{
	array__for_each(event, &profile->events)
		free(event->name);
	free(profile->events.at);
	tally__exit(&profile->edges);
	tally__exit(&profile->ips);
	kept_stacks__exit(&profile->kept);
	free(profile->timings.at);
	tally__exit(&profile->chains);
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

/* Count entry @index of the sample. A variant is 1 more than a lead up to the recorded source. */
static __always_inline struct tally_item *add_edge(struct profile *profile, struct session *session,
						   unsigned int index, struct tally_key key,
						   u32 variant)
{
	struct tally_item *item = tally__get_key(&profile->edges, key, variant);

	if (unlikely(!item->weight.hits))
		item->note = first_note(session__branch(session, index));
	weight__add(&item->weight, (struct weight){ 1, session->sample.period });
	return item;
}

struct edge profile__edge(const struct profile *profile, size_t index)
{
	const struct tally_item *item = &profile->edges.items.at[index];
	u32 skip = item->note >> NOTE_SKIP_SHIFT;
	struct edge edge = {
		.from = tally_item__from(item, &profile->binaries),
		.to = tally_item__to(item, &profile->binaries),
		.weight = item->weight,
		.lead = item->variant ? item->variant - 1 + skip : NO_LEAD,
		.type = NOTE_TYPE(item->note),
		.shape = KIND_SHAPE(tally_item__kind(item)),
		.taken = !(tally_item__kind(item) & KIND_NOT_TAKEN),
	};

	edge.from.offset += skip;
	edge.computed = edge.type != KIND_TYPE(tally_item__kind(item));
	return edge;
}

static int compare_edges(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	return place__compare(a->from, b->from)	 ?:
		       COMPARE(a->type, b->type) ?:
						   place__compare(a->to, b->to);
}

struct edges profile__edges(const struct profile *profile)
{
	struct edges edges = {};
	size_t i;

	for (i = 0; i < profile->edges.items.nr; i++)
		array__push(&edges, profile__edge(profile, i));
	array__sort(&edges, compare_edges);
	return edges;
}

static void add_edges(struct profile *profile, struct session *session)
{
	unsigned int i, nr = session->sample.nr_entries;

	for (i = 0; i < nr; i++) {
		struct branch branch = session__branch(session, i);

		add_edge(profile, session, i, key_of(&branch, 0), 0);
	}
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

static u64 field_mask(bool big_endian, unsigned int before, unsigned int width)
{
	return (BIT_ULL(width) - 1) << bitfield_shift(before, width, big_endian);
}

/* An entry's key and variant, and its first slot if the lookup has been started */
struct lookup {
	struct tally_key key;
	u32 variant;
	u32 slot;
};

/* A stack, from the oldest entry on. @landing is the latest target, and @kept the next place to note an edge. */
struct path {
	bool gapless;
	u64 timing_mask;
	struct place landing;
	u32 *kept;
};

static __always_inline struct lookup path__follow(struct path *path, struct session *session,
						  unsigned int index)
{
	struct branch branch = session__branch(session, index);
	u64 lead = branch.from.offset - path->landing.offset;
	bool has_lead = path->landing.binary && path->landing.binary == branch.from.binary &&
			lead <= RANGE_MAX_DECODED;

	if (unlikely(!branch__was_taken(&branch)))
		return (struct lookup){ key_of(&branch, KIND_NOT_TAKEN) };
	if (path->gapless)
		path->landing = branch.to;
	return (struct lookup){ key_of(&branch, 0), has_lead ? lead + 1 : 0 };
}

static __always_inline void path__count(struct path *path, struct profile *profile,
					struct session *session, unsigned int index,
					struct lookup lookup)
{
	struct perfdata_entry entry = perfdata_sample__entry(&session->sample, index);
	const struct tally_item *item =
		add_edge(profile, session, index, lookup.key, lookup.variant);
	u32 edge = item - profile->edges.items.at;

	if (unlikely(tally_item__kind(item) & KIND_NOT_TAKEN))
		return;
	if (entry.flags & path->timing_mask)
		add_timing(profile, edge, entry);
	*path->kept++ = edge;
}

/* Count the next entries of the @left newest, with their loads under way together. Return how many. */
static unsigned int path__count_batch(struct path *path, struct profile *profile,
				      struct session *session, unsigned int left)
{
	unsigned int i, nr = min(left, (unsigned int)LOOKUP_BATCH);
	struct lookup lookups[LOOKUP_BATCH];

	for (i = 0; i < nr; i++) {
		lookups[i] = path__follow(path, session, left - 1 - i);
		lookups[i].slot =
			tally__prefetch_slot(&profile->edges, lookups[i].key, lookups[i].variant);
	}
	for (i = 0; i < nr; i++)
		tally__prefetch_item(&profile->edges, lookups[i].slot);
	for (i = 0; i < nr; i++)
		path__count(path, profile, session, left - 1 - i, lookups[i]);
	return nr;
}

static void add_path(struct profile *profile, struct session *session, bool gapless)
{
	unsigned int left = session->sample.nr_entries;
	u32 *kept = kept_stacks__begin(&profile->kept, left);
	bool big_endian = session->sample.big_endian;
	struct path path = { .gapless = gapless, .kept = kept };

	path.timing_mask = field_mask(big_endian, ENTRY_MISPRED) |
			   field_mask(big_endian, ENTRY_PREDICTED) |
			   field_mask(big_endian, ENTRY_CYCLES);
	while (left && profile->edges.items.nr > MAX_CACHED_EDGES)
		left -= path__count_batch(&path, profile, session, left);
	while (left--)
		path__count(&path, profile, session, left, path__follow(&path, session, left));
	kept_stacks__end(&profile->kept, path.kept - kept);
}

static u32 event_index(struct profile *profile, struct event_indexes *indexes,
		       const struct perfdata_event *event)
{
	size_t i = 0;

	while (indexes->nr <= event->index)
		array__push(indexes, 0);
	if (indexes->at[event->index])
		return indexes->at[event->index] - 1;

	while (i < profile->events.nr && strcmp(profile->events.at[i].name, event->name))
		i++;
	if (i == profile->events.nr)
		array__push(&profile->events,
			    (struct profile_event){ .name = xstrdup(event->name) });
	indexes->at[event->index] = i + 1;
	return i;
}

static void add_tick(struct profile *profile, struct session *session, u32 event)
{
	const struct perfdata_sample *sample = &session->sample;
	enum tick_place *tick_place = &profile->events.at[event].tick_place;
	struct place tick = session__locate_ip(session);

	if (sample->nr_entries && perfdata_event__has_end_chains(sample->event)) {
		tick = session__branch(session, sample->nr_entries - 1).from;
		if (!perfdata_event__is_gapless(sample->event))
			*tick_place = TICK_UNKNOWN;
		else if (*tick_place == TICK_AT_IP)
			*tick_place = TICK_BEFORE_BRANCH;
	}
	weight__add(&tally__get(&profile->ips, tick, tick, event)->weight,
		    (struct weight){ 1, sample->period });
}

static void add_sample(struct profile *profile, struct session *session,
		       struct event_indexes *indexes)
{
	const struct perfdata_sample *sample = &session->sample;
	u32 event = event_index(profile, indexes, sample->event);
	bool gapless;

	profile->nr_samples++;
	weight__add(&profile->events.at[event].samples, (struct weight){ 1, sample->period });
	if (profile->with_code)
		add_tick(profile, session, event);
	if (profile->with_chains && sample->chain_size)
		chains__add(&profile->chains, session, event);
	if (!perfdata_event__has_stacks(sample->event))
		return;

	gapless = perfdata_event__is_gapless(sample->event);
	profile->has_gaps |= !gapless;
	profile->nr_stacks++;
	weight__add(&profile->entries,
		    (struct weight){ sample->nr_entries, sample->nr_entries * sample->period });
	if (profile->with_code)
		add_path(profile, session, gapless);
	else
		add_edges(profile, session);
}

int profile__add(struct profile *profile, const char *path)
{
	struct event_indexes indexes = {};
	u64 nr_before = profile->nr_samples;
	struct session session;
	int ret = session__open(&session, path, &profile->binaries);

	if (ret)
		return ret;
	while ((ret = session__next_sample(&session)) > 0)
		add_sample(profile, &session, &indexes);

	profile->has_stacks |= session.recording.events.has_stacks;
	if (ret)
		session__complain(&session);
	else if (profile->nr_samples == nr_before)
		session__warn_of_no_samples(&session);
	session__close(&session);
	free(indexes.at);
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
