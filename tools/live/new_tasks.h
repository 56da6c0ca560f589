/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding the processes and threads that were created since the last look.
 *
 * The kernel gives out ids in turn and tells the last, so the cost follows the number of
 * new tasks on the machine, and is nothing for the tasks themselves.
 */
#ifndef BRTYPE_TOOLS_LIVE_NEW_TASKS_H
#define BRTYPE_TOOLS_LIVE_NEW_TASKS_H

#include <sys/types.h>

#include "tools/base/array.h"

/* An id is given out a moment before its task can be seen. Most such tasks have ended, though. */
struct unseen_task {
	pid_t tid;
	u64 since;
	u64 next_look;
};

struct new_tasks {
	pid_t last;
	ARRAY_OF(struct unseen_task) unseen;
};

int new_tasks__init(struct new_tasks *tasks);

/* Call @visit for each that still exists, parents first. */
void new_tasks__scan(struct new_tasks *tasks, void (*visit)(pid_t tid, void *arg), void *arg);

#endif /* BRTYPE_TOOLS_LIVE_NEW_TASKS_H */
