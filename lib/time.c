// SPDX-License-Identifier: GPL-2.0
/*
 * What the CPU's caches hold is not known, so each line of data is given a mean wait at its first
 * use. That depends on whether the CPU can see the address coming.
 */
#include "lib/memory.h"
#include "lib/time.h"

enum pattern {
	STRIDED,
	SCATTERED,
	LINKED,
};

static const struct {
	u16 line;
	u16 block;
} times[] = {
	[STRIDED] = { 40, 80 },
	[SCATTERED] = { 150, 700 },
	[LINKED] = { 250, 700 },
};

#define HOT_SPEEDUP 5

/* How far into its object a pointer leads, and how large an array's element is */
#define MAX_OBJECT 256

/* A chain of so many links walks a structure, whose size shows in the length of its steps. */
#define MIN_CHAIN 3
/*
 * A read from memory, after a walk of page tables that are not in the caches either. It is set high,
 * because the fastest loops reach the depth long before their time is up.
 */
#define MAX_STEP_TIME	    14000ULL
#define STEP_BYTES_PER_TIME 2048

static bool is_strided(const struct brt_misses *misses, u64 addr, u64 used)
{
	const u64 *last = misses->addr;
	u64 bit = BIT_ULL(brt_line_of(addr));

	/* Two streams may take turns. */
	return (used & (bit << 1 | bit >> 1)) | (addr + last[1] == 2 * last[0]) |
	       (addr + last[2] == 2 * last[0]) | (addr + last[2] == 2 * last[1]) |
	       (addr + last[3] == 2 * last[1]);
}

static bool points_to(const u8 *line, u64 addr)
{
	bool found = false;
	unsigned int i;

#pragma GCC unroll 8
	for (i = 0; i < BRT_LINE_SIZE; i += sizeof(u64))
		found |= addr - brt_get_le64(line + i) < MAX_OBJECT;
	return found;
}

static s64 index_at(const struct brt_misses *misses, unsigned int i)
{
	u64 word = brt_get_le64(misses->line[i] + misses->addr[i] % BRT_LINE_SIZE / 8 * 8);

	return (u32)(word >> (misses->addr[i] & 4) * 8);
}

/* As in i = next[i], the address has moved by a multiple of what the value read before it has. */
static bool follows_index(const struct brt_misses *misses, u64 addr)
{
	s64 step = index_at(misses, 0) - index_at(misses, 1);
	s64 moved = sign_extend64(addr - misses->addr[0], 47);

	return step && moved % step == 0 && (u64)(moved / step) <= MAX_OBJECT;
}

static enum pattern pattern_of(const struct brt_misses *misses, u64 addr, u64 used)
{
	if (!misses->line[1])
		return SCATTERED;
	if (points_to(misses->line[0], addr) || points_to(misses->line[1], addr))
		return LINKED;
	if (is_strided(misses, addr, used))
		return STRIDED;
	return !used && follows_index(misses, addr) ? LINKED : SCATTERED;
}

static unsigned int discount(const struct brt_misses *misses, unsigned int time, volatile u16 *tags,
			     unsigned int bits, u64 number)
{
	u64 hash = number * 0x9e3779b97f4a7c15;
	volatile u16 *tag = &tags[hash >> (64 - bits)];
	u16 own = hash >> 32 | 1;

	if (*tag == own)
		return time / HOT_SPEEDUP;
	if (misses->follows_call)
		*tag = own;
	return time;
}

static unsigned int wait_for(const struct brt_misses *misses, enum pattern pattern, u64 addr,
			     u64 used)
{
	unsigned int line = times[pattern].line, block = used ? 0 : times[pattern].block;
	struct brt_hot_data *hot = misses->hot;

	if (hot)
		line = discount(misses, line, hot->lines, BRT_HOT_LINE_BITS, addr / BRT_LINE_SIZE);
	if (hot && block)
		block = discount(misses, block, hot->blocks, BRT_HOT_BLOCK_BITS,
				 addr / BRT_BLOCK_SIZE);
	return line + block;
}

unsigned int brt_miss_time(struct brt_misses *misses, u64 addr, const u8 *line, u64 used)
{
	enum pattern pattern = pattern_of(misses, addr, used);
	unsigned int time = wait_for(misses, pattern, addr, used);
	u64 *last = misses->addr, step = max(addr, last[0]) - min(addr, last[0]);

	misses->chained = pattern == LINKED && !used ? misses->chained + 1 : 0;
	if (misses->chained >= MIN_CHAIN)
		time += min(step / STEP_BYTES_PER_TIME, MAX_STEP_TIME);
	*misses = (struct brt_misses){ { addr, last[0], last[1], last[2] },
				       { line, misses->line[0] },
				       misses->chained,
				       misses->hot,
				       misses->follows_call };
	return time;
}
