/* SPDX-License-Identifier: GPL-2.0 */
/* Paths of calls, as a tree whose nodes are numbered. A parent has a lower number than its child. */
#ifndef BRTYPE_TOOLS_ANALYSIS_CALL_TREE_H
#define BRTYPE_TOOLS_ANALYSIS_CALL_TREE_H

#include "tools/analysis/tally.h"

/* The empty path */
#define CALL_TREE_ROOT 0

/* Paths can be as many as the samples, so this bounds what does not follow the size of the code. */
#define CALL_TREE_MAX_NODES (1 << 20)

/**
 * struct call_tree - the paths. A zeroed one is empty.
 * @nodes: from number 1 on. A key is the user's frame, with the parent as its variant.
 * @folds_recursion: frames that repeat those just before them are left out, as by llvm-profgen
 * @overflowed: the tree was full, so that some paths have lost their outer frames
 */
struct call_tree {
	struct tally nodes;
	bool folds_recursion;
	bool overflowed;
};

/* Return the node of the path that goes on from @parent with one more frame. */
u32 call_tree__child(struct call_tree *tree, u32 parent, struct tally_key frame);

/* @node is not the root. Its weight is the user's. */
static inline struct tally_item *call_tree__node(const struct call_tree *tree, u32 node)
{
	return &tree->nodes.items.at[node - 1];
}

static inline u32 call_tree__parent(const struct call_tree *tree, u32 node)
{
	return call_tree__node(tree, node)->key.variant;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define call_tree__for_each(node, tree) for (u32 node = 1; node <= (tree)->nodes.items.nr; node++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif /* BRTYPE_TOOLS_ANALYSIS_CALL_TREE_H */
