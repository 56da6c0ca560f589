// SPDX-License-Identifier: GPL-2.0
#include "lib/memory.h"

_Static_assert(BRT_MAX_BLOCKS < BRT_BLOCK_SLOTS, "a probe must end at an empty slot");

void brt_memory_init(struct brt_memory *mem, struct brt_reader *reader)
{
	mem->reader = reader;
	mem->nr_blocks = 0;
	mem->nr_lines = 0;
	mem->nr_written = 0;
	mem->nr_spans = 0;
	mem->blocks[0] = (struct brt_block){ .number = ~0ULL };
	__builtin_memset(mem->seen, 0, sizeof(mem->seen));
	__builtin_memset(mem->seen_twice, 0, sizeof(mem->seen_twice));
	__builtin_memset(mem->slots, 0, sizeof(mem->slots));
}

/* Give @block its @data. Return false if no other block can have the same. */
static bool set_data(struct brt_memory *mem, struct brt_block *block, const u8 *data)
{
	unsigned int hash = (unsigned long)data / BRT_BLOCK_SIZE % BRT_DATA_HASHES;
	u64 bit = (u64)(data != block->data) << hash % 64;

	block->data = data;
	mem->seen_twice[hash / 64] |= mem->seen[hash / 64] & bit;
	mem->seen[hash / 64] |= bit;
	return mem->seen_twice[hash / 64] >> hash % 64 & 1;
}

/*
 * The store buffer goes by address, so it cannot serve memory that is written
 * through one address and used through another.
 */
static bool is_aliased(const struct brt_memory *mem, const struct brt_block *block,
		       enum brt_access access)
{
	unsigned int nr = access == BRT_WRITE ? mem->nr_blocks : mem->nr_written;
	unsigned int i;

	for (i = 0; i < nr; i++) {
		const struct brt_block *other =
			&mem->blocks[access == BRT_WRITE ? i + 1 : mem->written[i]];

		if (other != block && other->data == block->data)
			return true;
	}
	return false;
}

static bool span_holds(const struct brt_span *span, const struct brt_block *block)
{
	return block->number - span->first < span->count;
}

static enum brt_stop map_overwritten(struct brt_block *block, const struct brt_span *span,
				     enum brt_access access)
{
	static const u8 zeros[BRT_BLOCK_SIZE];

	if (!span->zero || access == BRT_EXEC)
		return BRT_STOP_STORES;
	block->data = zeros;
	block->access = BRT_READ | BRT_WRITE;
	return BRT_GO;
}

static enum brt_stop map_block(struct brt_memory *mem, struct brt_block *block,
			       enum brt_access access)
{
	unsigned int i = mem->nr_spans;
	const u8 *data;

	while (i--)
		if (span_holds(&mem->spans[i], block))
			return map_overwritten(block, &mem->spans[i], access);

	data = mem->reader->map(mem->reader, block->number << BRT_BLOCK_SHIFT, access);
	if (!data)
		return BRT_STOP_MEMORY;
	if (unlikely(set_data(mem, block, data)) && is_aliased(mem, block, access))
		return BRT_STOP_MEMORY;
	if (access == BRT_WRITE)
		mem->written[mem->nr_written++] = block - mem->blocks;
	/* No CPU has write-only pages. */
	block->access |= access == BRT_WRITE ? BRT_READ | BRT_WRITE : access;
	return BRT_GO;
}

enum brt_stop brt_memory_block(struct brt_memory *mem, u64 addr, enum brt_access access,
			       struct brt_block **block)
{
	u64 number = addr >> BRT_BLOCK_SHIFT;
	unsigned int slot = brt_memory_slot(number);

	while (mem->slots[slot] && mem->blocks[mem->slots[slot]].number != number)
		slot = (slot + 1) % BRT_BLOCK_SLOTS;

	if (!mem->slots[slot]) {
		if (mem->nr_blocks == BRT_MAX_BLOCKS)
			return BRT_STOP_PAGES;
		mem->slots[slot] = ++mem->nr_blocks;
		mem->blocks[mem->nr_blocks] = (struct brt_block){ .number = number };
	}
	*block = &mem->blocks[mem->slots[slot]];
	return (*block)->access & access ? BRT_GO : map_block(mem, *block, access);
}

static u16 *line_index(struct brt_memory *mem, const struct brt_block *block, u64 addr)
{
	return &mem->line_index[block - mem->blocks][brt_line_of(addr)];
}

