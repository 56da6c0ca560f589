/* SPDX-License-Identifier: GPL-2.0 */
/* The sources of branch stacks. */
#ifndef BRTYPE_KERNEL_SOURCE_H
#define BRTYPE_KERNEL_SOURCE_H

#include "kernel/config.h"

/**
 * struct brt_source - one way to get branch stacks
 * @init: called at load; -ENODEV if this machine lacks the source
 * @exit: undoes a successful @init, if there is anything to undo
 * @event_init: takes an event whose request has been checked
 */
struct brt_source {
	int (*init)(void);
	void (*exit)(void);
	int (*event_init)(struct perf_event *event, const struct brt_config *config);
};

extern const struct brt_source brt_lookahead_source;
extern const struct brt_source brt_hardware_source;

/* A bit for each BRTYPE_SOURCE_* that this machine has. */
extern unsigned int brt_sources;

#endif /* BRTYPE_KERNEL_SOURCE_H */
