/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU's folder under /sys/bus/event_source/devices. */
#ifndef BRTYPE_KERNEL_SYSFS_H
#define BRTYPE_KERNEL_SYSFS_H

#include <linux/sysfs.h>

extern const struct attribute_group *brt_attr_groups[];

#endif /* BRTYPE_KERNEL_SYSFS_H */
