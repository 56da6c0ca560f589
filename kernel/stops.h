/* SPDX-License-Identifier: GPL-2.0 */
/* Counts of why computed stacks ended. They tell of other users' programs, so only root reads them. */
#ifndef BRTYPE_KERNEL_STOPS_H
#define BRTYPE_KERNEL_STOPS_H

#include <linux/sysfs.h>

#include "lib/stop.h"

/* It is empty until brt_stops_init(). */
extern const struct attribute_group brt_stops_group;

void brt_stops_init(void);
void brt_stops_count(enum brt_stop stop);

#endif /* BRTYPE_KERNEL_STOPS_H */
