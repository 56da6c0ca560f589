// SPDX-License-Identifier: GPL-2.0
/* Stacks from the look-ahead, run in user space on threads that ptrace has stopped. */
#include "tools/base/clock.h"
#include "tools/record/ptrace_source.h"
#include "tools/record/task_log.h"

/* Each stop holds up a server's clients, so the samples are few. */
#define USUAL_FREQUENCY 25

/* A server has little user time. Fewer and longer samples delay fewer of its requests. */
#define SERVER_FREQUENCY   16
#define SERVER_LENGTHENING 3

/* The kernel counts too coarsely to split less than this. */
#define TELLING_TIME (100 * NSEC_PER_MSEC)

/* Above this rate the stacks get shorter, unless the user gives a depth, by this factor at most. */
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

/* It has spent a third of its time in the kernel, or has hardly run and waits. */
static bool looks_like_server(const struct target *target)
{
	struct cpu_times times;
	struct proc_stat stat;

	if (!target->ids.nr || target__times(target, &times) ||
	    proc__stat(target->ids.at[0], &stat))
		return false;
	return times.all < TELLING_TIME ? stat.state == 'S' : times.user < times.all * 2 / 3;
}

static void limit_stacks(const struct record_request *request, bool is_server,
			 struct recording_plan *plan)
{
	u64 period = max(plan->attr.sample_period, FAST_PERIOD / MAX_SHORTENING);
	u64 share = request->depth ? FAST_PERIOD : min(period, FAST_PERIOD);
	struct brt_request *stack = &plan->stack;

	brt_filter_init(&stack->filter, plan->attr.branch_sample_type, PERF_SAMPLE_BRANCH_USER);
	stack->time = BRT_USUAL_TIME * share / FAST_PERIOD;
	stack->time *= is_server ? SERVER_LENGTHENING : 1;
	stack->depth = request->depth ?: brt_usual_depth(stack->time);
	/* A clock has no use for these fields, so they tell readers of the file. */
	plan->attr.config1 = stack->time;
	plan->attr.config2 = stack->depth;
}

char *ptrace_source__plan(const struct record_request *request, unsigned int frequency,
			  struct recording_plan *plan)
{
	bool is_server = !request->frequency && !request->period && !request->depth &&
			 !request->is_self && looks_like_server(&request->target);
	unsigned int usual = is_server ? SERVER_FREQUENCY : frequency;
	u64 period = request->period ?: NSEC_PER_SEC / (request->frequency ?: usual);

	if (!plan->attr.exclude_kernel || request->target.system_wide)
		return xstrdup("k, -a, -C and -G need branch hardware or the brtype module");
	if (!trace_cpu__probe())
		return xstrdup("there is no look-ahead for this CPU");
	plan->attr.type = PERF_TYPE_SOFTWARE;
	plan->attr.config = PERF_COUNT_SW_TASK_CLOCK;
	plan->attr.sample_period = max(period, MIN_PERIOD);
	plan->is_computed = true;
	plan->summary = "computed by look-ahead";
	limit_stacks(request, is_server, plan);
	return NULL;
}

/* A command gets as many entries where the preload source cannot be had as where it can. */
static char *ptrace__plan(const struct record_request *request, struct recording_plan *plan)
{
	bool stands_in = !request->names_source && target__is_command(&request->target);

	return ptrace_source__plan(request, stands_in ? COMMAND_FREQUENCY : USUAL_FREQUENCY, plan);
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
