// SPDX-License-Identifier: GPL-2.0
#include <linux/device.h>
#include <linux/percpu.h>

#include "kernel/stops.h"

static DEFINE_PER_CPU(unsigned long, counts[BRT_STOP_NR]);

static struct device_attribute files[BRT_STOP_NR];
/* BRT_GO has no file, which leaves a place for the final NULL. */
static struct attribute *attrs[BRT_STOP_NR];

const struct attribute_group brt_stops_group = {
	.name = "stops",
	.attrs = attrs,
};

void brt_stops_count(enum brt_stop stop)
{
	this_cpu_inc(counts[stop]);
}

static ssize_t count_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	unsigned long sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(counts[attr - files], cpu));
	return sysfs_emit(buf, "%lu\n", sum);
}

void brt_stops_init(void)
{
	unsigned int stop;

	for (stop = BRT_GO + 1; stop < BRT_STOP_NR; stop++) {
		struct attribute *attr = &files[stop].attr;

		sysfs_attr_init(attr);
		attr->name = brt_stop_name(stop);
		attr->mode = 0400;
		files[stop].show = count_show;
		attrs[stop - 1] = attr;
	}
}
