// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "tools/base/clock.h"
#include "tools/live/new_tasks.h"
#include "tools/live/proc.h"

#define LONGEST_FORK NSEC_PER_SEC

int new_tasks__init(struct new_tasks *tasks)
{
	*tasks = (struct new_tasks){ .last = proc__last_pid() };
	return min(tasks->last, 0);
}

static bool exists(pid_t tid)
{
	return getpgid(tid) >= 0 || errno != ESRCH;
}

void new_tasks__scan(struct new_tasks *tasks, void (*visit)(pid_t tid, void *arg), void *arg)
{
	pid_t last = proc__last_pid(), limit;
	u64 now = clock__now();
	size_t kept = 0;

	limit = last > 0 && last < tasks->last ? proc__pid_limit() : 0;
	while (last > 0 && tasks->last != last) {
		tasks->last = tasks->last > last && tasks->last + 1 >= limit ? 1 : tasks->last + 1;
		array__push(&tasks->unseen, (struct unseen_task){ tasks->last, now, now });
	}
	array__for_each(task, &tasks->unseen) {
		if (now >= task->next_look) {
			if (exists(task->tid)) {
				visit(task->tid, arg);
				continue;
			}
			if (now - task->since > LONGEST_FORK)
				continue;
			task->next_look = now + 3 * (now - task->since);
		}
		tasks->unseen.at[kept++] = *task;
	}
	tasks->unseen.nr = kept;
}
