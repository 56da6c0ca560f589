// SPDX-License-Identifier: GPL-2.0
#include "lib/access.h"

#define CLOCK_WORK 100

/* Both terms of a ratio lose so many bits, to keep a product within 64. */
#define FREQUENCY_SHIFT 10

/*
 * The first reading is the true one, and so is the first after a new copy of the vDSO's data,
 * which must not be newer. From there the counter follows the modelled time. The true one
 * would show the interpreter's speed, and lead the code into its time-outs.
 */
struct brt_clock brt_read_clock(struct brt_thread *thread, u64 ip)
{
	struct brt_thread_clock *clock = &thread->clock;
	struct brt_reader *reader = thread->reader;
	struct brt_clock now = {}, fresh;

	thread->budget -= CLOCK_WORK;
	thread->mem.delay += BRT_CLOCK_TIME;
	if (clock->is_read) {
		now = clock->reading;
		now.count += (brt_elapsed(thread) - clock->elapsed) *
			     (now.frequency >> FREQUENCY_SHIFT) /
			     (BRT_TIME_PER_NS * 1000000000ULL >> FREQUENCY_SHIFT);
		if (clock->nr_blocks == thread->mem.nr_clock_blocks)
			return now;
	}
	if (!reader->read_clock || !reader->read_clock(reader, ip, &fresh)) {
		brt_end(thread, BRT_STOP_VOLATILE);
		return now;
	}
	fresh.count = max(fresh.count, now.count);
	*clock = (struct brt_thread_clock){ true, thread->mem.nr_clock_blocks, brt_elapsed(thread),
					    fresh };
	return fresh;
}

void brt_read(struct brt_thread *thread, u64 addr, void *buf, unsigned int size)
{
	if (!thread->stop)
		thread->stop = brt_memory_read(&thread->mem, addr, buf, size, BRT_READ);
	if (thread->stop)
		__builtin_memset(buf, 0, size);
}

void brt_write(struct brt_thread *thread, u64 addr, const void *buf, unsigned int size)
{
	if (!thread->stop)
		thread->stop = brt_memory_write(&thread->mem, addr, buf, size);
}

static bool crosses_lines(u64 addr, unsigned int size)
{
	return addr % BRT_LINE_SIZE + size > BRT_LINE_SIZE;
}

/* How far to step back from @addr so that 8 bytes lie within its line. */
static unsigned int overhang(u64 addr)
{
	return max((int)(addr % BRT_LINE_SIZE + sizeof(u64) - BRT_LINE_SIZE), 0);
}

/* Every stack takes these for its first use of each block and its first store to each line. */
u64 brt_load_slow(struct brt_thread *thread, u64 addr, unsigned int size)
{
	unsigned int back = overhang(addr);
	u8 buf[sizeof(u64)] = {};
	const u8 *bytes;

	if (unlikely(thread->stop || crosses_lines(addr, size))) {
		brt_read(thread, addr, buf, size);
		return brt_get_le64(buf);
	}
	thread->stop = brt_memory_for_read(&thread->mem, addr, size, BRT_READ, &bytes);
	return thread->stop ? 0 : brt_get_le64(bytes - back) >> 8 * back & brt_size_mask(size);
}

void brt_store_slow(struct brt_thread *thread, u64 addr, unsigned int size, u64 value)
{
	u8 buf[sizeof(u64)];
	u8 *bytes;

	if (unlikely(thread->stop || crosses_lines(addr, size))) {
		brt_put_le64(buf, value);
		brt_write(thread, addr, buf, size);
		return;
	}
	thread->stop = brt_memory_for_write(&thread->mem, addr, size, &bytes);
	if (!thread->stop)
		brt_put_le(bytes, size, value);
}