static bool is_stored(const struct brt_block *block, u64 addr)
{
	return block->stored >> brt_line_of(addr) & 1;
}

enum brt_stop brt_memory_source(struct brt_memory *mem, u64 addr, enum brt_access access,
				const u8 **bytes)
{
	struct brt_block *block;
	enum brt_stop stop;

	stop = brt_memory_block(mem, addr, access, &block);
	if (stop)
		return stop;
	if (!is_stored(block, addr)) {
		*bytes = block->data + addr % BRT_BLOCK_SIZE;
		return BRT_GO;
	}
	*bytes = mem->lines[*line_index(mem, block, addr)] + addr % BRT_LINE_SIZE;
	return *line_index(mem, block, addr) == BRT_UNKNOWN_LINE ? BRT_STOP_UNDEFINED : BRT_GO;
}

enum brt_stop brt_memory_sink(struct brt_memory *mem, u64 addr, u8 **bytes)
{
	unsigned int line = brt_line_of(addr), index;
	struct brt_block *block;
	enum brt_stop stop;

	stop = brt_memory_block(mem, addr, BRT_WRITE, &block);
	if (stop)
		return stop;
	if (is_stored(block, addr)) {
		index = *line_index(mem, block, addr);
	} else {
		if (mem->nr_lines == BRT_MAX_LINES)
			return BRT_STOP_STORES;
		index = mem->nr_lines++;
		*line_index(mem, block, addr) = index;
		block->stored |= BIT_ULL(line);
		__builtin_memcpy(mem->lines[index], block->data + line * BRT_LINE_SIZE,
				 BRT_LINE_SIZE);
	}
	*bytes = mem->lines[index] + addr % BRT_LINE_SIZE;
	return index == BRT_UNKNOWN_LINE ? BRT_STOP_UNDEFINED : BRT_GO;
}

enum brt_stop brt_memory_forget(struct brt_memory *mem, u64 addr, unsigned int size)
{
	unsigned int done;

	for (done = 0; done < size; done += BRT_LINE_SIZE, addr += BRT_LINE_SIZE) {
		struct brt_block *block;
		enum brt_stop stop = brt_memory_block(mem, addr, BRT_WRITE, &block);

		if (stop)
			return stop;
		*line_index(mem, block, addr) = BRT_UNKNOWN_LINE;
		block->stored |= BIT_ULL(brt_line_of(addr));
	}
	return BRT_GO;
}

static unsigned int bytes_in_line(u64 addr, unsigned int size)
{
	return min(size, BRT_LINE_SIZE - (unsigned int)(addr % BRT_LINE_SIZE));
}

enum brt_stop brt_memory_read(struct brt_memory *mem, u64 addr, void *buf, unsigned int size,
			      enum brt_access access)
{
	u8 *to = buf;

	while (size) {
		unsigned int part = bytes_in_line(addr, size);
		const u8 *from;
		enum brt_stop stop = brt_memory_source(mem, addr, access, &from);

		if (stop)
			return stop;
		__builtin_memcpy(to, from, part);
		addr += part;
		to += part;
		size -= part;
	}
	return BRT_GO;
}

enum brt_stop brt_memory_write(struct brt_memory *mem, u64 addr, const void *buf, unsigned int size)
{
	const u8 *from = buf;

	while (size) {
		unsigned int part = bytes_in_line(addr, size);
		u8 *to;
		enum brt_stop stop = brt_memory_sink(mem, addr, &to);

		if (stop)
			return stop;
		__builtin_memcpy(to, from, part);
		addr += part;
		from += part;
		size -= part;
	}
	return BRT_GO;
}

bool brt_memory_overwrite(struct brt_memory *mem, u64 addr, u64 size, bool zero)
{
	struct brt_span span = { addr >> BRT_BLOCK_SHIFT, size >> BRT_BLOCK_SHIFT, zero };
	struct brt_block *block, *last = &mem->blocks[mem->nr_blocks];

	if (mem->nr_spans == BRT_MAX_SPANS || !brt_memory_allows(mem, addr, size, BRT_WRITE))
		return false;
	for (block = last; block > mem->blocks; block--)
		if (span_holds(&span, block) && (block->access & BRT_EXEC))
			return false;

	mem->spans[mem->nr_spans++] = span;
	for (block = last; block > mem->blocks; block--)
		if (span_holds(&span, block))
			*block = (struct brt_block){ .number = block->number };
	return true;
}
