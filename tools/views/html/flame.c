// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/flow/shares.h"
#include "tools/views/html/flame.h"
#include "tools/views/site.h"

#define MIN_SHARE  0.0002
#define MAX_FRAMES 8000

/*
 * The profile's frames are places. Merge them by function, and add callees' weights to their callers.
 * A sample counts if any of its functions passes the filters.
 */
static struct call_tree merge_frames(struct flow *flow, const struct report_options *options)
{
	const struct profile *profile = flow->profile;
	const struct call_tree *chains = &profile->chains.tree;
	u32 *merged = xcalloc(chains->nodes.items.nr + 1, sizeof(*merged)), node;
	bool *passes = xcalloc(chains->nodes.items.nr + 1, sizeof(*passes));
	struct call_tree tree = {};

	call_tree__for_each(chain, chains) {
		const struct tally_item *frame = call_tree__node(chains, chain);
		const struct function *function;

		if (&profile->events.at[tally_item__kind(frame)] != flow->event)
			continue;
		function = functions__get(&flow->functions,
					  tally_item__from(frame, &profile->binaries));
		merged[chain] = call_tree__child(&tree, merged[call_tree__parent(chains, chain)],
						 (struct tally_key){ function->index });
		passes[chain] = passes[call_tree__parent(chains, chain)] ||
				function__passes(function, options);
		if (passes[chain])
			weight__add(&call_tree__node(&tree, merged[chain])->weight, frame->weight);
	}
	for (node = tree.nodes.items.nr; node != CALL_TREE_ROOT; node--)
		if (call_tree__parent(&tree, node) != CALL_TREE_ROOT)
			weight__add(&call_tree__node(&tree, call_tree__parent(&tree, node))->weight,
				    call_tree__node(&tree, node)->weight);
	free(passes);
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

void page__add_flame(struct page *page, json_object *frames)
{
	struct percent_type type = page->options.percent_type;
	struct flow *flow = page->catalog->flow;
	struct tally tree = merge_frames(flow, &page->options).nodes;
	u32 *positions = xcalloc(tree.items.nr + 1, sizeof(*positions)), nr = 0;
	double least = MIN_SHARE;

	while (count_wider(&tree, flow, type, least) > MAX_FRAMES)
		least *= 2;
	array__for_each(frame, &tree.items) {
		const struct function *function = flow->functions.all.at[frame->key.from];
		double share = flow__time_share(flow, frame->weight, type).value;
		json_object *array;

		if (share < least || (frame->key.variant && !positions[frame->key.variant]))
			continue;
		positions[frame - tree.items.at + 1] = ++nr;
		array = json__add_array(frames, NULL);
		json__add_count(array, NULL, positions[frame->key.variant]);
		page__add_function(page, array, function);
		json__add_name(array, NULL, binary__name(function->place.binary));
		json__add_number(array, NULL, share, 6);
		json__add_count(array, NULL, frame->weight.hits);
	}
	free(positions);
	tally__exit(&tree);
}
