// SPDX-License-Identifier: GPL-2.0
#include "tools/base/escape.h"
#include "tools/views/caveats.h"

#define FEW_SAMPLES   200
#define MIN_PERCENT   1.0 /* of the entries, for a caveat about them */
#define SHALLOW_DEPTH 100
#define MAX_BINARIES  3

/* By binary, the entries whose source has no code to read */
struct unread {
	const struct binary *binary;
	u64 entries;
};

static int compare_unread(const void *left, const void *right)
{
	return COMPARE(((const struct unread *)right)->entries,
		       ((const struct unread *)left)->entries);
}

static void add_unread(struct texts *caveats, const struct flow *flow)
{
	const struct profile *profile = flow->profile;
	size_t i, nr = profile->binaries.all.nr;
	struct unread *unread = xcalloc(nr, sizeof(*unread));
	u64 untyped = 0;

	array__for_each(step, &flow->steps) {
		struct unread *sum = &unread[step->from.binary->index];

		if (!step->from.offset)
			continue;
		if (step->type == PERF_BR_UNKNOWN)
			untyped += step->count;
		if (!place__code(step->from))
			*sum = (struct unread){ step->from.binary, sum->entries + step->count };
	}
	qsort(unread, nr, sizeof(*unread), compare_unread);
	for (i = 0; i < nr && i < MAX_BINARIES; i++) {
		double share = percent(unread[i].entries, profile->entries.hits);
		char *reason = share >= MIN_PERCENT ? binary__explain(unread[i].binary) : NULL;

		if (reason)
			array__push(
				caveats,
				xasprintf(
					"%.0f%% of the entries lack their code, so instructions and branches that were never taken are not counted there: %s",
					share, reason));
		free(reason);
	}
	if (percent(untyped, profile->entries.hits) >= MIN_PERCENT)
		array__push(
			caveats,
			xasprintf(
				"%.0f%% of the entries have no type. Of those, only a branch that was seen both taken and passed counts as conditional, so calls are missed, and so are loops that go through any other",
				percent(untyped, profile->entries.hits)));
	free(unread);
}

struct texts flow__caveats(const struct flow *flow)
{
	const struct profile *profile = flow->profile;
	struct texts caveats = {};

	if (!flow->event)
		return caveats;
	if (flow->event->samples.hits < FEW_SAMPLES)
		array__push(
			&caveats,
			xasprintf(
				"there are only %llu samples; record for longer, or with a higher -F",
				flow->event->samples.hits));
	if (profile->events.nr > 1)
		array__push(&caveats,
			    xasprintf("time is by the event %s, which has the most samples",
				      flow->event->name));
	if (profile_event__caveat(flow->event))
		array__push(&caveats, xstrdup(profile_event__caveat(flow->event)));
	if (profile->has_gaps)
		array__push(
			&caveats,
			xstrdup("a filter has left branches out of the stacks. Instructions, loops and taken shares need them all; record with -j any"));
	if (flow->ranges && profile__depth(profile) < SHALLOW_DEPTH)
		array__push(
			&caveats,
			xasprintf(
				"a stack has only %.0f entries on average, so the branches next to slow code are over-counted, by more than the margins show. Computed stacks can be deeper, with --depth",
				profile__depth(profile)));
	add_unread(&caveats, flow);
	return caveats;
}

void caveats__print(const struct texts *caveats)
{
	array__for_each(caveat, caveats) {
		char *raw = xasprintf("Note: %s.", *caveat), *text = escape_text(raw);

		print_comment(text);
		free(text);
		free(raw);
	}
}

void caveats__add_json(const struct texts *caveats, json_object *root)
{
	json_object *list = json__add_array(root, "notes");

	array__for_each(caveat, caveats)
		json__add_text(list, NULL, *caveat);
}
