/* SPDX-License-Identifier: GPL-2.0 */
/* What every process had mapped, at every moment of a recording. */
#ifndef BRTYPE_TOOLS_SESSION_TIMELINE_H
#define BRTYPE_TOOLS_SESSION_TIMELINE_H

#include "tools/base/array.h"

/* Mappings of code, forks and execs, together */
#define TIMELINE_MAX_CHANGES (1 << 22)

#define KERNEL_PID ((u32)-1)

/* The order of records settles a tie, and so everything if there are no times. */
struct moment {
	u64 time;
	u64 record;
};

struct mapped_file;

struct mapping {
	u64 start;
	u64 end;
	u64 bias; /* an address less this is an offset in the file, or in the kernel's text */
	struct mapped_file *file;
	struct moment since;
};

enum change_kind {
	CHANGE_MAP,
	CHANGE_FORK,
	CHANGE_EXEC,
};

/* Of @mapping, a fork and an exec use only the moment. */
struct change {
	enum change_kind kind;
	u32 pid;
	u32 parent;
	struct mapping mapping;
};

/* One process's mappings at one moment. It is good until the next timeline__settle(). */
struct address_space {
	const struct mapping_node *root;
	struct moment now;
};

/* A zeroed one is empty. */
struct timeline {
	ARRAY_OF(struct change) pending;
	size_t nr_changes;
	struct process *processes;
	struct node_block *blocks;
	u32 generation;
};

/* Changes may come in any order. Return 0, or -E2BIG past the limit. */
int timeline__add(struct timeline *timeline, const struct change *change);

/* Put into effect the changes up to @time, all of which must have been added. */
void timeline__settle(struct timeline *timeline, u64 time);

struct address_space timeline__space(const struct timeline *timeline, u32 pid, struct moment now);
void timeline__exit(struct timeline *timeline);

/* Return NULL if nothing is mapped there. */
const struct mapping *address_space__find(const struct address_space *space, u64 address);

#endif /* BRTYPE_TOOLS_SESSION_TIMELINE_H */
