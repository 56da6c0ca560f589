// SPDX-License-Identifier: GPL-2.0
/* The timeline against a plain table of every process's pages at every moment. */
#include <string.h>

#include "selftests/brtype/harness/random.h"
#include "tools/base/ktap.h"
#include "tools/session/timeline.h"

#define NR_PROCESSES 4
#define NR_PAGES     48
#define NR_MOMENTS   120
#define NR_ROUNDS    200
#define DISORDER     10 /* how far out of order changes are added */

/* A mapping is known by its bias. 0 means nothing. */
static u64 model[NR_MOMENTS][NR_PROCESSES][NR_PAGES];
static struct change changes[NR_MOMENTS];

static void invent_change(u64 time)
{
	struct change *change = &changes[time];
	u64 dice = random_below(12), page, *pages;
	struct mapping *mapping = &change->mapping;

	*change = (struct change){ .pid = random_below(NR_PROCESSES), .mapping.since.time = time };
	memcpy(model[time], model[time - 1], sizeof(model[time]));
	pages = model[time][change->pid];

	if (dice == 0) {
		change->kind = CHANGE_EXEC;
		memset(pages, 0, sizeof(model[0][0]));
	} else if (dice == 1) {
		change->kind = CHANGE_FORK;
		change->parent = (change->pid + 1 + random_below(NR_PROCESSES - 1)) % NR_PROCESSES;
		memcpy(pages, model[time][change->parent], sizeof(model[0][0]));
	} else {
		mapping->start = random_below(NR_PAGES);
		mapping->end = min(mapping->start + 1 + random_below(dice), (u64)NR_PAGES);
		mapping->bias = 1 + random_below(5);
		for (page = mapping->start; page < mapping->end; page++)
			pages[page] = mapping->bias;
	}
}

static bool agrees_at(const struct timeline *timeline, u64 time)
{
	u32 pid, page;

	for (pid = 0; pid < NR_PROCESSES; pid++) {
		struct address_space space =
			timeline__space(timeline, pid, (struct moment){ time, 0 });

		for (page = 0; page < NR_PAGES; page++) {
			const struct mapping *mapping = address_space__find(&space, page);

			if ((mapping ? mapping->bias : 0) != model[time][pid][page])
				return false;
		}
	}
	return true;
}

static bool round_holds(bool settle_on_the_way)
{
	struct timeline timeline = {};
	bool holds = true;
	u64 time, block;

	for (time = 1; time < NR_MOMENTS; time++)
		invent_change(time);
	for (block = 0; block < NR_MOMENTS; block += DISORDER) {
		for (time = block + DISORDER - 1; time && time >= block; time--)
			timeline__add(&timeline, &changes[time]);
		if (settle_on_the_way)
			timeline__settle(&timeline, block);
	}
	timeline__settle(&timeline, ~0ULL);
	for (time = 0; time < NR_MOMENTS; time++)
		holds &= agrees_at(&timeline, time);
	timeline__exit(&timeline);
	return holds;
}

static bool all_rounds_hold(bool settle_on_the_way)
{
	int round;

	for (round = 0; round < NR_ROUNDS; round++)
		if (!round_holds(settle_on_the_way))
			return false;
	return true;
}

int main(void)
{
	ktap_begin(2);
	ktap_result(all_rounds_hold(false), "every past moment can be looked up");
	ktap_result(all_rounds_hold(true), "the same when it is settled piece by piece");
	return ktap_end();
}
