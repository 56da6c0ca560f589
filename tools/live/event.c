// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/capability.h>

#include "tools/base/alloc.h"
#include "tools/live/event.h"

int event__open(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	int fd = syscall(SYS_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int event__open_cgroup(struct perf_event_attr *attr, int cgroup, int cpu)
{
	int fd = syscall(SYS_perf_event_open, attr, cgroup, cpu, -1,
			 PERF_FLAG_FD_CLOEXEC | PERF_FLAG_PID_CGROUP);

	return fd < 0 ? -errno : fd;
}

static int read_number(const char *path, int *value)
{
	FILE *file = fopen(path, "re");
	int err;

	if (!file)
		return -errno;
	err = fscanf(file, "%d", value) == 1 ? 0 : -EINVAL;
	fclose(file);
	return err;
}

int event__pmu_value(const char *file)
{
	char *path = xasprintf("/sys/bus/event_source/devices/" BRTYPE_PMU_NAME "/%s", file);
	int value = 0;
	int err = read_number(path, &value);

	free(path);
	return err ? err : value;
}

u64 event__max_frequency(void)
{
	int value = 0;

	return read_number("/proc/sys/kernel/perf_event_max_sample_rate", &value) ? INT_MAX : value;
}

/* A container's filter is made from its capabilities, and older ones know nothing of CAP_PERFMON. */
static const char *container_remedy(void)
{
	if (prctl(PR_CAPBSET_READ, (long)CAP_SYS_ADMIN) > 0)
		return "allow the call in its profile";
	if (prctl(PR_CAPBSET_READ, (long)CAP_PERFMON) > 0)
		return "CAP_PERFMON is not enough for it, so start the container with --cap-add SYS_ADMIN";
	return "start the container with --cap-add PERFMON, or on Docker 20.10 and older Podman with --cap-add SYS_ADMIN";
}

char *event__why_forbidden(enum event_scope scope)
{
	struct perf_event_attr attr = event__user_clock(0);
	int fd, paranoid = 0;

	attr.exclude_kernel = scope != EVENT_OWN_KERNEL_CODE;
	fd = scope == EVENT_ALL_TASKS ? event__open(&attr, -1, sched_getcpu()) :
					event__open(&attr, 0, -1);
	if (fd >= 0) {
		close(fd);
		return NULL;
	}
	if (read_number("/proc/sys/kernel/perf_event_paranoid", &paranoid) && fd == -ENOSYS)
		return xstrdup("this kernel has no perf events; boot one with CONFIG_PERF_EVENTS");
	if (fd == -EACCES && paranoid > (int)scope)
		return xasprintf(
			"permission is missing: kernel.perf_event_paranoid is %d; run: sudo sysctl kernel.perf_event_paranoid=%d",
			paranoid, scope);
	if (fd == -EACCES || fd == -EPERM || fd == -ENOSYS)
		return xasprintf(
			"permission is missing: a seccomp filter or security module forbids perf_event_open; %s",
			container_remedy());
	return xasprintf("cannot open a perf event: %s", strerror(-fd));
}
