/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a perf event's ring buffer. */
#ifndef BRTYPE_TOOLS_LIVE_RING_H
#define BRTYPE_TOOLS_LIVE_RING_H

#include "tools/perfdata/record.h"

struct ring {
	struct perf_event_mmap_page *control;
	u8 *record;
};

/* @size is a power of two, and is raised to one page. Return 0 or a negative errno. */
int ring__map(struct ring *ring, int fd, size_t size);
void ring__unmap(struct ring *ring);

/* Take the oldest record out, or return false if there is none. It lasts until the next call. */
bool ring__next(struct ring *ring, struct perfdata_record *record);

#endif /* BRTYPE_TOOLS_LIVE_RING_H */
