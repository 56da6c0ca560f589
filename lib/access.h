/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an instruction's model does to an interpreted thread, on any CPU.
 *
 * Failure is sticky, so that models need no error paths: the first reason to
 * stop is kept, later accesses give zeros, and the run loop discards the
 * instruction.
 */
#ifndef BRTYPE_LIB_ACCESS_H
#define BRTYPE_LIB_ACCESS_H

#include "lib/lookahead.h"
#include "lib/sized.h"

static inline void brt_end(struct brt_thread *thread, enum brt_stop stop)
{
	if (!thread->stop)
		thread->stop = stop;
}

/* Charge for a slow instruction. Return false if it must not go on. */
static inline bool brt_charge(struct brt_thread *thread, unsigned int work)
{
	thread->budget -= work;
	if (thread->budget < 0)
		brt_end(thread, BRT_STOP_BUDGET);
	return !thread->stop;
}

void brt_read(struct brt_thread *thread, u64 addr, void *buf, unsigned int size);
void brt_write(struct brt_thread *thread, u64 addr, const void *buf, unsigned int size);

u64 brt_load_slow(struct brt_thread *thread, u64 addr, unsigned int size);
void brt_store_slow(struct brt_thread *thread, u64 addr, unsigned int size, u64 value);

/* How far to step back from @addr so that 8 bytes lie within its line. */
static inline unsigned int brt_overhang(u64 addr)
{
	return max((int)(addr % BRT_LINE_SIZE + sizeof(u64) - BRT_LINE_SIZE), 0);
}

/* @bytes is where the line of @addr has that address. */
static inline u64 brt_get_in_line(const u8 *bytes, u64 addr, unsigned int size)
{
	unsigned int back = brt_overhang(addr);

	return brt_get_le64(bytes - back) >> 8 * back & brt_size_mask(size);
}

static inline void brt_put_in_line(u8 *bytes, u64 addr, unsigned int size, u64 value)
{
	unsigned int back = brt_overhang(addr);

	brt_merge_le64(bytes - back, brt_size_mask(size) << 8 * back, value << 8 * back);
}

/* Little-endian values of 1 to 8 bytes. */
static inline u64 brt_load(struct brt_thread *thread, u64 addr, unsigned int size)
{
	const u8 *bytes = brt_memory_peek(&thread->mem, addr, size);

	return likely(bytes) ? brt_get_in_line(bytes, addr, size) :
			       brt_load_slow(thread, addr, size);
}

static inline void brt_store(struct brt_thread *thread, u64 addr, unsigned int size, u64 value)
{
	u8 *bytes = brt_memory_poke(&thread->mem, addr, size);

	if (likely(bytes))
		brt_put_in_line(bytes, addr, size, value);
	else
		brt_store_slow(thread, addr, size, value);
}

#endif /* BRTYPE_LIB_ACCESS_H */
