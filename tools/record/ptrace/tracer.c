// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include "tools/base/clock.h"
#include "tools/base/message.h"
#include "tools/record/ptrace/privileges.h"
#include "tools/record/ptrace/tracer.h"

/* Hardly anything else reserves so much address space. */
#define SANITIZER_SIZE (2ULL << 40)

#define LET_GO_PATIENCE NSEC_PER_SEC

static void lose_sample(struct tracer *tracer, struct traced_thread *thread)
{
	if (tracer->ops->lost)
		tracer->ops->lost(thread);
}

int tracer__look_ahead(struct tracer *tracer, struct traced_thread *thread,
		       struct brt_request request)
{
	struct traced_process *process = thread->process;

	return sampler__run(&tracer->sampler, thread->hold->stopper.regs, process->maps,
			    &process->keys, request);
}

bool tracer__release(struct tracer *tracer, struct traced_thread *thread, void (*task)(void *arg),
		     void *arg)
{
	const struct stopper *stopper = &thread->hold->stopper;
	struct snapshot *snapshot = tracer->sampler.snapshot;
	bool in_time = hold__release(thread->hold, task, arg);

	if (!in_time && !tracer->warned_slow) {
		pr_warn("a sample of %s took too long and was given up: its memory is slow to read, or the machine is overloaded",
			thread->comm);
		tracer->warned_slow = true;
	}
	sampler__explain_refusal(snapshot->refusal, thread->comm);
	if (!in_time || snapshot->refusal) {
		lose_sample(tracer, thread);
		return false;
	}

	if (tracer->cpu->has_keys)
		keys__update(&thread->process->keys, thread->tid, stopper->regs->uses_keys,
			     &stopper->status);
	if (snapshot__is_valid(snapshot))
		return true;
	scheduler__refund(&tracer->tasks.scheduler, &thread->scheduler);
	return false;
}

static void take_sample(struct tracer *tracer, struct traced_thread *thread)
{
	u64 start = clock__now();

	if (!tracer->sampling || !thread->hold->is_held) {
		hold__release(thread->hold, NULL, NULL);
		scheduler__refund(&tracer->tasks.scheduler, &thread->scheduler);
		return;
	}
	tasks__update(&tracer->tasks, thread, &thread->hold->stopper.stat);
	tracer->ops->sample(tracer, thread);
	scheduler__allow_for(&tracer->tasks.scheduler, start);
}

static void note_refusal(struct tracer *tracer, struct traced_thread *thread, int err)
{
	char *reason;

	lose_sample(tracer, thread);
	if (tracer->warned_refused)
		return;
	reason = privileges__explain_refusal(thread->tid, err, tracer->tasks.reaper);
	/* A thread that has ended since no longer shows the cause, so leave that to the next. */
	tracer->warned_refused = proc__is_alive(thread->tid);
	if (tracer->warned_refused)
		pr_warn("%s is not sampled: %s", thread->scheduler.stat.comm, reason);
	free(reason);
}

static void end_hold(struct tracer *tracer, struct traced_thread *thread)
{
	struct hold *hold = thread->hold;

	if (hold->carried)
		tracer->ops->carried(thread, hold->carried);
	computed_sample__delete(hold->carried);
	if (hold->result == STOP_MISSED)
		scheduler__refund(&tracer->tasks.scheduler, &thread->scheduler);
	else if (hold->result == STOP_REFUSED && tracer->sampling)
		note_refusal(tracer, thread, hold->stopper.error);
	/* If it were traced asleep again and again, its wait might never end. */
	thread->gets_ignored_signals |= hold->stopper.has_prolonged_wait;
	thread->hold = NULL;
	thread->scheduler.is_sampled = false;
	hold__end(hold);
}

static struct stop_plan plan_stop(const struct scheduler *scheduler,
				  const struct traced_thread *thread)
{
	const struct scheduler_thread *polled = &thread->scheduler;

	/* LeakSanitizer traces the process as it ends, and fails it if we are in the way. */
	if (polled->stat.size >= SANITIZER_SIZE)
		return (struct stop_plan){ .is_brief = true };
	if (scheduler->can_wait && scheduler__is_bursty(polled))
		return (struct stop_plan){ .burst = min(polled->burst, scheduler->period),
					   .is_first_thread = thread->tid == thread->process->pid,
					   .only_if_awake = thread->gets_ignored_signals };
	/* A first sample stands for time that may never be used, and a wait for a CPU earns none. */
	return (struct stop_plan){ .only_if_on_cpu = polled->runtime < scheduler->period };
}

static bool ask_for_sample(struct scheduler *scheduler, struct scheduler_thread *polled)
{
	struct traced_thread *thread = container_of(polled, struct traced_thread, scheduler);
	struct tracer *tracer = container_of(scheduler, struct tracer, tasks.scheduler);

	/* Until its exec, a command runs our own code. */
	if (tracer->tasks.reaper && thread->tid == tracer->root && !polled->stat.has_exec)
		return false;
	polled->is_left_out = tracer->ops->is_left_out && tracer->ops->is_left_out(thread);
	if (polled->is_left_out) {
		scheduler__write_off(scheduler, polled);
		return false;
	}
	thread->hold = holds__begin(&tracer->holds, thread->tid, polled->stat.cpu,
				    plan_stop(scheduler, thread), thread);
	return thread->hold;
}

static void remove_thread(struct scheduler *scheduler, struct scheduler_thread *polled)
{
	struct traced_thread *thread = container_of(polled, struct traced_thread, scheduler);
	struct tracer *tracer = container_of(scheduler, struct tracer, tasks.scheduler);

	/* Its id may be given out again. */
	if (thread->tid == tracer->root)
		tracer->root = 0;
	tasks__remove(&tracer->tasks, thread);
}

