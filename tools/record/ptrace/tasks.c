// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <string.h>

#include "tools/record/ptrace/tasks.h"

static void report(const struct tasks *tasks, struct traced_thread *thread, enum task_event event)
{
	if (tasks->event)
		tasks->event(thread, event);
}

struct traced_thread *tasks__find_thread(const struct tasks *tasks, pid_t tid)
{
	struct traced_thread *thread;

	HASH_FIND_INT(tasks->threads, &tid, thread);
	return thread;
}

struct traced_process *tasks__find_process(const struct tasks *tasks, pid_t pid)
{
	struct traced_process *process;

	HASH_FIND_INT(tasks->processes, &pid, process);
	return process;
}

static void forget_memory(const struct tasks *tasks, struct traced_process *process)
{
	if (tasks->forget)
		tasks->forget(process);
	process->data = NULL;
	maps__delete(process->maps);
	keys__exit(&process->keys);
}

static void add_thread(struct tasks *tasks, pid_t tid, const struct proc_status *status,
		       enum task_event event)
{
	struct traced_process *process = tasks__find_process(tasks, status->pid);
	struct traced_thread *thread;
	struct proc_stat stat;

	if (proc__stat(tid, &stat))
		return;
	if (!process) {
		process = xcalloc(1, sizeof(*process));
		process->pid = status->pid;
		process->parent = status->parent;
		process->maps = maps__new();
		HASH_ADD_INT(tasks->processes, pid, process);
	}
	/* A child that has made an exec by now is to be reported as such at its first sample. */
	if (!process->program.start_stack && (event == TASK_FOUND || !stat.has_exec)) {
		process->program = stat;
		process->program.has_exec |= tid != process->pid;
	}
	process->nr_threads++;
	tasks->last_grown = process->pid;

	thread = xcalloc(1, sizeof(*thread));
	thread->tid = tid;
	thread->process = process;
	memcpy(thread->comm, stat.comm, sizeof(thread->comm));
	scheduler__add(&tasks->scheduler, &thread->scheduler, tid,
		       event == TASK_FOUND && !tasks->reaper);
	HASH_ADD_INT(tasks->threads, tid, thread);
	report(tasks, thread, event);
}

void tasks__remove(struct tasks *tasks, struct traced_thread *thread)
{
	struct traced_process *process = thread->process;

	report(tasks, thread, TASK_EXIT);
	scheduler__remove(&thread->scheduler);
	HASH_DEL(tasks->threads, thread);
	free(thread);
	if (--process->nr_threads)
		return;
	forget_memory(tasks, process);
	HASH_DEL(tasks->processes, process);
	free(process);
}

static void consider_new_task(pid_t tid, void *arg)
{
	struct tasks *tasks = arg;
	struct traced_thread *known = tasks__find_thread(tasks, tid);
	struct proc_status status;

	/* The id has been given out again, unless we listed the thread as it was created. */
	if (known && known->hold)
		return;
	if (known)
		tasks__remove(tasks, known);
	/* This is far cheaper than the status, and new threads come in crowds. */
	status.pid = tasks->last_grown;
	if ((!status.pid || tid == status.pid || tgkill(status.pid, tid, 0)) &&
	    proc__status(tid, &status))
		return;
	if (tid != status.pid ? !!tasks__find_process(tasks, status.pid) :
				tasks__find_process(tasks, status.parent) ||
					(tasks->reaper && status.parent == tasks->reaper))
		add_thread(tasks, tid, &status, TASK_BORN);
}

void tasks__find_new(struct tasks *tasks)
{
	if (!tasks->are_fixed)
		new_tasks__scan(&tasks->new_tasks, consider_new_task, tasks);
}

void tasks__update(struct tasks *tasks, struct traced_thread *thread, const struct proc_stat *stat)
{
	struct traced_process *process = thread->process;
	const struct proc_stat *known = &process->program;
	bool renamed = strcmp(thread->comm, stat->comm);

	memcpy(thread->comm, stat->comm, sizeof(thread->comm));
	if (stat->start_code != known->start_code || stat->start_stack != known->start_stack ||
	    stat->has_exec > known->has_exec) {
		forget_memory(tasks, process);
		process->maps = maps__new();
		process->program = *stat;
		process->program.has_exec = true;
		report(tasks, thread, TASK_EXEC);
	} else if (renamed) {
		report(tasks, thread, TASK_RENAMED);
	}
}

static int add_found_thread(pid_t tid, void *arg)
{
	struct proc_status status;

	if (!proc__status(tid, &status))
		add_thread(arg, tid, &status, TASK_FOUND);
	return 0;
}

int tasks__init(struct tasks *tasks, u64 period, bool can_wait)
{
	scheduler__init(&tasks->scheduler, period, can_wait);
	return new_tasks__init(&tasks->new_tasks);
}

int tasks__add(struct tasks *tasks, pid_t id)
{
	unsigned int known = HASH_COUNT(tasks->threads);
	int err = tasks->are_fixed ? add_found_thread(id, tasks) :
				     proc__for_each_thread(id, add_found_thread, tasks);

	return err ?: HASH_COUNT(tasks->threads) > known ? 0 : -ESRCH;
}
