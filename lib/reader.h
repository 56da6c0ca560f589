/* SPDX-License-Identifier: GPL-2.0 */
/* How the look-ahead reaches the thread that it interprets. */
#ifndef BRTYPE_LIB_READER_H
#define BRTYPE_LIB_READER_H

#include "lib/clock.h"

/* Memory is mapped in aligned blocks of this size, which divides every page size. */
#define BRT_BLOCK_SHIFT 12
#define BRT_BLOCK_SIZE	(1U << BRT_BLOCK_SHIFT)

/* Stores are buffered in aligned lines of this size. */
#define BRT_LINE_SIZE 64U

enum brt_access {
	BRT_READ = 1,
	BRT_WRITE = 2,
	BRT_EXEC = 4,
};

/**
 * struct brt_reader - a source's view of one stopped thread; embed it in the source's state
 * @map: Return the block at @addr if the thread may make @access to it, or
 *	NULL if it may not or if that is not known. The bytes are only read,
 *	and must stay mapped until the look-ahead returns. It is called at most
 *	once for each block and kind of access, and not again once the stack ends. Two
 *	addresses of the same shared memory must give the same pointer, so that
 *	a store through one is never missed through the other. Memory that the
 *	kernel rewrites by itself, which is the vDSO's clock data, is refused.
 * @vector_state: Return the thread's vector and floating-point registers, in
 *	the layout that the CPU's lookahead.h names, or NULL. It is called at most
 *	once, when the first instruction needs them.
 * @allows: Optional. Tell, without touching it, whether the thread may make
 *	@access to all of a long range. For BRT_WRITE the range must also be
 *	private to its address.
 * @is_guarded: Return whether an indirect branch to the code at @addr, which is
 *	mapped, must or might have to find a landing pad. Only arm64 asks.
 * @copy_clock_data: Optional. If the block at @addr, which @map has refused, is the vDSO's
 *	clock data and the thread may read it, copy it as it is now and return true.
 * @read_clock: Optional. If the thread may read the counter with its instruction at @ip, give
 *	what it would get now and return true.
 */
struct brt_reader {
	const u8 *(*map)(struct brt_reader *reader, u64 addr, enum brt_access access);
	const void *(*vector_state)(struct brt_reader *reader);
	bool (*allows)(struct brt_reader *reader, u64 addr, u64 size, enum brt_access access);
	bool (*is_guarded)(struct brt_reader *reader, u64 addr);
	bool (*copy_clock_data)(struct brt_reader *reader, u64 addr, u8 copy[BRT_BLOCK_SIZE]);
	bool (*read_clock)(struct brt_reader *reader, u64 ip, struct brt_clock *clock);
};

#endif /* BRTYPE_LIB_READER_H */
