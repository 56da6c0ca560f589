// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tools/check/verify/clock_watch.h"

static struct clock_watch *the_watch;

/* Each block is copied once, so that both runs for a call chain see the same. */
static bool copy_clock_data(struct brt_reader *reader, u64 addr, u8 copy[BRT_BLOCK_SIZE])
{
	struct clock_watch *watch = the_watch;
	struct watched_block *block = watch->blocks, *end = block + watch->nr_blocks;

	while (block < end && block->addr != addr)
		block++;
	if (block == end) {
		if (watch->nr_blocks == ARRAY_SIZE(watch->blocks) ||
		    !watch->original.copy_clock_data(reader, addr, block->data))
			return false;
		block->addr = addr;
		watch->nr_blocks++;
	}
	memcpy(copy, block->data, BRT_BLOCK_SIZE);
	return true;
}

static bool read_clock(struct brt_reader *reader, u64 ip, struct brt_clock *clock)
{
	if (the_watch->original.read_clock(reader, ip, clock))
		the_watch->counter_ip = ip;
	return false;
}

void clock_watch__init(struct clock_watch *watch, struct brt_reader *reader)
{
	the_watch = watch;
	watch->reader = reader;
	watch->original = *reader;
	reader->copy_clock_data = copy_clock_data;
	reader->read_clock = read_clock;
}

void clock_watch__begin(struct clock_watch *watch)
{
	watch->counter_ip = 0;
	watch->is_stale = false;
	watch->nr_blocks = 0;
}

bool clock_watch__is_stale(struct clock_watch *watch)
{
	const struct watched_block *block;
	u8 now[BRT_BLOCK_SIZE];

	for (block = watch->blocks; block < watch->blocks + watch->nr_blocks; block++)
		watch->is_stale |=
			!watch->original.copy_clock_data(watch->reader, block->addr, now) ||
			memcmp(now, block->data, sizeof(now)) != 0;
	return watch->is_stale;
}
