// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/call_tree.h"

/* Longer cycles are left as they are, so that a node costs a bounded time. */
#define MAX_CYCLE 256

static bool end_alike(const struct call_tree *tree, u32 inner, u32 outer, u32 length)
{
	for (; length && outer != CALL_TREE_ROOT; length--) {
		const struct tally_key *a = &call_tree__node(tree, inner)->key;
		const struct tally_key *b = &call_tree__node(tree, outer)->key;

		if (a->from != b->from || a->tag != b->tag)
			break;
		inner = a->variant;
		outer = b->variant;
	}
	return !length;
}

/* If the path to @leaf ends in the same frames twice, return the node that has them once. */
static u32 fold(const struct call_tree *tree, u32 leaf)
{
	u32 end = call_tree__parent(tree, leaf), length;

	for (length = 1; end != CALL_TREE_ROOT && length <= MAX_CYCLE; length++) {
		if (end_alike(tree, leaf, end, length))
			return end;
		end = call_tree__parent(tree, end);
	}
	return leaf;
}

/* A node's note is the node that stands for it. */
u32 call_tree__child(struct call_tree *tree, u32 parent, struct tally_key frame)
{
	struct tally_item *item;

	frame.variant = parent;
	item = tally__find(&tree->nodes, frame);
	if (item)
		return item->note;
	if (parent != CALL_TREE_ROOT && tree->nodes.items.nr >= CALL_TREE_MAX_NODES) {
		tree->overflowed = true;
		return call_tree__child(tree, CALL_TREE_ROOT, frame);
	}
	item = tally__insert(&tree->nodes, frame);
	item->note =
		tree->folds_recursion ? fold(tree, tree->nodes.items.nr) : tree->nodes.items.nr;
	return item->note;
}
