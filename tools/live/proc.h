/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says of a thread. Everything here takes constant time, except the listing. */
#ifndef BRTYPE_TOOLS_LIVE_PROC_H
#define BRTYPE_TOOLS_LIVE_PROC_H

#include <sys/types.h>

#include "lib/base.h"

#define PROC_COMM_SIZE 16

struct cpu_times {
	u64 all;
	u64 user;
};

struct proc_stat {
	char comm[PROC_COMM_SIZE];
	char state; /* as in ps(1) */
	int nr_threads; /* in its process */
	int cpu; /* where it last ran */
	u64 runtime; /* in nanoseconds, but only as exact as clock ticks */
	u64 user_time; /* the part of that */
	u64 child_runtime; /* of the children that its process has waited for */
	u64 child_user_time;
	bool has_exec; /* since it was created, which is never so for a second thread */
	bool had_children; /* its process has waited for one */
	bool ends_silently; /* it is a process, and its parent gets no signal at its end */
	u64 size; /* of its address space */
	u64 start_code; /* this and the next are set by an exec */
	u64 start_stack;
};

struct proc_status {
	char comm[PROC_COMM_SIZE];
	pid_t pid;
	pid_t parent;
	pid_t tracer;
	uid_t uid;
	uid_t euid;
	gid_t egid;
	unsigned int nr_threads;
	bool tells_signals; /* gVisor does not */
	bool no_new_privs;
	unsigned int seccomp_filters;
	unsigned int pid_levels; /* the PID namespaces that it is in */
	u64 capabilities; /* the permitted set */
	u64 ignored; /* signals that are, by choice or by default; see proc__signal_bit() */
	u64 caught;
	u64 blocked;
	u64 pending; /* for the thread or for its process */
	bool drops_sigchld; /* the kernel does not even send it */
	u64 other_kb; /* mapped memory that is not both private and writable */
	u64 code_kb;
	u64 page_tables_kb;
};

static inline u64 proc__signal_bit(int signal)
{
	return BIT_ULL(signal - 1);
}

/* Open one of the thread's own files for reading. Return the descriptor or a negative errno. */
int proc__open(pid_t tid, const char *name);

/* Read an open file from its start, as a string. */
int proc__reread(int fd, char *text, size_t size);
int proc__read(pid_t tid, const char *name, char *text, size_t size);

int proc__parse_stat(const char *text, struct proc_stat *stat);
int proc__stat(pid_t tid, struct proc_stat *stat);
int proc__status(pid_t tid, struct proc_status *status);

/* The same from the thread's open file */
int proc__reread_status(int fd, struct proc_status *status);

/* Its times are those of all threads together, for which it takes time. */
int proc__process_stat(pid_t pid, struct proc_stat *stat);

/* Whether any thread of the process has not ended. */
bool proc__is_alive(pid_t pid);

/* Call @visit for each thread, until it returns an error. */
int proc__for_each_thread(pid_t pid, int (*visit)(pid_t tid, void *arg), void *arg);

/* The same for each process of the machine. */
int proc__for_each_process(int (*visit)(pid_t pid, void *arg), void *arg);

/* The same for the first few hundred processes that the thread has created and not waited for. */
int proc__for_each_child(pid_t tid, int (*visit)(pid_t pid, void *arg), void *arg);

/* The id that was last given to a process or a thread, or a negative errno. */
pid_t proc__last_pid(void);

/* All ids are below this. */
pid_t proc__pid_limit(void);

/* Read memory that the thread may read itself: all of @size bytes, or nothing. */
int proc__read_memory(pid_t tid, u64 addr, void *buf, size_t size);
int proc__write_memory(pid_t tid, u64 addr, const void *buf, size_t size);

/* Either of the two. @fd is -1 at first, and may get a file for the caller to keep or close. */
int proc__access_memory(pid_t tid, int *fd, u64 addr, void *buf, size_t size, bool write);

/* Allow this process as many open files as it may have, since threads need some each. */
void proc__raise_file_limit(void);

/* Unless /proc is Linux's own and gives processes the ids that we know them by, say so and fail. */
bool proc__check_is_ours(void);

#endif /* BRTYPE_TOOLS_LIVE_PROC_H */
