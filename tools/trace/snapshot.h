/* SPDX-License-Identifier: GPL-2.0 */
/* A reader for the look-ahead that copies blocks of memory out of a stopped thread. */
#ifndef BRTYPE_TOOLS_TRACE_SNAPSHOT_H
#define BRTYPE_TOOLS_TRACE_SNAPSHOT_H

#include "tools/trace/maps.h"

/* Beside the blocks' own, the mappings of the first and the last address of a stack. */
#define SNAPSHOT_MAX_VMAS (BRT_MAX_BLOCKS + 2)

struct snapshot_block {
	u64 addr;
	const struct vma *vma;
	const u8 *data;
};

/**
 * struct snapshot - what one look-ahead has seen of a process
 * @reader: the owner sets its vector_state()
 * @refusal: the error, if the kernel does not let us read this process at all
 * @saw_shared: some block is in memory that another process may write
 */
struct snapshot {
	struct brt_reader reader;
	int refusal;
	bool saw_shared;

	pid_t tid;
	struct maps *maps;
	unsigned int nr_vmas;
	unsigned int nr_blocks;
	struct vma vmas[SNAPSHOT_MAX_VMAS];
	struct snapshot_block blocks[BRT_MAX_BLOCKS];
	u8 data[BRT_MAX_BLOCKS][BRT_BLOCK_SIZE];
};

/* Forget the last thread, and turn to @tid. */
int snapshot__begin(struct snapshot *snapshot, pid_t tid, struct maps *maps);

/* If the last snapshot was of @tid, read its blocks again, only to bring them into the caches. */
void snapshot__warm_up(struct snapshot *snapshot, pid_t tid);

/* Return the mapping that allows @access to @addr, or NULL, as also for the vDSO's clocks. */
const struct vma *snapshot__vma(struct snapshot *snapshot, u64 addr, enum brt_access access);

#endif /* BRTYPE_TOOLS_TRACE_SNAPSHOT_H */
