/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What one sampler knows of the mappings of the processes that it has lately sampled.
 *
 * A worker that drops its privileges is closed to a recorder without CAP_SYS_PTRACE, as in a
 * container. Its files are opened beforehand, and all caches share those.
 */
#ifndef BRTYPE_TOOLS_RECORD_MAPS_CACHE_H
#define BRTYPE_TOOLS_RECORD_MAPS_CACHE_H

#include "tools/live/maps.h"

/* @program is any number that changes with each exec. */
struct known_process {
	pid_t pid;
	u64 program;
	struct maps *maps;
};

/* A zeroed one is empty. */
struct maps_cache {
	struct known_process known[8];
	struct known_process current;
	struct held_process *held;
	struct maps *last_begun;
};

/* The maps are the caller's until it puts them. */
struct maps *maps_cache__get(struct maps_cache *cache, pid_t pid, u64 program);
void maps_cache__put(struct maps_cache *cache);

/* Between those two: keep the files of the process open for as long as it lives. */
void maps_cache__hold(struct maps_cache *cache, pid_t tid);

#endif /* BRTYPE_TOOLS_RECORD_MAPS_CACHE_H */
