// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/live/proc.h"
#include "tools/record/clocks.h"

#define CPU_MASK (BIT(BRT_NODE_SHIFT) - 1)

/* [vvar] and [vvar_vclock], as we have them */
static struct own_data {
	char *name;
	struct vma vma;
} own_data[2];
static unsigned int nr_own_data;
static ino_t own_namespace;

static u16 nodes[CPU_MASK + 1];
static pthread_once_t is_known = PTHREAD_ONCE_INIT;

/* It is 0 in a kernel that has no time namespaces. */
static ino_t time_namespace(pid_t tid)
{
	char path[32];
	struct stat st;

	snprintf(path, sizeof(path), "/proc/%d/ns/time", tid);
	return stat(path, &st) ? 0 : st.st_ino;
}

static void note_own_data(const struct vma *vma, const char *name, void *arg)
{
	if (vma__is_clock_data(name) && nr_own_data < ARRAY_SIZE(own_data))
		own_data[nr_own_data++] = (struct own_data){ xstrdup(name), *vma };
}

static void learn_machine(void)
{
	static const char folder[] = "/sys/devices/system/node/";
	glob_t found;
	size_t i;

	own_namespace = time_namespace(getpid());
	maps__for_each(getpid(), note_own_data, NULL);
	if (glob("/sys/devices/system/node/node[1-9]*/cpu[0-9]*", GLOB_NOSORT, NULL, &found))
		return;
	for (i = 0; i < found.gl_pathc; i++) {
		char *rest = found.gl_pathv[i] + strlen(folder) + strlen("node");
		unsigned long node = strtoul(rest, &rest, 10);

		nodes[strtoul(rest + strlen("/cpu"), NULL, 10) & CPU_MASK] = node;
	}
	globfree(&found);
}

/* A block that this kernel does not use raises SIGBUS, unless the kernel itself reads it. */
static bool copy_own_block(u64 addr, u8 copy[BRT_BLOCK_SIZE])
{
	const struct iovec from = { (void *)(unsigned long)addr, BRT_BLOCK_SIZE };
	const struct iovec to = { copy, BRT_BLOCK_SIZE };

	return process_vm_writev(gettid(), &from, 1, &to, 1, 0) == BRT_BLOCK_SIZE;
}

/* Only recent kernels copy these pages out of a process, but a time namespace shares them. */
bool clocks__copy_data(struct maps *maps, pid_t tid, u64 addr, u8 copy[BRT_BLOCK_SIZE])
{
	const struct own_data *own;
	const char *name;
	struct vma vma;

	if (maps__find(maps, addr, BRT_READ, &vma) || vma.access != BRT_READ || vma.inode)
		return false;
	name = maps__name(maps, &vma);
	pthread_once(&is_known, learn_machine);
	for (own = own_data; own < own_data + nr_own_data; own++) {
		if (strcmp(own->name, name) != 0)
			continue;
		if (vma.end - vma.start == own->vma.end - own->vma.start &&
		    time_namespace(tid) == own_namespace)
			return copy_own_block(own->vma.start + addr - vma.start, copy);
		return maps__are_present(maps, addr, BRT_BLOCK_SIZE) &&
		       !maps__read(maps, addr, copy, BRT_BLOCK_SIZE);
	}
	return false;
}

/*
 * Nothing tells another process of PR_SET_TSC. A thread that has used it dies at its next reading,
 * unless it catches SIGSEGV. Many servers do that, and go on to ask the vDSO for the time.
 */
static bool may_be_trapped(struct maps *maps, pid_t tid, u64 ip)
{
	struct proc_status status;
	struct vma vma;

	if (!maps__find(maps, ip, BRT_EXEC, &vma) && !strcmp(maps__name(maps, &vma), "[vdso]"))
		return false;
	return proc__status(tid, &status) || (status.caught & proc__signal_bit(SIGSEGV));
}

bool clocks__read(struct maps *maps, pid_t tid, u64 ip, struct brt_clock *clock)
{
	struct proc_stat stat;

	if (may_be_trapped(maps, tid, ip) || proc__stat(tid, &stat) || !brt_clock_read(clock))
		return false;
	pthread_once(&is_known, learn_machine);
	clock->cpu = (stat.cpu & CPU_MASK) | nodes[stat.cpu & CPU_MASK] << BRT_NODE_SHIFT;
	return true;
}