static void sample_round(struct tracer *tracer)
{
	static const struct scheduler_ops ops = { ask_for_sample, remove_thread };

	tasks__find_new(&tracer->tasks);
	holds__new_round(&tracer->holds);
	scheduler__round(&tracer->tasks.scheduler, &ops);
}

/* Sleep for news until @deadline at most, and serve it. Return whether @fd can be read. */
static bool serve_news(struct tracer *tracer, int fd, u64 deadline)
{
	struct pollfd fds[] = { { tracer->holds.news[0], POLLIN, 0 }, { fd, POLLIN, 0 } };
	struct timespec timeout = clock__until(deadline);
	enum hold_news news;
	struct hold *hold;

	ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL);
	while (fds[0].revents && (hold = holds__next(&tracer->holds, &news))) {
		if (news == HOLD_STOPPED)
			take_sample(tracer, hold->owner);
		else
			end_hold(tracer, hold->owner);
	}
	return fds[1].revents;
}

void tracer__run(struct tracer *tracer, int fd, u64 deadline)
{
	const struct scheduler *scheduler = &tracer->tasks.scheduler;

	do {
		if (clock__now() >= scheduler->next_round)
			sample_round(tracer);
	} while (!serve_news(tracer, fd, min(deadline, scheduler->next_round)) &&
		 clock__now() < deadline);
}

static void wait_for_holds(struct tracer *tracer)
{
	u64 patience = clock__now() + LET_GO_PATIENCE;

	while (tracer->holds.nr_busy && clock__now() < patience)
		serve_news(tracer, -1, patience);
}

void tracer__let_go(struct tracer *tracer)
{
	struct traced_thread *thread, *next;
	struct proc_stat stat;

	tracer->sampling = false;
	/* Continued calls get some time to finish, and are then cut short with a true count. */
	wait_for_holds(tracer);
	stop__give_up();
	wait_for_holds(tracer);
	HASH_ITER(hh, tracer->tasks.threads, thread, next)
		if (!thread->hold && (proc__stat(thread->tid, &stat) || stat.state == 'Z'))
			tasks__remove(&tracer->tasks, thread);
}

struct trial {
	const struct tracer *tracer;
	pid_t id;
	pid_t own_tid;
};

/* The end of this thread lets go of the one that it has seized. */
static void *try_to_seize(void *arg)
{
	struct trial *trial = arg;
	const struct tracer *tracer = trial->tracer;
	const struct traced_thread *thread;
	struct proc_stat stat;
	char *reason = NULL;

	trial->own_tid = gettid();
	for (thread = tracer->tasks.threads; thread && !reason; thread = thread->hh.next) {
		int err;

		if (thread->tid != trial->id && thread->process->pid != trial->id)
			continue;
		err = ptrace(PTRACE_SEIZE, thread->tid, NULL, NULL) ? -errno : 0;
		if (!err)
			return NULL;
		if (!proc__stat(thread->tid, &stat) && stat.state != 'Z' && stat.state != 'X')
			reason =
				privileges__explain_refusal(thread->tid, err, tracer->tasks.reaper);
	}
	return reason ?: privileges__explain_refusal(trial->id, -ESRCH, false);
}

static int check_privileges(struct tracer *tracer, pid_t id)
{
	struct trial trial = { tracer, id };
	void *reason = NULL;
	pthread_t thread;
	int err = -pthread_create(&thread, NULL, try_to_seize, &trial);

	if (err) {
		pr_err("cannot start a thread: %s; raise 'ulimit -u'", strerror(-err));
		return err;
	}
	pthread_join(thread, &reason);
	/* The join comes before the kernel lets go, and a traced command would start unprivileged. */
	while (!tgkill(getpid(), trial.own_tid, 0))
		nanosleep(&(struct timespec){ .tv_nsec = 50 * NSEC_PER_USEC }, NULL);
	tracer->may_trace = !reason;
	if (reason && !tracer->ops->is_left_out) {
		pr_err("%s", (char *)reason);
		err = -EPERM;
	}
	free(reason);
	return err;
}

int tracer__init(struct tracer *tracer, const struct tracer_ops *ops, pid_t reaper, u64 period)
{
	bool has_ticks;
	int err;

	*tracer = (struct tracer){
		.cpu = trace_cpu__probe(),
		.ops = ops,
		.tasks = { .event = ops->event, .forget = ops->forget, .reaper = reaper },
		.sampling = true,
	};
	if (!tracer->cpu) {
		pr_err("there is no look-ahead for this CPU");
		return -EOPNOTSUPP;
	}
	sampler__init(&tracer->sampler, tracer->cpu, ops->unwinds);
	has_ticks = stop__init(tracer->cpu);
	err = holds__init(&tracer->holds) ?: tasks__init(&tracer->tasks, period, has_ticks);
	if (err)
		pr_err("cannot follow processes: %s", strerror(-err));
	return err;
}

int tracer__follow(struct tracer *tracer, pid_t id, bool is_thread)
{
	int err;

	tracer->tasks.are_fixed = is_thread;
	err = tasks__add(&tracer->tasks, id);
	if (err)
		pr_err("cannot follow process %d: %s", id, strerror(-err));
	return err ?: check_privileges(tracer, id);
}

int tracer__attach(struct tracer *tracer, const struct tracer_ops *ops, pid_t pid, pid_t reaper,
		   u64 period)
{
	int err = tracer__init(tracer, ops, reaper, period);

	tracer->root = pid;
	return err ?: tracer__follow(tracer, pid, false);
}
