// SPDX-License-Identifier: GPL-2.0
#include "lib/memory.h"
#include "lib/sized.h"

/* What the module's reader takes at worst. It walks the page tables for a range of limited size. */
#define MAP_WORK	1600
#define RANGE_PAGE_WORK 120
#define MAX_RANGE_PAGES 256

/* Two copies of a block, perhaps byte by byte, and their comparison */
#define CLOCK_DATA_WORK	 (2 * (MAP_WORK + BRT_BLOCK_SIZE) + BRT_BLOCK_SIZE)
#define CLOCK_DATA_TRIES 2

/* For each entry of a table that is searched. */
#define SEARCH_WORK 14
/* These include the callers in access.c. */
#define LOOKUP_WORK   90
#define USE_WORK      45
#define STORE_WORK    70
#define NEW_LINE_WORK 30
#define COPY_WORK     75

/* Three quarters of the slots stay empty, so that a probe is short and ends. */
static unsigned int nr_slots(const struct brt_limits *limits)
{
	return 4U << (32 - __builtin_clz(max(limits->blocks, 2U) - 1));
}

/* Line 0 has only unknown bytes. A last one lets an access at the end of a line touch 8 bytes. */
static size_t place_arrays(struct brt_memory *mem, unsigned long start,
			   const struct brt_limits *limits)
{
	unsigned long at = start;

#define PLACE(array, count) (mem->array = (void *)at, at += (count) * sizeof(*mem->array))
	PLACE(lines, limits->lines + 2);
	PLACE(clock_data, BRT_MAX_CLOCK_BLOCKS + 1);
	PLACE(blocks, limits->blocks + 1);
	PLACE(unknown, limits->lines + 1);
	PLACE(line_index, limits->blocks + 1);
	PLACE(slots, nr_slots(limits));
	PLACE(written, limits->blocks);
#undef PLACE
	return at - start;
}

size_t brt_memory_size(const struct brt_limits *limits)
{
	struct brt_memory mem;

	return place_arrays(&mem, 0, limits);
}

void brt_memory_init(struct brt_memory *mem, void *storage, const struct brt_limits *limits)
{
	place_arrays(mem, (unsigned long)storage, limits);
	mem->slot_mask = nr_slots(limits) - 1;
	mem->max_blocks = limits->blocks;
	mem->max_lines = limits->lines;
	mem->blocks[0] = (struct brt_block){ .number = ~0ULL };
	mem->unknown[0] = ~0ULL;
	__builtin_memset(mem->lines[0], 0, BRT_LINE_SIZE);
	__builtin_memset(mem->line_index[0], 0, sizeof(mem->line_index[0]));
}

/* No address has the slot that its tag then names. */
static void forget_recent(struct brt_memory *mem)
{
	__builtin_memset(mem->recent, 0, sizeof(mem->recent));
	mem->recent[0] = BRT_LINE_SIZE;
}

