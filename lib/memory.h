/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The look-ahead's private view of memory: a cache of the blocks that the
 * reader has mapped, under a store buffer. The first store to a line copies
 * it into the buffer, and every later access to that line uses the copy.
 */
#ifndef BRTYPE_LIB_MEMORY_H
#define BRTYPE_LIB_MEMORY_H

#include "lib/reader.h"
#include "lib/stop.h"

#define BRT_LINE_SHIFT	6
#define BRT_LINE_SIZE	(1U << BRT_LINE_SHIFT)
#define BRT_BLOCK_LINES (BRT_BLOCK_SIZE / BRT_LINE_SIZE)
#define BRT_MAX_LINES	512
#define BRT_BLOCK_SLOTS 512
#define BRT_MAX_SPANS	4
#define BRT_DATA_HASHES 512

/* In brt_memory.line_index: see brt_memory_forget(). */
#define BRT_UNKNOWN_LINE BRT_MAX_LINES

struct brt_block {
	u64 number; /* address >> BRT_BLOCK_SHIFT */
	const u8 *data;
	u64 stored; /* a bit for each line that is in the store buffer */
	u8 access; /* enum brt_access bits that the reader has granted */
};

/* Whole blocks that were overwritten at one stroke, with zeros or with bytes that were not kept. */
struct brt_span {
	u64 first;
	u64 count;
	bool zero;
};

struct brt_memory {
	struct brt_reader *reader;
	unsigned int nr_blocks;
	unsigned int nr_lines;
	unsigned int nr_written;
	unsigned int nr_spans;
	struct brt_span spans[BRT_MAX_SPANS];
	/* By a hash of brt_block.data: it is that of one block at least, and of two. */
	u64 seen[BRT_DATA_HASHES / 64];
	u64 seen_twice[BRT_DATA_HASHES / 64];
	/* A hash table of indices into blocks[], in which entry 0 matches no address. */
	u8 slots[BRT_BLOCK_SLOTS];
	struct brt_block blocks[BRT_MAX_BLOCKS + 1];
	/* Indices of the blocks that have BRT_WRITE. */
	u8 written[BRT_MAX_BLOCKS];
	/* For each block's stored lines, the index into lines[]. */
	u16 line_index[BRT_MAX_BLOCKS + 1][BRT_BLOCK_LINES];
	/* The spare line lets an access at the end of the last one touch 8 bytes. */
	u8 lines[BRT_MAX_LINES + 1][BRT_LINE_SIZE] __aligned(BRT_LINE_SIZE);
};

void brt_memory_init(struct brt_memory *mem, struct brt_reader *reader);

/* Find the block that holds @addr, mapping it if need be. */
enum brt_stop brt_memory_block(struct brt_memory *mem, u64 addr, enum brt_access access,
			       struct brt_block **block);

/* Find where to read or to write the bytes from @addr to the end of its line. */
enum brt_stop brt_memory_source(struct brt_memory *mem, u64 addr, enum brt_access access,
				const u8 **bytes);
enum brt_stop brt_memory_sink(struct brt_memory *mem, u64 addr, u8 **bytes);

/* Accesses of any size and alignment. @access is BRT_READ or BRT_EXEC. */
enum brt_stop brt_memory_read(struct brt_memory *mem, u64 addr, void *buf, unsigned int size,
			      enum brt_access access);
enum brt_stop brt_memory_write(struct brt_memory *mem, u64 addr, const void *buf,
			       unsigned int size);

/*
 * Overwrite whole blocks, more than the store buffer could hold. Unless it is
 * with @zero, a later access to them ends the stack. Return false, with nothing
 * changed, if that cannot be done.
 */
bool brt_memory_overwrite(struct brt_memory *mem, u64 addr, u64 size, bool zero);

/* Overwrite whole lines with bytes that are not known. Any later access to them is BRT_STOP_UNDEFINED. */
enum brt_stop brt_memory_forget(struct brt_memory *mem, u64 addr, unsigned int size);

static inline bool brt_memory_allows(const struct brt_memory *mem, u64 addr, u64 size,
				     enum brt_access access)
{
	return mem->reader->allows && addr + size > addr &&
	       mem->reader->allows(mem->reader, addr, size, access);
}

static inline unsigned int brt_memory_slot(u64 number)
{
	return (number ^ number >> 9) % BRT_BLOCK_SLOTS;
}

/* Where in blocks[] the first probe for @addr leads. That may be another block. */
static inline size_t brt_memory_guess(const struct brt_memory *mem, u64 addr)
{
	return mem->slots[brt_memory_slot(addr >> BRT_BLOCK_SHIFT)];
}

static inline unsigned int brt_line_of(u64 addr)
{
	return (addr >> BRT_LINE_SHIFT) % BRT_BLOCK_LINES;
}

/* brt_memory_block() for code, without a call if the block is at hand. */
static inline enum brt_stop brt_memory_code(struct brt_memory *mem, u64 addr,
					    struct brt_block **block)
{
	*block = &mem->blocks[brt_memory_guess(mem, addr)];
	if ((*block)->number == addr >> BRT_BLOCK_SHIFT && ((*block)->access & BRT_EXEC))
		return BRT_GO;
	return brt_memory_block(mem, addr, BRT_EXEC, block);
}

/* Whether an access of @size bytes stays in its line, and one of 8 bytes in its block. */
static inline bool brt_is_simple(u64 addr, unsigned int size)
{
	return addr % BRT_LINE_SIZE + size <= BRT_LINE_SIZE &&
	       addr % BRT_BLOCK_SIZE <= BRT_BLOCK_SIZE - sizeof(u64);
}

/*
 * The fast paths, for up to 8 bytes. Each finds them in place, with 8 bytes that
 * may be touched, or returns false if a call above is needed.
 */
static inline bool brt_memory_peek(const struct brt_memory *mem, u64 addr, unsigned int size,
				   const u8 **bytes)
{
	size_t index = brt_memory_guess(mem, addr);
	const struct brt_block *block = &mem->blocks[index];
	unsigned int line = brt_line_of(addr);

	if (unlikely(block->number != addr >> BRT_BLOCK_SHIFT || !(block->access & BRT_READ) ||
		     !brt_is_simple(addr, size)))
		return false;
	if (!(block->stored >> line & 1)) {
		*bytes = block->data + addr % BRT_BLOCK_SIZE;
		return true;
	}
	*bytes = mem->lines[mem->line_index[index][line]] + addr % BRT_LINE_SIZE;
	return likely(mem->line_index[index][line] != BRT_UNKNOWN_LINE);
}

static inline bool brt_memory_poke(struct brt_memory *mem, u64 addr, unsigned int size, u8 **bytes)
{
	size_t index = brt_memory_guess(mem, addr);
	const struct brt_block *block = &mem->blocks[index];
	unsigned int line = brt_line_of(addr);

	if (unlikely(block->number != addr >> BRT_BLOCK_SHIFT || !(block->stored >> line & 1) ||
		     addr % BRT_LINE_SIZE + size > BRT_LINE_SIZE))
		return false;
	*bytes = mem->lines[mem->line_index[index][line]] + addr % BRT_LINE_SIZE;
	return likely(mem->line_index[index][line] != BRT_UNKNOWN_LINE);
}

#endif /* BRTYPE_LIB_MEMORY_H */
