/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The look-ahead's private view of memory: a cache of the blocks that the
 * reader has mapped, under a store buffer. The first store to a line copies
 * it into the buffer, and every later access to that line uses the copy.
 *
 * Stored bytes can be unknown. To read one is BRT_STOP_UNDEFINED, and a store makes it known.
 */
#ifndef BRTYPE_LIB_MEMORY_H
#define BRTYPE_LIB_MEMORY_H

#include "lib/lookahead.h"
#include "lib/memory_private.h"
#include "lib/sized.h"

struct brt_block {
	u64 number; /* address >> BRT_BLOCK_SHIFT */
	const u8 *data;
	u64 stored; /* a bit for each line that is in the store buffer */
	u64 used; /* a bit for each line whose data has been used */
	u32 table; /* its row of brt_memory.line_index */
	u8 access; /* enum brt_access bits that the reader has granted */
};

/* The storage is aligned to a line. */
size_t brt_memory_size(const struct brt_limits *limits);
void brt_memory_init(struct brt_memory *mem, void *storage, const struct brt_limits *limits);

/*
 * Forget everything, before each look-ahead. All but the inline functions take their work from
 * @budget, and with less than none left they ask the reader nothing.
 */
void brt_memory_reset(struct brt_memory *mem, struct brt_reader *reader, int *budget);

/* A block that holds no address */
static inline struct brt_block *brt_memory_no_block(const struct brt_memory *mem)
{
	return mem->blocks;
}

/* Find the block that holds @addr, mapping it if need be. */
enum brt_stop brt_memory_block(struct brt_memory *mem, u64 addr, enum brt_access access,
			       struct brt_block **block);

/* Find where to read or to write @size bytes at @addr, which lie in one line. */
enum brt_stop brt_memory_for_read(struct brt_memory *mem, u64 addr, unsigned int size,
				  enum brt_access access, const u8 **bytes);
enum brt_stop brt_memory_for_write(struct brt_memory *mem, u64 addr, unsigned int size, u8 **bytes);

/* Accesses of any size and alignment. @access is BRT_READ or BRT_EXEC. */
enum brt_stop brt_memory_read(struct brt_memory *mem, u64 addr, void *buf, unsigned int size,
			      enum brt_access access);
enum brt_stop brt_memory_write(struct brt_memory *mem, u64 addr, const void *buf,
			       unsigned int size);

/*
 * Overwrite whole blocks, more than the store buffer could hold, with @zero or else
 * with unknown bytes. Return false, with nothing changed, if that cannot be done.
 */
bool brt_memory_overwrite(struct brt_memory *mem, u64 addr, u64 size, bool zero);

/* Overwrite bytes with unknown ones. Whole lines take no room in the store buffer. */
enum brt_stop brt_memory_forget(struct brt_memory *mem, u64 addr, unsigned int size);

/* Whether these whole lines, which were overwritten with unknown bytes, still have no others. */
bool brt_memory_is_forgotten(struct brt_memory *mem, u64 addr, unsigned int size);

/* Read an aligned word whatever it holds. @unknown gets a bit for each byte that is. */
enum brt_stop brt_memory_read_word(struct brt_memory *mem, u64 addr, u64 *value, u8 *unknown);

/* As brt_lookahead_next_store(). */
bool brt_memory_next_store(const struct brt_memory *mem, unsigned int *position,
			   struct brt_store *store);

/* As the reader's allows(). */
bool brt_memory_allows(struct brt_memory *mem, u64 addr, u64 size, enum brt_access access);

static inline unsigned int brt_line_of(u64 addr)
{
	return addr / BRT_LINE_SIZE % BRT_BLOCK_LINES;
}

/* brt_memory_block(), without a call if the block is at hand. */
static __always_inline enum brt_stop brt_memory_quick_block(struct brt_memory *mem, u64 addr,
							    enum brt_access access,
							    struct brt_block **block)
{
	*block = &mem->blocks[brt_memory_guess(mem, addr)];
	if (likely((*block)->number == addr >> BRT_BLOCK_SHIFT && ((*block)->access & access)))
		return BRT_GO;
	return brt_memory_block(mem, addr, access, block);
}

/* The fast paths. Each finds the byte at @addr, or returns false if a call above is needed. */
static __always_inline bool brt_memory_peek(const struct brt_memory *mem, u64 addr, const u8 **byte)
{
	*byte = (const u8 *)(mem->recent_offset[brt_recent_slot(addr)] + addr);
	return (mem->recent[brt_recent_slot(addr)] ^ addr) < BRT_LINE_SIZE;
}

static __always_inline bool brt_memory_poke(struct brt_memory *mem, u64 addr, u8 **byte)
{
	*byte = (u8 *)(mem->recent_offset[brt_recent_slot(addr)] + addr);
	return mem->recent[brt_recent_slot(addr)] == (addr & -(u64)BRT_LINE_SIZE);
}

#endif /* BRTYPE_LIB_MEMORY_H */
