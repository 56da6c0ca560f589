/* SPDX-License-Identifier: GPL-2.0 */
/* What is recorded, if that is not the command alone. */
#ifndef BRTYPE_TOOLS_RECORD_TARGET_H
#define BRTYPE_TOOLS_RECORD_TARGET_H

#include <sys/types.h>

#include "tools/base/array.h"
#include "tools/live/proc.h"

/**
 * struct target - a zeroed one stands for the workload
 * @ids: the running processes or threads to attach to
 * @are_threads: the @ids stand for themselves, and not for their processes and all that those start
 * @system_wide: every task on the CPUs is recorded
 * @cpus: a flag for each CPU of the machine, or NULL for all
 * @cgroup: the folder of the only cgroup that is recorded, or NULL
 */
struct target {
	ARRAY_OF(pid_t) ids;
	bool are_threads;
	bool system_wide;
	bool *cpus;
	char *cgroup;
};

/* These take perf's syntax. They return 0, or -EINVAL after telling the user. */
int target__add_ids(struct target *target, const char *list, bool are_threads);
int target__set_cpus(struct target *target, const char *list);
int target__set_cgroup(struct target *target, const char *name);

/* Check that the ids exist. Return 0, or -ESRCH after telling the user. */
int target__find(struct target *target);

/* Whether any of the ids has not ended */
bool target__is_alive(const struct target *target);

/* The CPU time of the ids. It fails if one has ended. */
int target__times(const struct target *target, struct cpu_times *times);

static inline bool target__is_command(const struct target *target)
{
	return !target->ids.nr && !target->system_wide;
}

static inline bool target__has_cpu(const struct target *target, int cpu)
{
	return !target->cpus || target->cpus[cpu];
}

#endif /* BRTYPE_TOOLS_RECORD_TARGET_H */
