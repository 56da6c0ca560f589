// SPDX-License-Identifier: GPL-2.0
/*
 * A process has a list of versions of its address space. A version is a treap
 * that shares its unchanged nodes with the version before it, and a child's
 * first with its parent's, so a change costs a logarithm and a fork nothing.
 * A mapping that replaces no other needs no new version: it knows its own age.
 */
#include "tools/base/hash.h"
#include "tools/session/timeline.h"

#define NODES_PER_BLOCK 1024

struct mapping_node {
	struct mapping mapping;
	struct mapping_node *left, *right;
	u32 priority;
	u32 generation; /* only the process that is at this generation may change the node */
};

struct node_block {
	struct node_block *next;
	size_t used;
	struct mapping_node nodes[NODES_PER_BLOCK];
};

struct version {
	struct moment since;
	struct mapping_node *root;
};

struct process {
	u32 pid;
	u32 generation;
	ARRAY_OF(struct version) versions;
	UT_hash_handle hh;
};

/* What a change to a treap needs */
struct edit {
	struct timeline *timeline;
	u32 generation;
};

static int moment__compare(const struct moment *a, const struct moment *b)
{
	return COMPARE(a->time, b->time) ?: COMPARE(a->record, b->record);
}

static struct mapping_node *copy_node(const struct edit *edit, const struct mapping_node *model)
{
	struct node_block *block = edit->timeline->blocks;
	struct mapping_node *node;

	if (!block || block->used == NODES_PER_BLOCK) {
		block = xcalloc(1, sizeof(*block));
		block->next = edit->timeline->blocks;
		edit->timeline->blocks = block;
	}
	node = &block->nodes[block->used++];
	*node = *model;
	node->generation = edit->generation;
	return node;
}

static struct mapping_node *writable(const struct edit *edit, struct mapping_node *node)
{
	return node->generation == edit->generation ? node : copy_node(edit, node);
}

/* Part a treap into the mappings that start below @address, and the rest. */
static void split(const struct edit *edit, struct mapping_node *node, u64 address,
		  struct mapping_node **below, struct mapping_node **rest)
{
	while (node) {
		node = writable(edit, node);
		if (node->mapping.start < address) {
			*below = node;
			below = &node->right;
			node = node->right;
		} else {
			*rest = node;
			rest = &node->left;
			node = node->left;
		}
	}
	*below = *rest = NULL;
}

static struct mapping_node *join(const struct edit *edit, struct mapping_node *low,
				 struct mapping_node *high)
{
	struct mapping_node *root, **link = &root;

	while (low && high) {
		if (low->priority > high->priority) {
			*link = writable(edit, low);
			link = &(*link)->right;
			low = *link;
		} else {
			*link = writable(edit, high);
			link = &(*link)->left;
			high = *link;
		}
	}
	*link = low ?: high;
	return root;
}

/* Add the part of @mapping from @start to @end, if there is one, above all that @root holds. */
static struct mapping_node *append(const struct edit *edit, struct mapping_node *root,
				   const struct mapping *mapping, u64 start, u64 end)
{
	struct mapping_node node = { .mapping = *mapping, .priority = random() };

	if (start >= end)
		return root;
	node.mapping.start = start;
	node.mapping.end = end;
	return join(edit, root, copy_node(edit, &node));
}

/* Any mapping that holds an address from @first to @last */
static const struct mapping *overlap(const struct mapping_node *node, u64 first, u64 last)
{
	while (node) {
		if (last < node->mapping.start)
			node = node->left;
		else if (first >= node->mapping.end)
			node = node->right;
		else
			return &node->mapping;
	}
	return NULL;
}

static struct mapping_node *overlay(const struct edit *edit, struct mapping_node *root,
				    const struct mapping *new)
{
	const struct mapping *first = overlap(root, new->start, new->start) ?: new;
	const struct mapping *last = overlap(root, new->end - 1, new->end - 1) ?: new;
	struct mapping_node *below, *covered, *above;

	split(edit, root, first->start, &below, &above);
	split(edit, above, new->end, &covered, &above);
	below = append(edit, below, first, first->start, new->start);
	below = append(edit, below, new, new->start, new->end);
	below = append(edit, below, last, new->end, last->end);
	return join(edit, below, above);
}

