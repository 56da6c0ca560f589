/* SPDX-License-Identifier: GPL-2.0 */
/* Opening perf events, and what this machine offers and allows. */
#ifndef BRTYPE_TOOLS_LIVE_EVENT_H
#define BRTYPE_TOOLS_LIVE_EVENT_H

#include <sys/types.h>

#include "lib/base.h"
#include "uapi/brtype.h"

/* Each is the highest kernel.perf_event_paranoid at which ordinary users may sample it. */
enum event_scope {
	EVENT_ALL_TASKS = 0,
	EVENT_OWN_KERNEL_CODE = 1,
	EVENT_OWN_USER_CODE = 2,
};

/* A disabled event that overflows in user space only */
static inline struct perf_event_attr event__user_clock(u64 period)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = period,
		.disabled = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
}

/* Return a close-on-exec descriptor or a negative errno. */
int event__open(struct perf_event_attr *attr, pid_t pid, int cpu);

/* The same for the tasks of the cgroup whose folder is open as @cgroup */
int event__open_cgroup(struct perf_event_attr *attr, int cgroup, int cpu);

/* The places of the flags after read_format for which the headers of Linux 5.10 have no name */
#define ATTR_BUILD_ID	    34
#define ATTR_REMOVE_ON_EXEC 36

static inline void event__set_flag(struct perf_event_attr *attr, unsigned int place)
{
	u64 *flags = &attr->read_format + 1;

	*flags |= BIT_ULL(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 63 - place : place);
}

/*
 * The number in one of the module's sysfs files, such as "type" or
 * "caps/hardware", or a negative errno: -ENOENT if the module is not loaded.
 */
int event__pmu_value(const char *file);

/* The highest sample_freq that the kernel accepts at present. */
u64 event__max_frequency(void);

/*
 * Return NULL if this process may sample as much as @scope. Otherwise return
 * the cause and the remedy as one line, which the caller frees.
 */
char *event__why_forbidden(enum event_scope scope);

#endif /* BRTYPE_TOOLS_LIVE_EVENT_H */
