// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/base/clock.h"
#include "tools/base/message.h"
#include "tools/live/proc.h"
#include "tools/live/status.h"

/* Field numbers of proc_pid_stat(5) */
enum {
	STAT_STATE = 3,
	STAT_FLAGS = 9,
	STAT_CHILD_FAULTS = 11,
	STAT_UTIME = 14,
	STAT_STIME = 15,
	STAT_CHILD_UTIME = 16,
	STAT_CHILD_STIME = 17,
	STAT_THREADS = 20,
	STAT_SIZE = 23,
	STAT_START_CODE = 26,
	STAT_START_STACK = 28,
	STAT_EXIT_SIGNAL = 38,
	STAT_PROCESSOR = 39
};

#define PF_FORKNOEXEC 0x40

/* The kernel's own bound on kernel.pid_max */
#define PID_MAX_LIMIT (4 << 20)

/* Only a long list of groups makes a status file larger than the first. */
#define USUAL_STATUS_SIZE 4096
#define MAX_STATUS_SIZE	  (768 * 1024)

int proc__open(pid_t tid, const char *name)
{
	char path[96];
	int fd;

	/* The files directly under /proc/TID add up all threads of the process. */
	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", tid, tid, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int proc__reread(int fd, char *text, size_t size)
{
	ssize_t len = pread(fd, text, size - 1, 0);

	text[max(len, 0)] = '\0';
	return len > 0 ? 0 : -ESRCH;
}

int proc__read(pid_t tid, const char *name, char *text, size_t size)
{
	int fd = proc__open(tid, name);
	int err;

	text[0] = '\0';
	if (fd < 0)
		return fd;
	err = proc__reread(fd, text, size);
	close(fd);
	return err;
}

int proc__parse_stat(const char *text, struct proc_stat *stat)
{
	const char *comm = strchr(text, '(');
	const char *at = strrchr(text, ')');
	int field = STAT_STATE;
	u64 tick = NSEC_PER_SEC / sysconf(_SC_CLK_TCK);

	if (!comm || !at)
		return -EINVAL;
	*stat = (struct proc_stat){};
	snprintf(stat->comm, sizeof(stat->comm), "%.*s", (int)(at - comm - 1), comm + 1);
	for (; field <= STAT_PROCESSOR && (at = strchr(at, ' ')); field++) {
		at++;
		if (field == STAT_STATE)
			stat->state = *at;
		else if (field == STAT_UTIME)
			stat->user_time = strtoull(at, NULL, 10) * tick;
		else if (field == STAT_STIME)
			stat->runtime = stat->user_time + strtoull(at, NULL, 10) * tick;
		else if (field == STAT_CHILD_UTIME)
			stat->child_user_time = strtoull(at, NULL, 10) * tick;
		else if (field == STAT_CHILD_STIME)
			stat->child_runtime = stat->child_user_time + strtoull(at, NULL, 10) * tick;
		else if (field == STAT_FLAGS)
			stat->has_exec = !(strtoull(at, NULL, 10) & PF_FORKNOEXEC);
		else if (field == STAT_CHILD_FAULTS)
			stat->had_children = *at != '0';
		else if (field == STAT_SIZE)
			stat->size = strtoull(at, NULL, 10);
		else if (field == STAT_START_CODE)
			stat->start_code = strtoull(at, NULL, 10);
		else if (field == STAT_START_STACK)
			stat->start_stack = strtoull(at, NULL, 10);
		else if (field == STAT_THREADS)
			stat->nr_threads = strtol(at, NULL, 10);
		else if (field == STAT_EXIT_SIGNAL)
			stat->ends_silently = *at == '0';
		else if (field == STAT_PROCESSOR)
			stat->cpu = strtol(at, NULL, 10);
	}
	return 0;
}

int proc__stat(pid_t tid, struct proc_stat *stat)
{
	char text[1024];

	return proc__read(tid, "stat", text, sizeof(text)) ?: proc__parse_stat(text, stat);
}

int proc__process_stat(pid_t pid, struct proc_stat *stat)
{
	char path[32], text[1024];
	int fd, err;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	err = proc__reread(fd, text, sizeof(text)) ?: proc__parse_stat(text, stat);
	close(fd);
	return err;
}

bool proc__is_alive(pid_t pid)
{
	struct proc_stat stat;

	return !proc__stat(pid, &stat) && (stat.state != 'Z' || stat.nr_threads > 1);
}

/* It is in the first line, with a backslash before any other, and \n for a newline. */
static void parse_name(const char *text, char comm[PROC_COMM_SIZE])
{
	const char *at = text + strcspn(text, "\t");
	unsigned int i;

	for (i = 0; *at && *++at && *at != '\n' && i < PROC_COMM_SIZE - 1; i++)
		comm[i] = *at == '\\' && *++at == 'n' ? '\n' : *at;
}

static void parse_status(const char *text, struct proc_status *status)
{
	u64 ignored_by_default = proc__signal_bit(SIGCHLD) | proc__signal_bit(SIGCONT) |
				 proc__signal_bit(SIGURG) | proc__signal_bit(SIGWINCH);

	*status = (struct proc_status){
		.pid = status__value(text, "\nTgid:", 0, 10),
		.parent = status__value(text, "\nPPid:", 0, 10),
		.tracer = status__value(text, "\nTracerPid:", 0, 10),
		.uid = status__value(text, "\nUid:", 0, 10),
		.euid = status__value(text, "\nUid:", 1, 10),
		.egid = status__value(text, "\nGid:", 1, 10),
		.nr_threads = status__value(text, "\nThreads:", 0, 10),
		.tells_signals = status__find(text, "\nSigIgn:"),
		.no_new_privs = status__value(text, "\nNoNewPrivs:", 0, 10),
		.seccomp_filters = status__value(text, "\nSeccomp_filters:", 0, 10),
		.pid_levels = status__count(text, "\nNSpid:"),
		.capabilities = status__value(text, "\nCapPrm:", 0, 16),
		.ignored = status__value(text, "\nSigIgn:", 0, 16) |
			   (ignored_by_default & ~status__value(text, "\nSigCgt:", 0, 16)),
		.caught = status__value(text, "\nSigCgt:", 0, 16),
		.blocked = status__value(text, "\nSigBlk:", 0, 16),
		.pending = status__value(text, "\nSigPnd:", 0, 16) |
			   status__value(text, "\nShdPnd:", 0, 16),
		.drops_sigchld =
			status__value(text, "\nSigIgn:", 0, 16) & proc__signal_bit(SIGCHLD),
		.other_kb = status__value(text, "\nVmSize:", 0, 10) -
			    status__value(text, "\nVmData:", 0, 10) -
			    status__value(text, "\nVmStk:", 0, 10),
		.code_kb = status__value(text, "\nVmExe:", 0, 10) +
			   status__value(text, "\nVmLib:", 0, 10),
		.page_tables_kb = status__value(text, "\nVmPTE:", 0, 10),
	};
	parse_name(text, status->comm);
}

int proc__reread_status(int fd, struct proc_status *status)
{
	char text[USUAL_STATUS_SIZE], *whole = NULL;
	int err = proc__reread(fd, text, sizeof(text));

	if (strlen(text) == sizeof(text) - 1) {
		whole = xcalloc(1, MAX_STATUS_SIZE);
		err = proc__reread(fd, whole, MAX_STATUS_SIZE);
	}
	parse_status(whole ?: text, status);
	free(whole);
	return err;
}

int proc__status(pid_t tid, struct proc_status *status)
{
	int fd = proc__open(tid, "status"), err = proc__reread_status(fd, status);

	if (fd < 0)
		return fd;
	close(fd);
	return err;
}

static int for_each_id(const char *path, int (*visit)(pid_t id, void *arg), void *arg)
{
	DIR *dir = opendir(path);
	struct dirent *entry;
	int err = 0;

	if (!dir)
		return errno == ENOENT ? -ESRCH : -errno;
	while (!err && (entry = readdir(dir)))
		if (isdigit((unsigned char)entry->d_name[0]))
			err = visit(strtol(entry->d_name, NULL, 10), arg);
	closedir(dir);
	return err;
}

int proc__for_each_thread(pid_t pid, int (*visit)(pid_t tid, void *arg), void *arg)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return for_each_id(path, visit, arg);
}

