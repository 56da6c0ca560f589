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

#include "lib/thread.h"
#include "lib/sized.h"

static inline void brt_end(struct brt_thread *thread, enum brt_stop stop)
{
	if (!thread->stop)
		thread->stop = stop;
}

static inline bool brt_in_kernel(const struct brt_thread *thread)
{
	return thread->priv == PERF_BR_PRIV_KERNEL;
}

/* For an instruction that has a model only in the kernel. Return whether to go on. */
static inline bool brt_require_kernel(struct brt_thread *thread)
{
	if (!brt_in_kernel(thread))
		brt_end(thread, BRT_STOP_UNMODELLED);
	return !thread->stop;
}

/*
 * A hint that the code waits for another CPU. Its turns would otherwise fill the kernel's stacks,
 * and those whose copy of the vDSO's data was made in the middle of an update.
 */
static inline void brt_spin(struct brt_thread *thread)
{
	if (brt_in_kernel(thread) || thread->mem.nr_clock_blocks)
		brt_end(thread, BRT_STOP_VOLATILE);
}

/* Charge for @work machine instructions, at worst. Return whether to go on. */
static inline bool brt_charge(struct brt_thread *thread, unsigned int work)
{
	thread->budget -= work;
	if (thread->budget < 0)
		brt_end(thread, BRT_STOP_BUDGET);
	return !thread->stop;
}

/* The counter and the CPU's number, for the instruction at @ip. */
struct brt_clock brt_read_clock(struct brt_thread *thread, u64 ip);

void brt_read(struct brt_thread *thread, u64 addr, void *buf, unsigned int size);
void brt_write(struct brt_thread *thread, u64 addr, const void *buf, unsigned int size);

u64 brt_load_slow(struct brt_thread *thread, u64 addr, unsigned int size);
void brt_store_slow(struct brt_thread *thread, u64 addr, unsigned int size, u64 value);

/* Little-endian values of 1 to 8 bytes. */
static inline u64 brt_load(struct brt_thread *thread, u64 addr, unsigned int size)
{
	const u8 *word;

	if (likely(addr % 8 + size <= 8 && brt_memory_peek(&thread->mem, addr & -8ULL, &word)))
		return brt_get_le64(word) >> addr % 8 * 8 & brt_size_mask(size);
	return brt_load_slow(thread, addr, size);
}

static inline void brt_store(struct brt_thread *thread, u64 addr, unsigned int size, u64 value)
{
	u8 *word;

	if (likely(addr % 8 + size <= 8 && brt_memory_poke(&thread->mem, addr & -8ULL, &word)))
		brt_merge_le64(word, brt_size_mask(size) << addr % 8 * 8, value << addr % 8 * 8);
	else
		brt_store_slow(thread, addr, size, value);
}

#endif /* BRTYPE_LIB_ACCESS_H */
