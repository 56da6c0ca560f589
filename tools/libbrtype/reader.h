/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The look-ahead's reader for a signal handler.
 *
 * The kernel is asked whether each page is present and allows the access. If another thread
 * could then unmap it, or another process cut its file short, the kernel copies it too.
 */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_READER_H
#define BRTYPE_TOOLS_LIBBRTYPE_READER_H

#include "tools/libbrtype/channel.h"
#include "tools/libbrtype/cpu.h"

#define READER_MAX_BLOCKS 511
#define READER_MAX_COPIES 160

#define READER_SEEN_BLOCKS 4096

/* The @inode is 0 unless the block is shared. */
struct copied_block {
	u64 addr;
	u64 inode;
	u64 offset;
};

/**
 * struct own_reader - a zeroed one is ready
 * @base: the interface
 * @state: the interrupted thread's
 * @sample: gets the mappings of code
 * @tid: the thread
 * @names_size: how much of its names is used
 * @nr_mappings: of @mappings
 * @mappings: those in the sample, where other processes cannot change them
 * @is_alone: the process has one thread
 * @has_updated: the table of mappings has been read for this sample
 * @table: the version of that table for which @seen holds
 * @seen: the blocks of files' code that have been found present
 * @nr_copies: of @copies
 * @copied: where each came from
 * @copies: of blocks
 */
struct own_reader {
	struct brt_reader base;
	struct interrupted state;
	struct channel_sample *sample;
	int tid;
	size_t names_size;
	unsigned int nr_mappings;
	struct vma mappings[CHANNEL_MAX_MAPPINGS];
	bool is_alone;
	bool has_updated;
	unsigned int table;
	u64 seen[READER_SEEN_BLOCKS];
	unsigned int nr_copies;
	struct copied_block copied[READER_MAX_COPIES];
	u8 copies[READER_MAX_COPIES][BRT_BLOCK_SIZE] __aligned(BRT_LINE_SIZE);
};

/* Return false if the process's mappings cannot be known at present. */
bool own_reader__begin(struct own_reader *reader, struct channel_sample *sample, int tid,
		       const ucontext_t *context);

/* Add the mapping of the code at @addr to the sample. A @guess need not be code at all. */
const struct vma *own_reader__list_code(struct own_reader *reader, u64 addr, bool guess);

#endif /* BRTYPE_TOOLS_LIBBRTYPE_READER_H */
