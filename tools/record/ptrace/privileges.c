// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/base/message.h"
#include "tools/live/proc.h"
#include "tools/record/ptrace/privileges.h"

static int yama_scope(void)
{
	int fd = open("/proc/sys/kernel/yama/ptrace_scope", O_RDONLY | O_CLOEXEC);
	char text[8];
	int err;

	if (fd < 0)
		return 0;
	err = proc__reread(fd, text, sizeof(text));
	close(fd);
	return err ? 0 : text[0] - '0';
}

/* This takes the same credentials as ptrace, but neither Yama nor seccomp forbids it. */
static bool may_inspect(pid_t pid)
{
	int fd = proc__open(pid, "maps");

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

char *privileges__explain_refusal(pid_t pid, int err, bool is_descendant)
{
	struct proc_status status;
	int scope = yama_scope();

	if (err == -EAGAIN)
		return xstrdup("the recorder cannot make a timer; raise 'ulimit -i'");
	if (err == -ESRCH || proc__status(pid, &status))
		return xasprintf("process %d does not exist, or has ended", pid);
	if (status.tracer)
		return xasprintf(
			"ptrace is refused: process %d is already traced by process %d; end that debugger or tracer, or load the brtype module",
			pid, status.tracer);
	if (geteuid() && (status.euid != geteuid() || !may_inspect(pid)))
		return xasprintf(
			"ptrace is refused: process %d belongs to another user, has gained rights or is not dumpable; run this as root",
			pid);
	if (scope == 3)
		return xstrdup(
			"ptrace is forbidden until the next boot (kernel.yama.ptrace_scope is 3); load the brtype module instead");
	if (scope && geteuid() && (scope > 1 || !is_descendant))
		return xasprintf(
			"ptrace is forbidden (kernel.yama.ptrace_scope is %d); run this as root, or run 'sysctl kernel.yama.ptrace_scope=0'",
			scope);
	return xasprintf(
		"ptrace is forbidden for process %d (%s); allow it in the seccomp or security profile (for a container, --cap-add=SYS_PTRACE), or load the brtype module",
		pid, strerror(-err));
}

static bool were_stripped(pid_t pid)
{
	struct proc_status status;
	struct statvfs mount;
	struct stat file;
	bool setgid, caps;
	char exe[32];

	snprintf(exe, sizeof(exe), "/proc/%d/exe", pid);
	if (stat(exe, &file))
		return false;
	setgid = (file.st_mode & (S_ISGID | S_IXGRP)) == (S_ISGID | S_IXGRP);
	caps = getxattr(exe, "security.capability", NULL, 0) > 0;
	if (!(file.st_mode & S_ISUID) && !setgid && !caps)
		return false;
	if (proc__status(pid, &status) || status.no_new_privs || statvfs(exe, &mount) ||
	    (mount.f_flag & ST_NOSUID))
		return false;
	return ((file.st_mode & S_ISUID) && status.euid != file.st_uid) ||
	       (setgid && status.egid != file.st_gid) || (caps && !status.capabilities);
}

void privileges__warn_if_stripped(pid_t pid)
{
	struct proc_stat stat;

	if (were_stripped(pid) && !proc__stat(pid, &stat))
		pr_warn("%s (process %d) runs unprivileged: it started during a sample, and ptrace strips a set-uid, set-gid or file-capability program of its rights; run this as root, or record with the brtype module",
			stat.comm, pid);
}
