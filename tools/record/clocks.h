/* SPDX-License-Identifier: GPL-2.0 */
/* The clocks as a thread of another process would read them now, for the look-ahead's reader. */
#ifndef BRTYPE_TOOLS_RECORD_CLOCKS_H
#define BRTYPE_TOOLS_RECORD_CLOCKS_H

#include "tools/live/maps.h"

/* As copy_clock_data() and read_clock() in struct brt_reader. @maps have been begun for @tid. */
bool clocks__copy_data(struct maps *maps, pid_t tid, u64 addr, u8 copy[BRT_BLOCK_SIZE]);
bool clocks__read(struct maps *maps, pid_t tid, u64 ip, struct brt_clock *clock);

#endif /* BRTYPE_TOOLS_RECORD_CLOCKS_H */
