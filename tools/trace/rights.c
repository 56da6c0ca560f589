// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "tools/diag/message.h"
#include "tools/trace/proc.h"
#include "tools/trace/rights.h"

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

void rights__explain_refusal(pid_t pid, int err)
{
	struct proc_status status;
	struct proc_stat stat;
	int scope = yama_scope();

	if (proc__status(getpid(), &status))
		pr_err("tracing needs /proc: mount it with 'mount -t proc proc /proc'");
	else if (err == -ESRCH || proc__status(pid, &status) || proc__stat(pid, &stat) ||
		 stat.state == 'Z')
		pr_err("process %d does not exist, or has ended", pid);
	else if (status.tracer)
		pr_err("ptrace is refused: process %d is already traced by process %d; end that debugger or tracer, or load the brtype module",
		       pid, status.tracer);
	else if (geteuid() && status.euid != geteuid())
		pr_err("ptrace is refused: process %d belongs to another user; run this as that user or as root",
		       pid);
	else if (scope == 3)
		pr_err("ptrace is forbidden until the next boot (kernel.yama.ptrace_scope is 3); load the brtype module instead");
	else if (scope && geteuid() && (scope > 1 || status.parent != getppid()))
		pr_err("ptrace is forbidden (kernel.yama.ptrace_scope is %d); run this as root, or run 'sysctl kernel.yama.ptrace_scope=0'",
		       scope);
	else
		pr_err("ptrace is forbidden for process %d (%s); allow it in the seccomp or security profile (for a container, --cap-add=SYS_PTRACE), or load the brtype module",
		       pid, strerror(-err));
}

bool rights__were_stripped(pid_t pid)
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
