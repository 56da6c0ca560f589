/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How long the CPU would take for the code that is interpreted. Ticks fall evenly in time, so
 * entries follow how often branches run only if every stack covers the same stretch of it.
 *
 * The unit is the time of a simple instruction. Each takes one, and the rest comes on top.
 */
#ifndef BRTYPE_LIB_TIME_H
#define BRTYPE_LIB_TIME_H

#include "lib/base.h"

#define BRT_TIME_PER_NS 12

#define BRT_BRANCH_TIME 8
#define BRT_DIVIDE_TIME 50
#define BRT_CLOCK_TIME	150

#define BRT_HOT_LINE_BITS  14
#define BRT_HOT_BLOCK_BITS 10

/*
 * Tags of the data that was used just after system calls. A loop that makes one every few
 * microseconds finds that data in the caches. Threads may share this; a lost update does no harm.
 */
struct brt_hot_data {
	volatile u16 lines[1 << BRT_HOT_LINE_BITS];
	volatile u16 blocks[1 << BRT_HOT_BLOCK_BITS];
};

/**
 * struct brt_misses - the latest lines of data that a look-ahead has used for the first time
 * @addr: where, the newest first
 * @line: the contents of the newest two, or NULL
 * @chained: how many in a row were each in a new block, and found through one before
 * @hot: as in struct brt_request
 * @follows_call: likewise
 */
struct brt_misses {
	u64 addr[4];
	const u8 *line[2];
	unsigned int chained;
	struct brt_hot_data *hot;
	bool follows_call;
};

/*
 * Return the time for the first use of the data at @addr, which is in @line.
 * @used has a bit for each line of its block that was used before.
 */
unsigned int brt_miss_time(struct brt_misses *misses, u64 addr, const u8 *line, u64 used);

#endif /* BRTYPE_LIB_TIME_H */