int proc__for_each_process(int (*visit)(pid_t pid, void *arg), void *arg)
{
	return for_each_id("/proc", visit, arg);
}

int proc__for_each_child(pid_t tid, int (*visit)(pid_t pid, void *arg), void *arg)
{
	char text[4096], *at = text, *end;
	int err = 0;

	proc__read(tid, "children", text, sizeof(text));
	for (; !err && (end = strchr(at, ' ')); at = end + 1)
		err = visit(strtol(at, NULL, 10), arg);
	return err;
}

/* The last word of a small file. @fd keeps the file open. */
static int read_last_number(const char *path, int *fd)
{
	char text[128];

	if (*fd < 0)
		*fd = open(path, O_RDONLY | O_CLOEXEC);
	if (*fd < 0)
		return -errno;
	return proc__reread(*fd, text, sizeof(text)) ?:
						       strtol(strrchr(text, ' ') ?: text, NULL, 10);
}

pid_t proc__last_pid(void)
{
	static int exact = -1, load = -1;
	pid_t pid = read_last_number("/proc/sys/kernel/ns_last_pid", &exact);

	/* That file needs CONFIG_CHECKPOINT_RESTORE, and some containers fake this one. */
	return pid > 0 ? pid : read_last_number("/proc/loadavg", &load);
}

