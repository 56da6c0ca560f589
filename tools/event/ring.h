/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a perf event's ring buffer. */
#ifndef BRTYPE_TOOLS_EVENT_RING_H
#define BRTYPE_TOOLS_EVENT_RING_H

#include "lib/base.h"
#include "uapi/brtype.h"

struct ring {
	struct perf_event_mmap_page *control;
	void *record;
};

/* @size is a power of two, and is raised to one page. Return 0 or a negative errno. */
int ring__map(struct ring *ring, int fd, size_t size);
void ring__unmap(struct ring *ring);

/* Take the oldest record out, or return NULL if there is none. It lasts until the next call. */
const struct perf_event_header *ring__next(struct ring *ring);

#endif /* BRTYPE_TOOLS_EVENT_RING_H */
