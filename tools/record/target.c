// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <limits.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/base/message.h"
#include "tools/base/number.h"
#include "tools/live/proc.h"
#include "tools/record/target.h"

int target__add_ids(struct target *target, const char *list, bool are_threads)
{
	char *copy, *rest, *word;
	int err = 0;
	u64 id;

	if (target->ids.nr && target->are_threads != are_threads) {
		pr_err("give only one of -p and -t");
		return -EINVAL;
	}
	target->are_threads = are_threads;
	rest = copy = xstrdup(list);
	while (!err && (word = strsep(&rest, ","))) {
		err = parse_number(are_threads ? "-t" : "-p", word, 1, INT_MAX, &id);
		array__push(&target->ids, (pid_t)id);
	}
	free(copy);
	return err;
}

static bool is_alive(const struct target *target, pid_t id)
{
	struct proc_stat stat;

	return target->are_threads ? !proc__stat(id, &stat) && stat.state != 'Z' :
				     proc__is_alive(id);
}

/* As in perf, the id of any thread names its process, and one that is named twice counts once. */
int target__find(struct target *target)
{
	size_t i, nr = 0;

	array__for_each(given, &target->ids) {
		struct proc_status status = {};
		int err = proc__status(*given, &status);
		pid_t id = target->are_threads ? *given : status.pid;

		if (err || !is_alive(target, id)) {
			pr_err("%s %d does not exist, or has ended",
			       target->are_threads ? "thread" : "process", *given);
			return -ESRCH;
		}
		for (i = 0; i < nr && target->ids.at[i] != id; i++)
			;
		if (i == nr)
			target->ids.at[nr++] = id;
	}
	target->ids.nr = nr;
	return 0;
}

bool target__is_alive(const struct target *target)
{
	array__for_each(id, &target->ids)
		if (is_alive(target, *id))
			return true;
	return false;
}

int target__times(const struct target *target, struct cpu_times *times)
{
	struct proc_stat stat;

	*times = (struct cpu_times){};
	array__for_each(id, &target->ids) {
		int err = (target->are_threads ? proc__stat : proc__process_stat)(*id, &stat);

		if (err)
			return err;
		times->all += stat.runtime;
		times->user += stat.user_time;
	}
	return 0;
}

static unsigned long take_number(const char **text)
{
	return isdigit((unsigned char)**text) ? strtoul(*text, (char **)text, 10) : ~0UL;
}

int target__set_cpus(struct target *target, const char *list)
{
	unsigned long nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	const char *at = list;

	target->system_wide = true;
	target->cpus = target->cpus ?: xcalloc(nr_cpus, sizeof(*target->cpus));
	do {
		unsigned long first = take_number(&at), last = first;

		if (*at == '-') {
			at++;
			last = take_number(&at);
		}
		if (first > last || last >= nr_cpus || (*at && *at != ',')) {
			pr_err("-C takes a list such as 0,2-3, of CPUs up to %lu, and not '%s'",
			       nr_cpus - 1, list);
			return -EINVAL;
		}
		memset(target->cpus + first, true, last - first + 1);
	} while (*at++);
	return 0;
}

/* The perf_event controller is in version 2's hierarchy, unless one of version 1 has it. */
static char *find_cgroup_root(void)
{
	FILE *mounts = setmntent("/proc/mounts", "re");
	const struct mntent *mount;
	char *root = NULL;

	while (mounts && (mount = getmntent(mounts))) {
		if (strcmp(mount->mnt_type, "cgroup") ?
			    !root && !strcmp(mount->mnt_type, "cgroup2") :
			    !!hasmntopt(mount, "perf_event")) {
			free(root);
			root = xstrdup(mount->mnt_dir);
		}
	}
	if (mounts)
		endmntent(mounts);
	return root;
}

int target__set_cgroup(struct target *target, const char *name)
{
	char *root;

	if (target->cgroup) {
		pr_err("give -G once; to record several cgroups, name their parent");
		return -EINVAL;
	}
	root = find_cgroup_root();
	if (!root) {
		pr_err("-G needs a cgroup file system; run: mount -t cgroup2 none /sys/fs/cgroup");
		return -EINVAL;
	}
	target->system_wide = true;
	target->cgroup = xasprintf("%s/%s", root, name);
	free(root);
	if (!access(target->cgroup, R_OK))
		return 0;
	pr_err("cannot open %s: %m; -G takes a name as /proc/PID/cgroup shows it", target->cgroup);
	return -EINVAL;
}
