/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stepped thread reads its clocks long after the look-ahead has. So the look-ahead is stopped at
 * the counter, and what it has seen of the vDSO's data is watched for a change.
 */
#ifndef BRTYPE_TOOLS_CHECK_VERIFY_CLOCK_WATCH_H
#define BRTYPE_TOOLS_CHECK_VERIFY_CLOCK_WATCH_H

#include "lib/reader.h"

#define CLOCK_WATCH_MAX_BLOCKS 8

/**
 * struct clock_watch - there is one in a process
 * @counter_ip: where the look-ahead has ended at a reading that a recording runs through, or 0
 * @is_stale: the vDSO's data has changed
 */
struct clock_watch {
	u64 counter_ip;
	bool is_stale;

	struct brt_reader *reader;
	struct brt_reader original;
	unsigned int nr_blocks;
	struct watched_block {
		u64 addr;
		u8 data[BRT_BLOCK_SIZE];
	} blocks[CLOCK_WATCH_MAX_BLOCKS];
};

/* Put the watch in front of the clocks of @reader. */
void clock_watch__init(struct clock_watch *watch, struct brt_reader *reader);

/* Before each look-ahead */
void clock_watch__begin(struct clock_watch *watch);

/* After each step */
bool clock_watch__is_stale(struct clock_watch *watch);

#endif /* BRTYPE_TOOLS_CHECK_VERIFY_CLOCK_WATCH_H */
