// SPDX-License-Identifier: GPL-2.0
#include "tools/diag/message.h"
#include "tools/profile/profile.h"

/* An edge's kind is its saved type, its shape and its abort flag. */
#define KIND_TYPE(kind)	 ((kind)&0x1f)
#define KIND_SHAPE_SHIFT 5
#define KIND_SHAPE(kind) ((kind) >> KIND_SHAPE_SHIFT & 0x7)
#define KIND_ABORT_SHIFT 8

/* Its note is the type in force, and how far past the recorded source the branch is. */
#define NOTE_TYPE(note) ((note)&0xff)
#define NOTE_SKIP_SHIFT 8

/* For each event of one recording: 0, or 1 more than its index in the profile */
DEFINE_ARRAY(event_indexes, u32);

int profile__init(struct profile *profile, const char *symfs, bool with_code)
{
	*profile = (struct profile){ .with_code = with_code };
	return binaries__init(&profile->binaries, symfs);
}

void profile__exit(struct profile *profile)
{
	array__for_each(event, &profile->events)
		free(event->name);
	free(profile->events.at);
	tally__exit(&profile->edges);
	tally__exit(&profile->ips);
	tally__exit(&profile->ranges);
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

/* Return the edge's note. */
static inline u32 add_edge(struct profile *profile, const struct branch *branch, u64 period)
{
	u16 kind = branch__saved_type(branch) | shape(&branch->entry) << KIND_SHAPE_SHIFT |
		   perfdata_entry__field(&branch->entry, ENTRY_ABORT) << KIND_ABORT_SHIFT;
	struct tally_item *item = tally__get(&profile->edges, branch->from, branch->to, kind);

	if (unlikely(!item->weight.hits))
		item->note = first_note(*branch);
	weight__add(&item->weight, (struct weight){ 1, period });
	return item->note;
}

static struct edge edge_of(const struct profile *profile, const struct tally_item *item)
{
	struct edge edge = {
		.from = tally_item__from(item, &profile->binaries),
		.to = tally_item__to(item, &profile->binaries),
		.weight = item->weight,
		.type = NOTE_TYPE(item->note),
		.shape = KIND_SHAPE(tally_item__kind(item)),
	};

	edge.from.offset += item->note >> NOTE_SKIP_SHIFT;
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

struct edges profile__take_edges(struct profile *profile)
{
	struct edges edges = {};

	array__for_each(item, &profile->edges.items)
		array__push(&edges, edge_of(profile, item));
	tally__exit(&profile->edges);
	array__sort(&edges, compare_edges);
	return edges;
}

static void add_edges(struct profile *profile, struct session *session)
{
	unsigned int i, nr = session->sample.nr_entries;
	u64 period = session->sample.period;

	for (i = 0; i < nr; i++) {
		struct branch branch = session__branch(session, i);

		add_edge(profile, &branch, period);
	}
}

static void add_edges_and_ranges(struct profile *profile, struct session *session)
{
	struct place end = {};
	unsigned int i;

	for (i = 0; i < session->sample.nr_entries; i++) {
		struct branch branch = session__branch(session, i);
		u32 note = add_edge(profile, &branch, session->sample.period);
		unsigned int type = NOTE_TYPE(note);

		if (!branch__was_taken(&branch))
			continue;
		if (end.binary == branch.to.binary && end.binary->state == BINARY_FOUND)
			tally__get(&profile->ranges, branch.to, end, 0)->weight.hits++;

		/* Where an interrupt struck, nobody knows which way the code would have gone. */
		end = branch.from;
		end.offset += note >> NOTE_SKIP_SHIFT;
		if (type == PERF_BR_UNKNOWN || branch_type__is_exception(type))
			end.binary = NULL;
	}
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

static void add_sample(struct profile *profile, struct session *session,
		       struct event_indexes *indexes)
{
	const struct perfdata_sample *sample = &session->sample;
	struct weight weight = { 1, sample->period };
	u32 event = event_index(profile, indexes, sample->event);

	profile->nr_samples++;
	weight__add(&profile->events.at[event].samples, weight);
	if (profile->with_code) {
		struct place ip = session__locate_ip(session);

		weight__add(&tally__get(&profile->ips, ip, ip, event)->weight, weight);
	}
	if (!perfdata_event__has_stacks(sample->event))
		return;

	profile->nr_stacks++;
	weight__add(&profile->entries,
		    (struct weight){ sample->nr_entries, sample->nr_entries * sample->period });
	if (profile->with_code && perfdata_event__is_gapless(sample->event))
		add_edges_and_ranges(profile, session);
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
