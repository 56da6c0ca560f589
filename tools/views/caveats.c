// SPDX-License-Identifier: GPL-2.0
#include "tools/base/escape.h"
#include "tools/base/message.h"
#include "tools/views/caveats.h"

#define FEW_SAMPLES   200
#define MIN_PERCENT   1.0 /* of the entries, for a caveat about them */
#define SHALLOW_DEPTH 100
#define MAX_BINARIES  3

static void add_unread(struct texts *caveats, const struct flow *flow)
{
	const struct profile *profile = flow->profile;
	struct tally unread = {};
	u64 untyped = 0;
	size_t i;

	array__for_each(step, &flow->steps) {
		if (step->from.offset && step->type == PERF_BR_UNKNOWN)
			untyped += step->count;
		if (step->from.offset && !place__code(step->from))
			tally__add_binary(&unread, step->from.binary, step->count);
	}
	tally__sort_by_hits(&unread);
	for (i = 0; i < unread.items.nr && i < MAX_BINARIES; i++) {
		const struct binary *binary =
			tally_item__from(&unread.items.at[i], &profile->binaries).binary;
		double share = percent(unread.items.at[i].weight.hits, profile->entries.hits);
		char *reason = share >= MIN_PERCENT ? binary__explain(binary) : NULL;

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
	tally__exit(&unread);
}

struct texts profile__caveats(const struct profile *profile)
{
	struct texts caveats = {};

	array__for_each(bias, &profile->biases)
		array__push(&caveats, xstrdup(*bias));
	return caveats;
}

struct texts flow__caveats(const struct flow *flow)
{
	const struct profile *profile = flow->profile;
	struct texts caveats = profile__caveats(profile);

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

struct texts caveats__with_warnings(const struct texts *caveats)
{
	struct texts all = {};
	size_t i;

	for (i = 0; earlier_warning(i); i++)
		array__push(&all, xstrdup(earlier_warning(i)));
	array__for_each(caveat, caveats)
		array__push(&all, xstrdup(*caveat));
	return all;
}

void caveats__add_json(const struct texts *caveats, json_object *root)
{
	struct texts all = caveats__with_warnings(caveats);
	json_object *list = json__add_array(root, "notes");

	array__for_each(note, &all)
		json__add_text(list, NULL, *note);
	texts__exit(&all);
}
