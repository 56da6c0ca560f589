// SPDX-License-Identifier: GPL-2.0
#include "lib/access.h"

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

u64 brt_load_slow(struct brt_thread *thread, u64 addr, unsigned int size)
{
	u8 bytes[sizeof(u64)] = {};

	brt_read(thread, addr, bytes, size);
	return brt_get_le64(bytes);
}

void brt_store_slow(struct brt_thread *thread, u64 addr, unsigned int size, u64 value)
{
	u8 bytes[sizeof(u64)];

	brt_put_le64(bytes, value);
	brt_write(thread, addr, bytes, size);
}
