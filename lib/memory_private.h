/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of lib/memory.h, for that and memory.c alone. */
#ifndef BRTYPE_LIB_MEMORY_PRIVATE_H
#define BRTYPE_LIB_MEMORY_PRIVATE_H

#include "lib/reader.h"
#include "lib/time.h"

#define BRT_BLOCK_LINES (BRT_BLOCK_SIZE / BRT_LINE_SIZE)
#define BRT_MAX_SPANS	4
/* The clocks' own data, a time namespace's, and a hypervisor's */
#define BRT_MAX_CLOCK_BLOCKS 3
#define BRT_DATA_HASHES	     512
#define BRT_RECENT_LINES     512

/* In brt_memory.recent: the line is not in the store buffer. */
#define BRT_LINE_READ_ONLY 1

/* In brt_memory.line_index: the line has unknown bytes. Alone it stands for a line of only those. */
#define BRT_LINE_HAS_UNKNOWN 0x8000

/* Whole blocks that were overwritten at one stroke, with zeros or with unknown bytes. */
struct brt_span {
	u64 first;
	u64 count;
	bool zero;
};

struct brt_memory {
	/* A hash table of indices into blocks[], in which entry 0 matches no address. */
	u16 *slots;
	unsigned int slot_mask;
	struct brt_block *blocks;
	/* By brt_block.table and line, the index into lines[], or 0. Table 0 stays empty. */
	u16 (*line_index)[BRT_BLOCK_LINES];
	u8 (*lines)[BRT_LINE_SIZE];
	/* For each line that has unknown bytes, a bit for each of them. */
	u64 *unknown;
	/* Indices of the blocks that have BRT_WRITE. */
	u16 *written;
	/* Copies of the vDSO's data, and room for one more. */
	u8 (*clock_data)[BRT_BLOCK_SIZE];

	struct brt_reader *reader;
	int *budget;
	/* A line of a block with BRT_EXEC has entered the store buffer. Its reader clears this. */
	bool code_changed;
	/* The modelled time beyond that of the instructions. Data adds to it only if @is_timed. */
	bool is_timed;
	unsigned int delay;
	struct brt_misses misses;
	unsigned int max_blocks;
	unsigned int max_lines;
	unsigned int nr_blocks;
	unsigned int nr_lines;
	unsigned int nr_written;
	unsigned int nr_tables;
	unsigned int nr_spans;
	unsigned int nr_clock_blocks;
	struct brt_span spans[BRT_MAX_SPANS];
	/* By a hash of brt_block.data: it is that of one block at least, and of two. */
	u64 seen[BRT_DATA_HASHES / 64];
	u64 seen_twice[BRT_DATA_HASHES / 64];
	/* For the fast paths: lines without unknown bytes, and how far from their address they are. */
	u64 recent[BRT_RECENT_LINES];
	unsigned long recent_offset[BRT_RECENT_LINES];
};

static inline unsigned int brt_memory_slot(const struct brt_memory *mem, u64 number)
{
	return (number ^ number >> 9) & mem->slot_mask;
}

static inline size_t brt_recent_slot(u64 addr)
{
	return addr / BRT_LINE_SIZE % BRT_RECENT_LINES;
}

/* Where in blocks[] the first probe for @addr leads. That may be another block. */
static inline size_t brt_memory_guess(const struct brt_memory *mem, u64 addr)
{
	return mem->slots[brt_memory_slot(mem, addr >> BRT_BLOCK_SHIFT)];
}

#endif /* BRTYPE_LIB_MEMORY_PRIVATE_H */
