// SPDX-License-Identifier: GPL-2.0
/* Stacks from the look-ahead, run in user space on threads that ptrace has stopped. */
#include "tools/base/clock.h"
#include "tools/record/ptrace_source.h"
#include "tools/record/task_log.h"

/* Stopping the thread is most of a sample's cost, so the stacks are few and deep. */
#define DEFAULT_FREQUENCY 22
#define DEFAULT_DEPTH	  512

/* Beside a depth or a rate that the user has chosen */
#define COMPANION_FREQUENCY 45
#define COMPANION_DEPTH	    256

/* A shorter period would end before the thread had resumed. */
#define MIN_PERIOD (20 * NSEC_PER_USEC)

static struct {
	struct tracer tracer;
	struct brt_filter filter;
	const struct recording_plan *plan;
	struct sink *sink;
	ARRAY_OF(struct code_mapping) touched;
} state;

static void list_code(struct snapshot *snapshot, u64 first, u64 last)
{
	const struct brt_chain *chain = &state.tracer.chain;
	const struct vma *vma;
	unsigned int i;

	for (i = 1; i < chain->nr; i++)
		snapshot__vma(snapshot, chain->ips[i], BRT_EXEC);
	snapshot__vma(snapshot, first, BRT_EXEC);
	snapshot__vma(snapshot, last, BRT_EXEC);
	for (vma = snapshot->vmas; vma < snapshot->vmas + snapshot->nr_vmas; vma++)
		if (vma->access & BRT_EXEC)
			array__push(&state.touched,
				    (struct code_mapping){
					    *vma, xstrdup(maps__name(snapshot->maps, vma)) });
}

static void write_sample(struct writer_id id, u64 ip, const struct brt_stack *stack)
{
	const struct brt_chain *chain = &state.tracer.chain;
	const struct perfdata_sample sample = {
		.misc = PERF_RECORD_MISC_USER,
		.ip = chain->nr ? stack->ip : ip,
		.time = id.time,
		.period = state.plan->attr.sample_period,
		.pid = id.pid,
		.tid = id.tid,
		.chain_size = chain->nr,
		.chain = chain->nr ? (const u8 *)chain->ips : NULL,
		.nr_entries = stack->nr,
		.entries = (const u8 *)stack->entries,
	};

	sink__sample(state.sink, &sample, state.plan->depth);
}

static void take_sample(struct tracer *tracer, struct traced_thread *thread)
{
	const struct brt_stack *stack = &tracer->stack;
	u64 ip = thread->hold->stopper.regs->user->ip;
	struct writer_id id = task_log__id(thread, clock__now());
	bool holds;

	state.touched.nr = 0;
	if (!tracer__look_ahead(tracer, thread, &state.filter, state.plan->depth))
		list_code(tracer->snapshot, ip, stack->nr ? stack->entries[0].to : ip);
	holds = tracer__release(tracer, thread, NULL, NULL);
	array__for_each(code, &state.touched)
		task_log__describe(state.sink, thread->process, id, code);
	if (holds)
		write_sample(id, ip, stack);
}

static void lose_sample(struct traced_thread *thread)
{
	sink__lose_samples(state.sink, task_log__id(thread, clock__now()), 1);
}

static void note_event(struct traced_thread *thread, enum task_event event)
{
	/* A command has yet to start. */
	if (event != TASK_FOUND || !state.tracer.tasks.reaper)
		task_log__event(state.sink, thread, event, clock__now());
}

static char *ptrace__plan(const struct record_request *request, struct recording_plan *plan)
{
	bool tuned = request->period || request->frequency || request->depth;
	u64 frequency = tuned ? request->frequency ?: COMPANION_FREQUENCY : DEFAULT_FREQUENCY;
	u64 period = request->period ?: NSEC_PER_SEC / frequency;

	if (!plan->attr.exclude_kernel || request->target.system_wide)
		return xstrdup("k, -a, -C and -G need branch hardware or the brtype module");
	if (!trace_cpu__probe())
		return xstrdup("there is no look-ahead for this CPU");
	plan->attr.type = PERF_TYPE_SOFTWARE;
	plan->attr.config = PERF_COUNT_SW_TASK_CLOCK;
	plan->attr.sample_period = max(period, MIN_PERIOD);
	plan->is_computed = true;
	plan->summary = "computed by look-ahead";
	plan->depth = tuned ? request->depth ?: COMPANION_DEPTH : DEFAULT_DEPTH;
	return NULL;
}

struct tracer *ptrace_source__start(const struct recording_plan *plan,
				    const struct workload *workload, struct sink *sink,
				    bool (*is_left_out)(struct traced_thread *thread))
{
	static struct tracer_ops ops = { take_sample, lose_sample, note_event, task_log__forget };
	const struct target *target = plan->target;
	int err;

	ops.is_left_out = is_left_out;
	state.plan = plan;
	state.sink = sink;
	brt_filter_init(&state.filter, plan->attr.branch_sample_type, PERF_SAMPLE_BRANCH_USER);
	if (target__is_command(target)) {
		err = tracer__attach(&state.tracer, &ops, workload->pid, workload->reaper,
				     plan->attr.sample_period);
	} else {
		err = tracer__init(&state.tracer, &ops, 0, plan->attr.sample_period);
		array__for_each(id, &target->ids)
			err = err ?: tracer__follow(&state.tracer, *id, target->are_threads);
	}
	state.tracer.wants_chain = plan->attr.sample_type & PERF_SAMPLE_CALLCHAIN;
	return err ? NULL : &state.tracer;
}

static int ptrace__start(const struct recording_plan *plan, const struct workload *workload,
			 struct sink *sink)
{
	const struct tracer *tracer = ptrace_source__start(plan, workload, sink, NULL);

	if (!tracer)
		return -EPERM;
	sink->misses_bursts = !tracer->tasks.scheduler.can_wait;
	return 0;
}

static void ptrace__collect(int control, u64 deadline)
{
	tracer__run(&state.tracer, control, deadline);
}

static void ptrace__describe_again(void)
{
	struct traced_thread *thread;

	for (thread = state.tracer.tasks.threads; thread; thread = thread->hh.next) {
		task_log__forget(thread->process);
		task_log__event(state.sink, thread, TASK_FOUND, 0);
	}
}

static void ptrace__let_go(void)
{
	tracer__let_go(&state.tracer);
}

const struct record_source ptrace_source = {
	.name = "ptrace",
	.plan = ptrace__plan,
	.start = ptrace__start,
	.collect = ptrace__collect,
	.describe_again = ptrace__describe_again,
	.let_go = ptrace__let_go,
};
