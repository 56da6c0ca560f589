// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/flow/shares.h"
#include "tools/views/html/flame.h"
#include "tools/views/html/names.h"

#define MIN_SHARE  0.0002
#define MAX_FRAMES 8000

/* The profile's frames are places. Merge them by function, whose index goes into the note. */
static struct tally merge_frames(struct flow *flow)
{
	const struct profile *profile = flow->profile;
	u32 *merged = xcalloc(profile->chains.items.nr + 1, sizeof(*merged));
	struct tally tree = {};

	array__for_each(item, &profile->chains.items) {
		const struct function *function;
		struct tally_item *frame;

		if (&profile->events.at[tally_item__kind(item)] != flow->event)
			continue;
		function = functions__get(&flow->functions,
					  tally_item__from(item, &profile->binaries));
		frame = tally__get_variant(&tree, function->place, function->place, 0,
					   merged[item->variant]);
		frame->note = function->index;
		weight__add(&frame->weight, item->weight);
		merged[item - profile->chains.items.at + 1] = frame - tree.items.at + 1;
	}
	free(merged);
	return tree;
}

static size_t count_wider(const struct tally *tree, const struct flow *flow,
			  struct percent_type type, double share)
{
	size_t nr = 0;

	array__for_each(frame, &tree->items)
		nr += flow__time_share(flow, frame->weight, type).value >= share;
	return nr;
}

void page__add_flame(json_object *frames, struct flow *flow, struct percent_type type)
{
	struct tally tree = merge_frames(flow);
	u32 *positions = xcalloc(tree.items.nr + 1, sizeof(*positions)), nr = 0;
	double least = MIN_SHARE;

	while (count_wider(&tree, flow, type, least) > MAX_FRAMES)
		least *= 2;
	array__for_each(frame, &tree.items) {
		const struct function *function = flow->functions.all.at[frame->note];
		double share = flow__time_share(flow, frame->weight, type).value;
		json_object *array;

		if (share < least || (frame->variant && !positions[frame->variant]))
			continue;
		positions[frame - tree.items.at + 1] = ++nr;
		array = json__add_array(frames, NULL);
		json__add_count(array, NULL, positions[frame->variant]);
		json__add_name(array, NULL, function__name(function));
		json__add_name(array, NULL, binary__name(function->place.binary));
		json__add_number(array, NULL, share, 6);
		json__add_count(array, NULL, frame->weight.hits);
		json__add_count(array, NULL, function->index);
	}
	free(positions);
	tally__exit(&tree);
}