void brt_memory_reset(struct brt_memory *mem, struct brt_reader *reader, int *budget)
{
	mem->reader = reader;
	mem->budget = budget;
	mem->code_changed = false;
	mem->is_timed = false;
	mem->delay = 0;
	mem->misses = (struct brt_misses){};
	mem->nr_tables = 0;
	mem->nr_blocks = 0;
	mem->nr_lines = 0;
	mem->nr_written = 0;
	mem->nr_spans = 0;
	mem->nr_clock_blocks = 0;
	forget_recent(mem);
	__builtin_memset(mem->seen, 0, sizeof(mem->seen));
	__builtin_memset(mem->seen_twice, 0, sizeof(mem->seen_twice));
	__builtin_memset(mem->slots, 0, (mem->slot_mask + 1) * sizeof(*mem->slots));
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

/* Give @block a table of its own, in which no line is stored. */
static void clear_table(struct brt_memory *mem, struct brt_block *block)
{
	if (!block->table)
		block->table = ++mem->nr_tables;
	__builtin_memset(mem->line_index[block->table], 0, sizeof(mem->line_index[0]));
	block->stored = 0;
}

static enum brt_stop map_overwritten(struct brt_memory *mem, struct brt_block *block,
				     const struct brt_span *span, enum brt_access access)
{
	static const u8 zeros[BRT_BLOCK_SIZE];
	unsigned int line;

	if (access == BRT_EXEC)
		return BRT_STOP_STORES;
	block->data = zeros;
	block->access = BRT_READ | BRT_WRITE;
	clear_table(mem, block);
	block->stored = span->zero ? 0 : ~0ULL;
	for (line = 0; !span->zero && line < BRT_BLOCK_LINES; line++)
		mem->line_index[block->table][line] = BRT_LINE_HAS_UNKNOWN;
	return BRT_GO;
}

static bool are_same_blocks(const u8 *a, const u8 *b)
{
	u64 difference = 0;
	unsigned int i;

	for (i = 0; i < BRT_BLOCK_SIZE; i += sizeof(u64))
		difference |= brt_get_le64(a + i) ^ brt_get_le64(b + i);
	return !difference;
}

/*
 * The kernel rewrites the vDSO's data at any time, and a sequence count cannot protect a copy
 * of itself. Two copies in a row that agree show the block as it was at one moment.
 */
static const u8 *copy_clock_data(struct brt_memory *mem, u64 addr)
{
	u8(*copies)[BRT_BLOCK_SIZE] = &mem->clock_data[mem->nr_clock_blocks];
	struct brt_reader *reader = mem->reader;
	unsigned int i;

	if (!reader->copy_clock_data || mem->nr_clock_blocks == BRT_MAX_CLOCK_BLOCKS)
		return NULL;
	for (i = 0; i < CLOCK_DATA_TRIES && *mem->budget >= (int)CLOCK_DATA_WORK; i++) {
		*mem->budget -= CLOCK_DATA_WORK;
		if (!reader->copy_clock_data(reader, addr, copies[0]) ||
		    !reader->copy_clock_data(reader, addr, copies[1]))
			break;
		if (are_same_blocks(copies[0], copies[1]))
			return mem->clock_data[mem->nr_clock_blocks++];
	}
	return NULL;
}

static enum brt_stop map_block(struct brt_memory *mem, struct brt_block *block,
			       enum brt_access access)
{
	unsigned int i = mem->nr_spans;
	const u8 *data;

	*mem->budget -= MAP_WORK;
	while (i--)
		if (span_holds(&mem->spans[i], block))
			return map_overwritten(mem, block, &mem->spans[i], access);

	data = mem->reader->map(mem->reader, block->number << BRT_BLOCK_SHIFT, access);
	if (!data && access == BRT_READ)
		data = copy_clock_data(mem, block->number << BRT_BLOCK_SHIFT);
	if (!data)
		return BRT_STOP_MEMORY;
	/* The search is charged even if it is spared, since that depends on physical addresses. */
	*mem->budget -= (access == BRT_WRITE ? mem->nr_blocks : mem->nr_written) * SEARCH_WORK;
	if (unlikely(set_data(mem, block, data)) && is_aliased(mem, block, access))
		return BRT_STOP_MEMORY;
	if (access == BRT_WRITE) {
		mem->written[mem->nr_written++] = block - mem->blocks;
		clear_table(mem, block);
	}
	/* No CPU has write-only pages. */
	block->access |= access == BRT_WRITE ? BRT_READ | BRT_WRITE : access;
	return BRT_GO;
}

/* Bring the block to the slot of its first probe, where the fast paths look. */
static struct brt_block *bring_forward(struct brt_memory *mem, u64 number)
{
	unsigned int home = brt_memory_slot(mem, number), slot = home, index;

	while ((index = mem->slots[slot]) && mem->blocks[index].number != number) {
		slot = (slot + 1) & mem->slot_mask;
		*mem->budget -= SEARCH_WORK;
	}
	if (!index) {
		if (mem->nr_blocks == mem->max_blocks)
			return NULL;
		index = ++mem->nr_blocks;
		mem->blocks[index] = (struct brt_block){ .number = number };
	}
	/* No empty slot lies between the two, so the other block is still found. */
	mem->slots[slot] = mem->slots[home];
	mem->slots[home] = index;
	return &mem->blocks[index];
}

enum brt_stop brt_memory_block(struct brt_memory *mem, u64 addr, enum brt_access access,
			       struct brt_block **block)
{
	struct brt_block *found;

	if (*mem->budget < 0)
		return BRT_STOP_BUDGET;
	*mem->budget -= LOOKUP_WORK;
	found = bring_forward(mem, addr >> BRT_BLOCK_SHIFT);
	if (!found)
		return BRT_STOP_PAGES;
	*block = found;
	return found->access & access ? BRT_GO : map_block(mem, found, access);
}

static __always_inline enum brt_stop find_block(struct brt_memory *mem, u64 addr,
						enum brt_access access, struct brt_block **block)
{
	*mem->budget -= LOOKUP_WORK;
	return brt_memory_quick_block(mem, addr, access, block);
}

static u16 *line_index(const struct brt_memory *mem, const struct brt_block *block, u64 addr)
{
	return &mem->line_index[block->table][brt_line_of(addr)];
}

static bool is_stored(const struct brt_block *block, u64 addr)
{
	return block->stored >> brt_line_of(addr) & 1;
}

static unsigned int bytes_in_line(u64 addr, unsigned int size)
{
	return min(size, BRT_LINE_SIZE - (unsigned int)(addr % BRT_LINE_SIZE));
}

static u64 byte_mask(u64 addr, unsigned int size)
{
	return ~0ULL >> (BRT_LINE_SIZE - size) << addr % BRT_LINE_SIZE;
}

/* Return the line that holds @addr, and a bit for each of its unknown bytes. */
static const u8 *find_line(const struct brt_memory *mem, const struct brt_block *block, u64 addr,
			   u64 *unknown)
{
	unsigned int index;

	*unknown = 0;
	if (!is_stored(block, addr))
		return block->data + brt_line_of(addr) * BRT_LINE_SIZE;
	index = *line_index(mem, block, addr);
	if (index & BRT_LINE_HAS_UNKNOWN) {
		index &= ~BRT_LINE_HAS_UNKNOWN;
		*unknown = mem->unknown[index];
	}
	return mem->lines[index];
}

/* Note a use of the data at @addr, which is in @line, and let the fast paths serve the next. */
static void use_line(struct brt_memory *mem, struct brt_block *block, u64 addr, const u8 *line,
		     u64 unknown)
{
	u64 start = addr & -(u64)BRT_LINE_SIZE, bit = BIT_ULL(brt_line_of(addr));
	size_t slot = brt_recent_slot(addr);

	*mem->budget -= USE_WORK;
	if (mem->is_timed && !(block->used & bit))
		mem->delay += brt_miss_time(&mem->misses, addr, line, block->used);
	block->used |= bit;
	mem->recent[slot] = unknown ? start ^ BRT_LINE_SIZE :
				      start | (block->stored & bit ? 0 : BRT_LINE_READ_ONLY);
	mem->recent_offset[slot] = (unsigned long)line - start;
}

enum brt_stop brt_memory_for_read(struct brt_memory *mem, u64 addr, unsigned int size,
				  enum brt_access access, const u8 **bytes)
{
	struct brt_block *block;
	enum brt_stop stop = find_block(mem, addr, access, &block);
	const u8 *line;
	u64 unknown;

	if (stop)
		return stop;
	line = find_line(mem, block, addr, &unknown);
	if (access == BRT_READ)
		use_line(mem, block, addr, line, unknown);
	*bytes = line + addr % BRT_LINE_SIZE;
	return unknown & byte_mask(addr, size) ? BRT_STOP_UNDEFINED : BRT_GO;
}

enum brt_stop brt_memory_read_word(struct brt_memory *mem, u64 addr, u64 *value, u8 *unknown)
{
	struct brt_block *block;
	enum brt_stop stop = find_block(mem, addr, BRT_READ, &block);
	const u8 *line;
	u64 in_line;

	if (stop)
		return stop;
	line = find_line(mem, block, addr, &in_line);
	use_line(mem, block, addr, line, in_line);
	*value = brt_get_le64(line + addr % BRT_LINE_SIZE);
	*unknown = in_line >> addr % BRT_LINE_SIZE;
	return BRT_GO;
}

/* Give the line its own place in the buffer. The bytes in @mask become @known, or else unknown. */
static enum brt_stop store_to_line(struct brt_memory *mem, u64 addr, u64 mask, bool known,
				   u8 **line)
{
	struct brt_block *block;
	enum brt_stop stop = find_block(mem, addr, BRT_WRITE, &block);
	unsigned int index;
	const u8 *old;
	u64 unknown;

	if (stop)
		return stop;
	old = find_line(mem, block, addr, &unknown);
	unknown = known ? unknown & ~mask : unknown | mask;
	index = is_stored(block, addr) ? *line_index(mem, block, addr) & ~BRT_LINE_HAS_UNKNOWN : 0;
	if (!index && ~unknown) {
		if (mem->nr_lines == mem->max_lines)
			return BRT_STOP_STORES;
		index = ++mem->nr_lines;
		__builtin_memcpy(mem->lines[index], old, BRT_LINE_SIZE);
		*mem->budget -= NEW_LINE_WORK;
	}
	*mem->budget -= STORE_WORK;
	mem->code_changed |= (block->access & BRT_EXEC) && !is_stored(block, addr);
	if (unknown)
		mem->unknown[index] = unknown;
	*line_index(mem, block, addr) = index | (unknown ? BRT_LINE_HAS_UNKNOWN : 0);
	block->stored |= BIT_ULL(brt_line_of(addr));
	*line = mem->lines[index];
	use_line(mem, block, addr, *line, unknown);
	return BRT_GO;
}

enum brt_stop brt_memory_for_write(struct brt_memory *mem, u64 addr, unsigned int size, u8 **bytes)
{
	enum brt_stop stop = store_to_line(mem, addr, byte_mask(addr, size), true, bytes);

	if (!stop)
		*bytes += addr % BRT_LINE_SIZE;
	return stop;
}

enum brt_stop brt_memory_forget(struct brt_memory *mem, u64 addr, unsigned int size)
{
	enum brt_stop stop = BRT_GO;
	unsigned int part;
	u8 *line;

	for (; size && !stop; addr += part, size -= part) {
		part = bytes_in_line(addr, size);
		stop = store_to_line(mem, addr, byte_mask(addr, part), false, &line);
	}
	return stop;
}

bool brt_memory_is_forgotten(struct brt_memory *mem, u64 addr, unsigned int size)
{
	struct brt_block *block;
	u64 unknown = ~0ULL;

	for (; size && !~unknown; addr += BRT_LINE_SIZE, size -= BRT_LINE_SIZE) {
		if (find_block(mem, addr, BRT_READ, &block))
			return false;
		find_line(mem, block, addr, &unknown);
	}
	return !~unknown;
}

bool brt_memory_next_store(const struct brt_memory *mem, unsigned int *position,
			   struct brt_store *store)
{
	for (; *position < mem->nr_written * BRT_BLOCK_LINES; ++*position) {
		const struct brt_block *block =
			&mem->blocks[mem->written[*position / BRT_BLOCK_LINES]];
		unsigned int offset = *position % BRT_BLOCK_LINES * BRT_LINE_SIZE;

		store->addr = (block->number << BRT_BLOCK_SHIFT) + offset;
		if (is_stored(block, store->addr)) {
			store->bytes = find_line(mem, block, store->addr, &store->unknown);
			store->original = block->data + offset;
			++*position;
			return true;
		}
	}
	return false;
}

enum brt_stop brt_memory_read(struct brt_memory *mem, u64 addr, void *buf, unsigned int size,
			      enum brt_access access)
{
	u8 *to = buf;

	while (size) {
		unsigned int part = bytes_in_line(addr, size);
		const u8 *from;
		enum brt_stop stop = brt_memory_for_read(mem, addr, part, access, &from);

		if (stop)
			return stop;
		*mem->budget -= COPY_WORK;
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
		enum brt_stop stop = brt_memory_for_write(mem, addr, part, &to);

		if (stop)
			return stop;
		*mem->budget -= COPY_WORK;
		__builtin_memcpy(to, from, part);
		addr += part;
		from += part;
		size -= part;
	}
	return BRT_GO;
}

static void forget_block(struct brt_memory *mem, struct brt_block *block)
{
	*mem->budget -= COPY_WORK;
	if (block->table)
		clear_table(mem, block);
	block->data = NULL;
	block->access = 0;
}

bool brt_memory_allows(struct brt_memory *mem, u64 addr, u64 size, enum brt_access access)
{
	u64 pages = min(size / BRT_BLOCK_SIZE + 1, (u64)MAX_RANGE_PAGES);

	if (!mem->reader->allows || addr + size <= addr)
		return false;
	*mem->budget -= MAP_WORK + pages * RANGE_PAGE_WORK;
	return *mem->budget >= 0 && mem->reader->allows(mem->reader, addr, size, access);
}

bool brt_memory_overwrite(struct brt_memory *mem, u64 addr, u64 size, bool zero)
{
	struct brt_span span = { addr >> BRT_BLOCK_SHIFT, size >> BRT_BLOCK_SHIFT, zero };
	struct brt_block *block, *last = &mem->blocks[mem->nr_blocks];

	if (mem->nr_spans == BRT_MAX_SPANS || !brt_memory_allows(mem, addr, size, BRT_WRITE))
		return false;
	*mem->budget -= 2 * mem->nr_blocks * SEARCH_WORK;
	for (block = last; block > mem->blocks; block--)
		if (span_holds(&span, block) && (block->access & BRT_EXEC))
			return false;

	mem->spans[mem->nr_spans++] = span;
	*mem->budget -= sizeof(mem->recent);
	forget_recent(mem);
	for (block = last; block > mem->blocks; block--)
		if (span_holds(&span, block))
			forget_block(mem, block);
	return true;
}
