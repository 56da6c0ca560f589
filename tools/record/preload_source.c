// SPDX-License-Identifier: GPL-2.0
/* Stacks for threads that stop by themselves, at libbrtype's ticks. ptrace stops the others. */
#include <stdio.h>
#include <unistd.h>

#include "tools/base/clock.h"
#include "tools/base/message.h"
#include "tools/record/preload/library.h"
#include "tools/record/preload/servers.h"
#include "tools/record/ptrace_source.h"
#include "tools/record/task_log.h"

/* After this much user time, and as many periods, with no sample, a thread's clock has failed. */
#define SILENT_TIME    (100 * NSEC_PER_MSEC)
#define SILENT_PERIODS 8

/* For a thread that is about to get a clock, or has just lost it */
#define GRACE_TIME (50 * NSEC_PER_MSEC)

/* So many samples show which of the two ways a program takes. */
#define TELLING_SAMPLES 5

static struct {
	const struct recording_plan *plan;
	char *address;
	struct tracer *tracer;
	struct sink *sink;
	u64 grace;
	u64 nr_samples;
} state;

static char *preload__plan(const struct record_request *request, struct recording_plan *plan)
{
	char *refusal = ptrace_source__plan(request, true, plan);
	u64 most = NSEC_PER_SEC / library__tick();

	if (refusal)
		return refusal;
	if (request->target.ids.nr && !request->is_self)
		return xstrdup("a running process cannot be made to load a library");
	refusal = request->is_self ? NULL : library__why_unusable() ?: library__why_not_loadable();
	if (refusal)
		return refusal;
	if (plan->attr.sample_period < library__tick()) {
		if (!request->names_source)
			return xasprintf("the preload library gives %llu Hz at most", most);
		pr_warn("the preload library's rate is that of the kernel's tick, %llu Hz; --source ptrace has no such limit",
			most);
		plan->attr.sample_period = library__tick();
	}
	state.plan = plan;
	state.grace = request->is_self ? GRACE_TIME : 0;
	return NULL;
}

static int preload__prepare(const struct workload *workload)
{
	state.address = servers__open_channel(state.plan->attr.sample_period);
	if (!state.address) {
		pr_err("cannot share memory with the program: %m; use --source ptrace");
		return -ENOMEM;
	}
	if (workload->argv)
		library__set_environment(state.address);
	return 0;
}

static bool is_left_out(struct traced_thread *thread)
{
	const struct proc_stat *stat = &thread->scheduler.stat;
	u64 silent_for;

	if (!thread->is_silent)
		thread->silent_since = stat->user_time;
	thread->is_silent = true;
	silent_for = stat->user_time - min(stat->user_time, thread->silent_since);
	if (servers__has_clock(thread->tid, stat->start_stack))
		return silent_for < SILENT_TIME + SILENT_PERIODS * state.plan->attr.sample_period;
	/* Where tracing is forbidden, the start of a program is not worth a warning. */
	return silent_for < (state.tracer->may_trace ? state.grace : GRACE_TIME);
}

static int preload__start(const struct recording_plan *plan, const struct workload *workload,
			  struct sink *sink)
{
	int err;

	state.sink = sink;
	state.tracer = ptrace_source__start(plan, workload, sink, is_left_out);
	if (!state.tracer)
		return -EPERM;
	state.tracer->tasks.scheduler.may_rest = true;
	err = servers__start(plan);
	if (err) {
		pr_err("cannot start a thread: %s; raise 'ulimit -u'", strerror(-err));
		return err;
	}
	/* brtype_start() waits for this. */
	if (!workload->argv)
		dprintf(STDOUT_FILENO, "%s", state.address);
	return 0;
}

static void note_program(struct traced_thread *thread, const struct served_sample *sample)
{
	struct traced_process *process = thread->process;
	bool is_new = process->own_program != sample->program;
	bool renamed = strcmp(thread->comm, sample->comm);

	memcpy(thread->comm, sample->comm, sizeof(thread->comm));
	process->own_program = sample->program;
	thread->is_silent = false;
	if (is_new && sample->has_exec &&
	    (state.tracer->tasks.reaper || process->pid != state.tracer->root)) {
		task_log__forget(process);
		task_log__event(state.sink, thread, TASK_EXEC, sample->computed->time);
	} else if (renamed) {
		task_log__event(state.sink, thread, TASK_RENAMED, sample->computed->time);
	}
}

static void write_sample(struct served_sample *sample)
{
	const struct tasks *tasks = &state.tracer->tasks;
	struct traced_thread *thread = tasks__find_thread(tasks, sample->tid), gone_thread = {};
	struct traced_process gone = { .pid = sample->pid, .maps = maps__new() };

	/* It may have come and gone between two of our looks. */
	if (!thread || thread->process->pid != sample->pid) {
		gone_thread.tid = sample->tid;
		gone_thread.process = tasks__find_process(tasks, sample->pid) ?: &gone;
		thread = &gone_thread;
	}
	note_program(thread, sample);
	state.nr_samples += task_log__sample(state.sink, thread, sample->computed, state.plan);
	task_log__forget(&gone);
	maps__delete(gone.maps);
}

static void drain(void)
{
	struct served_samples samples;
	struct served_sample *sample;
	u64 lost = servers__take(&samples);

	if (!STAILQ_EMPTY(&samples))
		tasks__find_new(&state.tracer->tasks);
	while ((sample = STAILQ_FIRST(&samples))) {
		STAILQ_REMOVE_HEAD(&samples, link);
		write_sample(sample);
		computed_sample__delete(sample->computed);
		free(sample);
	}
	if (lost)
		sink__lose_samples(state.sink, (struct writer_id){ .time = clock__now() }, lost);
}

/* Samples are written at the scheduler's rounds, so that they wake nothing but their server. */
static void preload__collect(int control, u64 deadline)
{
	struct scheduler *scheduler = &state.tracer->tasks.scheduler;

	scheduler__share_wakeup(scheduler, deadline);
	ptrace_source.collect(control, min(deadline, scheduler->next_round));
	drain();
}

static void preload__describe_again(void)
{
	ptrace_source.describe_again();
}

static u64 samples_by_ptrace(void)
{
	return state.sink->ticks - state.nr_samples;
}

static const char *preload__stand_in(bool must_tell)
{
	if (state.nr_samples || (must_tell && !samples_by_ptrace() && servers__have_admitted()))
		return "";
	if (!must_tell && samples_by_ptrace() < TELLING_SAMPLES)
		return NULL;
	return "the program does not run the preload library, or that has found it safer to do nothing";
}

static void preload__let_go(void)
{
	servers__stop();
	drain();
	ptrace_source.let_go();
	if (samples_by_ptrace() > state.sink->ticks / 10 && samples_by_ptrace() >= TELLING_SAMPLES)
		state.sink->remark = xasprintf(
			"ptrace took %llu of the samples, in threads that the preload library leaves alone",
			samples_by_ptrace());
}

const struct record_source preload_source = {
	.name = "preload",
	.plan = preload__plan,
	.prepare = preload__prepare,
	.start = preload__start,
	.collect = preload__collect,
	.describe_again = preload__describe_again,
	.stand_in = preload__stand_in,
	.let_go = preload__let_go,
};