pid_t proc__pid_limit(void)
{
	static int fd = -1;
	pid_t limit = read_last_number("/proc/sys/kernel/pid_max", &fd);

	return limit > 0 ? limit : PID_MAX_LIMIT;
}

/*
 * The system calls respect protections and refuse device memory, and the file does neither. But
 * Docker 20.10's filter refuses them, although it allows ptrace.
 */
int proc__access_memory(pid_t tid, int *fd, u64 addr, void *buf, size_t size, bool write)
{
	struct iovec local = { buf, size };
	struct iovec remote = { (void *)(unsigned long)addr, size };
	char path[32];
	ssize_t len;

	if (*fd < 0) {
		len = (write ? process_vm_writev : process_vm_readv)(tid, &local, 1, &remote, 1, 0);
		if (len >= 0)
			return (size_t)len == size ? 0 : -EFAULT;
		if (errno != EPERM && errno != ENOSYS)
			return -errno;
		snprintf(path, sizeof(path), "/proc/%d/mem", tid);
		*fd = open(path, (write ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
		if (*fd < 0)
			return errno == EACCES ? -EPERM : -ESRCH;
	}
	len = write ? pwrite(*fd, buf, size, (off_t)addr) : pread(*fd, buf, size, (off_t)addr);
	return (size_t)len == size ? 0 : -EFAULT;
}

static int access_memory_once(pid_t tid, u64 addr, void *buf, size_t size, bool write)
{
	int fd = -1, err = proc__access_memory(tid, &fd, addr, buf, size, write);

	if (fd >= 0)
		close(fd);
	return err;
}

int proc__read_memory(pid_t tid, u64 addr, void *buf, size_t size)
{
	return access_memory_once(tid, addr, buf, size, false);
}

int proc__write_memory(pid_t tid, u64 addr, const void *buf, size_t size)
{
	return access_memory_once(tid, addr, (void *)buf, size, true);
}

void proc__raise_file_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

/* NSpid has a number for each PID namespace, from that of /proc down to ours. */
bool proc__check_is_ours(void)
{
	char self[16] = {};
	struct proc_status status;
	bool ours = readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
		    strtol(self, NULL, 10) == getpid() && !proc__status(getpid(), &status) &&
		    status.pid_levels <= 1;

	if (!ours)
		pr_err("/proc is missing, or is that of another PID namespace; mount one for this namespace, as 'unshare --mount-proc' does");
	else if (!status.tells_signals)
		pr_err("this is not Linux but a sandbox such as gVisor, in which no thread can be sampled without harm; use a plain container (docker run --runtime=runc) or a virtual machine");
	return ours && status.tells_signals;
}
