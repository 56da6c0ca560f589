/* SPDX-License-Identifier: GPL-2.0 */
/* The threads of a process and of all that it starts, as /proc shows them. */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_TASKS_H
#define BRTYPE_TOOLS_RECORD_PTRACE_TASKS_H

#include "tools/base/hash.h"
#include "tools/live/maps.h"
#include "tools/live/new_tasks.h"
#include "tools/record/ptrace/keys.h"
#include "tools/record/ptrace/scheduler.h"

/* The user of the tasks owns @data, and frees it in forget(). */
struct traced_process {
	pid_t pid;
	pid_t parent;
	void *data;
	struct maps *maps;
	struct keys keys;
	u64 nr_anonymous; /* the mappings of anonymous code that have been described */
	u64 own_program; /* as the preload library last reported it */

	unsigned int nr_threads;
	struct proc_stat program; /* the fields that an exec changes */
	UT_hash_handle hh;
};

struct traced_thread {
	pid_t tid;
	struct traced_process *process;
	char comm[PROC_COMM_SIZE];
	struct scheduler_thread scheduler;
	bool is_silent; /* it has not sampled itself since it had this user time: */
	u64 silent_since;
	bool gets_ignored_signals;
	struct hold *hold; /* while there is one, the thread is not removed */
	UT_hash_handle hh;
};

enum task_event {
	TASK_FOUND, /* it was there when we began */
	TASK_BORN,
	TASK_EXEC, /* of the thread's process */
	TASK_RENAMED,
	TASK_EXIT,
};

/**
 * struct tasks - the user sets the first group of members
 * @event: Optional. A task that lives between two looks is never seen.
 * @forget: Optional. The process has ended, or has replaced its address space.
 * @reaper: the process that inherits the orphans, or 0
 * @are_fixed: no new task is followed
 */
struct tasks {
	void (*event)(struct traced_thread *thread, enum task_event event);
	void (*forget)(struct traced_process *process);
	pid_t reaper;
	bool are_fixed;

	struct scheduler scheduler;
	struct new_tasks new_tasks;
	pid_t last_grown; /* the process of the newest thread */
	struct traced_thread *threads;
	struct traced_process *processes;
};

/* The arguments are for scheduler__init(). */
int tasks__init(struct tasks *tasks, u64 period, bool can_wait);

/* Add the threads of a process, or with @are_fixed the one thread. */
int tasks__add(struct tasks *tasks, pid_t id);

/* Add the threads and the children that were created since the last call. */
void tasks__find_new(struct tasks *tasks);

/* Note any exec or new name that @stat shows. The thread cannot exec at present. */
void tasks__update(struct tasks *tasks, struct traced_thread *thread, const struct proc_stat *stat);

struct traced_thread *tasks__find_thread(const struct tasks *tasks, pid_t tid);
struct traced_process *tasks__find_process(const struct tasks *tasks, pid_t pid);
void tasks__remove(struct tasks *tasks, struct traced_thread *thread);

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_TASKS_H */
