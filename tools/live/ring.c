// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/live/ring.h"

int ring__map(struct ring *ring, int fd, size_t size)
{
	size_t page = sysconf(_SC_PAGESIZE);
	void *map = mmap(NULL, page + max(size, page), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (map == MAP_FAILED)
		return -errno;
	ring->control = map;
	ring->record = xcalloc(1, UINT16_MAX);
	return 0;
}

void ring__unmap(struct ring *ring)
{
	munmap(ring->control, ring->control->data_offset + ring->control->data_size);
	free(ring->record);
}

bool ring__next(struct ring *ring, struct perfdata_record *record)
{
	struct perf_event_mmap_page *control = ring->control;
	const u8 *data = (const u8 *)control + control->data_offset;
	u64 tail = control->data_tail;
	size_t start = tail & (control->data_size - 1);
	size_t size, before_wrap;

	if (__atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE) == tail)
		return false;

	/* Records are aligned to 8 bytes, so a header never wraps. */
	perfdata_record__init(record, data + start, HOST_BIG_ENDIAN);
	size = record->size;
	before_wrap = min(size, (size_t)control->data_size - start);
	memcpy(ring->record, data + start, before_wrap);
	memcpy(ring->record + before_wrap, data, size - before_wrap);
	__atomic_store_n(&control->data_tail, tail + size, __ATOMIC_RELEASE);
	record->bytes = ring->record;
	return true;
}