static struct version *latest(struct process *process)
{
	return &process->versions.at[process->versions.nr - 1];
}

static void start_version(struct timeline *timeline, struct process *process, struct moment since,
			  struct mapping_node *root)
{
	process->generation = ++timeline->generation;
	array__push(&process->versions, (struct version){ since, root });
}

static struct process *find_process(const struct timeline *timeline, u32 pid)
{
	struct process *process;

	HASH_FIND(hh, timeline->processes, &pid, sizeof(pid), process);
	return process;
}

static struct process *get_process(struct timeline *timeline, u32 pid)
{
	struct process *process = find_process(timeline, pid);

	if (!process) {
		process = xcalloc(1, sizeof(*process));
		process->pid = pid;
		start_version(timeline, process, (struct moment){}, NULL);
		HASH_ADD(hh, timeline->processes, pid, sizeof(process->pid), process);
	}
	return process;
}

static void apply_map(struct timeline *timeline, struct process *process, const struct mapping *new)
{
	struct mapping_node *root = latest(process)->root;
	const struct mapping *old = overlap(root, new->start, new->end - 1);

	/* mprotect() reports again what is there already. */
	if (old && old->file == new->file && old->bias == new->bias && old->start <= new->start &&
	    old->end >= new->end)
		return;
	if (old)
		start_version(timeline, process, new->since, root);
	latest(process)->root = overlay(&(struct edit){ timeline, process->generation }, root, new);
}

static void apply(struct timeline *timeline, const struct change *change)
{
	struct process *process = get_process(timeline, change->pid), *parent;

	switch (change->kind) {
	case CHANGE_MAP:
		apply_map(timeline, process, &change->mapping);
		break;
	case CHANGE_FORK:
		parent = get_process(timeline, change->parent);
		parent->generation = ++timeline->generation;
		start_version(timeline, process, change->mapping.since, latest(parent)->root);
		break;
	case CHANGE_EXEC:
		start_version(timeline, process, change->mapping.since, NULL);
		break;
	}
}

int timeline__add(struct timeline *timeline, const struct change *change)
{
	if (timeline->nr_changes == TIMELINE_MAX_CHANGES)
		return -E2BIG;
	timeline->nr_changes++;
	array__push(&timeline->pending, *change);
	return 0;
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return moment__compare(&a->mapping.since, &b->mapping.since);
}

void timeline__settle(struct timeline *timeline, u64 time)
{
	size_t kept = 0;

	array__sort(&timeline->pending, compare_changes);
	array__for_each(change, &timeline->pending) {
		if (change->mapping.since.time <= time)
			apply(timeline, change);
		else
			timeline->pending.at[kept++] = *change;
	}
	timeline->pending.nr = kept;
}

struct address_space timeline__space(const struct timeline *timeline, u32 pid, struct moment now)
{
	struct process *process = find_process(timeline, pid);
	struct address_space space = { .now = now };

	if (process) {
		size_t nr = array__partition(version, &process->versions,
					     moment__compare(&version->since, &now) <= 0);

		space.root = process->versions.at[nr - 1].root;
	}
	return space;
}

const struct mapping *address_space__find(const struct address_space *space, u64 address)
{
	const struct mapping *mapping = overlap(space->root, address, address);

	return mapping && moment__compare(&mapping->since, &space->now) <= 0 ? mapping : NULL;
}

static void process__delete(struct process *process)
{
	free(process->versions.at);
	free(process);
}

void timeline__exit(struct timeline *timeline)
{
	while (timeline->blocks) {
		struct node_block *block = timeline->blocks;

		timeline->blocks = block->next;
		free(block);
	}
	HASH_DESTROY(timeline->processes, process__delete);
	free(timeline->pending.at);
}
