/* SPDX-License-Identifier: GPL-2.0 */
/* A reader for the look-ahead that copies blocks of memory out of a stopped thread. */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_SNAPSHOT_H
#define BRTYPE_TOOLS_RECORD_PTRACE_SNAPSHOT_H

#include "tools/live/maps.h"
#include "tools/record/ptrace/keys.h"

#define SNAPSHOT_MAX_BLOCKS 1023

/* Beside the blocks' own, the mappings of the first and the last address of a stack. */
#define SNAPSHOT_MAX_VMAS (SNAPSHOT_MAX_BLOCKS + 2)

#define SNAPSHOT_HASHES 512

/* @next is the block before it with the same hash. */
struct snapshot_block {
	u64 addr;
	const struct vma *vma;
	const u8 *data;
	const struct snapshot_block *next;
};

/**
 * struct snapshot - what one look-ahead has seen of a process
 * @reader: the owner sets its is_guarded()
 * @refusal: the error, if the kernel does not let us read this process at all
 * @saw_shared: some block is in memory that another process may write
 */
struct snapshot {
	struct brt_reader reader;
	int refusal;
	bool saw_shared;

	pid_t tid;
	struct maps *maps;
	const struct keys *keys;
	const struct trace_regs *regs;
	unsigned int nr_vmas;
	unsigned int nr_blocks;
	unsigned int nr_copies;
	bool may_have_views;
	struct vma vmas[SNAPSHOT_MAX_VMAS];
	u8 granted[SNAPSHOT_MAX_VMAS];
	const struct snapshot_block *by_hash[SNAPSHOT_HASHES];
	struct snapshot_block blocks[SNAPSHOT_MAX_BLOCKS];
	u8 copies[SNAPSHOT_MAX_BLOCKS][BRT_BLOCK_SIZE];
};

/* Forget the last thread, and turn to the one that has @regs. */
int snapshot__begin(struct snapshot *snapshot, const struct trace_regs *regs, struct maps *maps,
		    const struct keys *keys);

/* Whether the keys, as they are known now, still allow each access, and all could be read. */
bool snapshot__is_valid(const struct snapshot *snapshot);

/* Return the mapping that allows @access to @addr, or NULL, as also for the vDSO's clocks. */
const struct vma *snapshot__vma(struct snapshot *snapshot, u64 addr, enum brt_access access);

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_SNAPSHOT_H */
