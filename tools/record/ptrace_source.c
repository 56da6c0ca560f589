// SPDX-License-Identifier: GPL-2.0
/* Stacks from the look-ahead, run in user space on threads that ptrace has stopped. */
#include "tools/base/clock.h"
#include "tools/record/ptrace_source.h"
#include "tools/record/task_log.h"

/* A command's rate gives 100,000 entries a second. A stop by ptrace holds up a server's clients. */
#define COMMAND_FREQUENCY 30
#define PTRACE_FREQUENCY  20

/* With a depth, a sample is one record at most. */
#define COMMAND_FREQUENCY_WITH_DEPTH 90
#define PTRACE_FREQUENCY_WITH_DEPTH  25

/* Much of a sample's cost is fixed, so below this rate they get longer, down to the second. */
#define SLOW_PERIOD    (NSEC_PER_SEC / 90)
#define SLOWEST_PERIOD (NSEC_PER_SEC / PTRACE_FREQUENCY)

/* Above this rate they get shorter. */
#define FAST_PERIOD    (NSEC_PER_SEC / 250)
#define MAX_SHORTENING 8

/* A shorter period would end before the thread had resumed. */
#define MIN_PERIOD (20 * NSEC_PER_USEC)

static struct {
	struct tracer tracer;
	const struct recording_plan *plan;
	struct sink *sink;
} state;

static void write_stacks(struct traced_thread *thread, struct computed_sample *stacks)
{
	task_log__sample(state.sink, thread, stacks, state.plan);
}

static void take_sample(struct tracer *tracer, struct traced_thread *thread)
{
	struct computed_sample *sample = NULL;
	struct hold *hold = thread->hold;

	if (!tracer__look_ahead(tracer, thread, state.plan->stack)) {
		sample = sampler__keep(&tracer->sampler);
		hold->carries = !thread->gets_ignored_signals &&
				carry__init(&hold->carry, &tracer->sampler, &hold->stopper.status,
					    hold->stopper.stat.start_stack);
	}
	if (tracer__release(tracer, thread, NULL, NULL) && sample)
		write_stacks(thread, sample);
	computed_sample__delete(sample);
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

/*
 * Entries a second stay about the same as samples get longer. The time grows half as fast as the
 * depth, since the rest of a sample finds much of its data used already.
 */
static void set_length(struct brt_request *stack, u64 period)
{
	if (period > SLOW_PERIOD) {
		u64 longer = BRT_USUAL_TIME * min(period, SLOWEST_PERIOD) / SLOW_PERIOD;

		stack->time = (BRT_USUAL_TIME + longer) / 2;
		stack->depth = brt_usual_depth(longer);
	} else {
		period = max(period, FAST_PERIOD / MAX_SHORTENING);
		stack->time = BRT_USUAL_TIME * min(period, FAST_PERIOD) / FAST_PERIOD;
		stack->depth = brt_usual_depth(stack->time);
	}
}

static void limit_stacks(const struct record_request *request, struct recording_plan *plan)
{
	struct brt_request *stack = &plan->stack;

	brt_filter_init(&stack->filter, plan->attr.branch_sample_type, PERF_SAMPLE_BRANCH_USER);
	stack->time = BRT_USUAL_TIME;
	stack->depth = request->depth;
	if (!request->depth)
		set_length(stack, plan->attr.sample_period);
	/* A clock has no use for these fields, so they tell readers of the file. */
	plan->attr.config1 = stack->time;
	plan->attr.config2 = stack->depth;
}

static u64 period_of(const struct record_request *request, bool is_for_command)
{
	unsigned int usual = is_for_command ? COMMAND_FREQUENCY : PTRACE_FREQUENCY;

	if (request->depth)
		usual = is_for_command ? COMMAND_FREQUENCY_WITH_DEPTH : PTRACE_FREQUENCY_WITH_DEPTH;
	return max(request->period ?: NSEC_PER_SEC / (request->frequency ?: usual), MIN_PERIOD);
}

char *ptrace_source__plan(const struct record_request *request, bool is_for_command,
			  struct recording_plan *plan)
{
	if (!plan->attr.exclude_kernel || request->target.system_wide)
		return xstrdup("k, -a, -C and -G need branch hardware or the brtype module");
	if (!trace_cpu__probe())
		return xstrdup("there is no look-ahead for this CPU");
	plan->attr.type = PERF_TYPE_SOFTWARE;
	plan->attr.config = PERF_COUNT_SW_TASK_CLOCK;
	plan->attr.sample_period = period_of(request, is_for_command);
	plan->is_computed = true;
	plan->summary = "computed by look-ahead";
	limit_stacks(request, plan);
	return NULL;
}

/* A command gets as many entries where the preload source cannot be had as where it can. */
static char *ptrace__plan(const struct record_request *request, struct recording_plan *plan)
{
	bool stands_in = !request->names_source && target__is_command(&request->target);

	return ptrace_source__plan(request, stands_in, plan);
}

struct tracer *ptrace_source__start(const struct recording_plan *plan,
				    const struct workload *workload, struct sink *sink,
				    bool (*is_left_out)(struct traced_thread *thread))
{
	static struct tracer_ops ops = { take_sample, write_stacks, lose_sample, note_event,
					 task_log__forget };
	const struct target *target = plan->target;
	int err;

	ops.is_left_out = is_left_out;
	ops.unwinds = plan->attr.sample_type & PERF_SAMPLE_CALLCHAIN;
	state.plan = plan;
	state.sink = sink;
	if (target__is_command(target)) {
		err = tracer__attach(&state.tracer, &ops, workload->pid, workload->reaper,
				     plan->attr.sample_period);
	} else {
		err = tracer__init(&state.tracer, &ops, 0, plan->attr.sample_period);
		array__for_each(id, &target->ids)
			err = err ?: tracer__follow(&state.tracer, *id, target->are_threads);
	}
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
