// SPDX-License-Identifier: GPL-2.0
/* The look-ahead source: cpu-clock backs the event, and each tick computes a stack. */
#include <linux/cpuhotplug.h>
#include <linux/sched/clock.h>
#include <linux/vmalloc.h>

#include "kernel/compat.h"
#include "kernel/event.h"
#include "kernel/kernel_mode.h"
#include "kernel/reader.h"
#include "kernel/source.h"
#include "kernel/stops.h"
#include "kernel/throttle.h"

/* Nothing of a look-ahead in the kernel may show in one for a user, so the two share no state. */
struct mode {
	struct brt_throttle throttle;
	struct brt_lookahead *lookahead;
};

/* A process from one exec to the next */
struct program {
	pid_t pid;
	u64 start_time;
	u64 exec_id;
};

/* Timer interrupts do not nest, so one for each CPU is enough. */
struct cpu_state {
	struct mode user, kernel;
	struct program last_program;
	struct brt_task_reader reader;
	struct brt_kernel_reader kernel_reader;
	union brt_stack_buffer output;
	struct brt_chain chain;
	/* For the registers, and then the two look-aheads */
	u8 storage[] __aligned(BRT_WORKSPACE_ALIGN);
};

/* With the user's half, look-aheads then have three quarters of a CPU at most. */
#define KERNEL_REST_FACTOR 3

static const struct brt_limits user_limits = { .blocks = BRT_MAX_BLOCKS, .lines = 512 };
static const struct brt_limits kernel_limits = { .blocks = BRT_KERNEL_BLOCKS, .lines = 512 };
static struct brt_cpu cpu_description __ro_after_init;

static DEFINE_PER_CPU(struct cpu_state *, cpu_states);
static int hotplug_state;

static struct brt_backing_pmu clock_pmu __ro_after_init = {
	.type = PERF_TYPE_SOFTWARE,
	.config = PERF_COUNT_SW_CPU_CLOCK,
};

/* How many frames the chain at the end of the stack may have, or 0 to leave the chain to the core */
static unsigned int max_frames(struct perf_event *event, bool user)
{
	const struct perf_event_attr *attr = &event->attr;

	if (!brt_event_config(event)->end_chain ||
	    (user ? attr->exclude_callchain_user : attr->exclude_callchain_kernel))
		return 0;
	if (!user && !IS_ENABLED(CONFIG_FRAME_POINTER))
		return 1;
	return clamp_t(unsigned int, attr->sample_max_stack, 1, BRT_MAX_FRAMES);
}

/* The length of a stack must not tell one user what code another has run. */
static void switch_program(struct cpu_state *state)
{
	const struct program now = { current->tgid, current->group_leader->start_time,
				     current->self_exec_id };
	struct program *last = &state->last_program;

	if (now.pid != last->pid || now.start_time != last->start_time ||
	    now.exec_id != last->exec_id)
		brt_lookahead_forget_code(state->user.lookahead);
	*last = now;
}

static enum brt_stop compute(struct cpu_state *state, struct perf_event *event,
			     struct pt_regs *regs)
{
	const struct brt_config *config = brt_event_config(event);
	const struct brt_request request = { config->filter, config->depth,
					     brt_usual_work(config->depth) };
	const struct brt_regs *copy = brt_arch_copy_regs(state->reader.regs, regs);
	struct brt_stack stack = { .entries = state->output.stack.entries, .stop = BRT_STOP_MODE };
	unsigned int frames = max_frames(event, user_mode(regs));
	struct brt_lookahead *lookahead = state->user.lookahead;
	struct brt_reader *reader = &state->reader.base;

	if (user_mode(regs)) {
		switch_program(state);
	} else {
		brt_kernel_reader_begin(&state->kernel_reader, &state->reader.refs);
		lookahead = state->kernel.lookahead;
		reader = &state->kernel_reader.base;
	}
	state->chain.nr = 0;
	if (copy && frames)
		brt_lookahead_run_with_chain(lookahead, copy, reader, &request, &stack,
					     &state->chain, frames);
	else if (copy)
		brt_lookahead_run(lookahead, copy, reader, &request, &stack);
	brt_page_refs_release(&state->reader.refs);
	state->output.stack.nr = stack.nr;
	return stack.stop;
}

/*
 * This runs in the timer's callback. cpu-clock then moves the expiry on by whole
 * periods until it is in the future, so one that is there already stays.
 */
static void delay_next_tick(struct perf_event *event, ktime_t earliest)
{
	struct hrtimer *timer = &event->hw.hrtimer;

	if (ktime_after(earliest,
			ktime_add_safe(hrtimer_get_expires(timer), event->hw.sample_period)))
		hrtimer_set_expires(timer, earliest);
}

static void output_empty(struct perf_event *event, struct perf_sample_data *data,
			 struct pt_regs *regs, enum brt_stop reason)
{
	brt_stops_count(reason);
	brt_event_output(event, data, regs, NULL, NULL);
}

static void output(struct cpu_state *state, struct perf_event *event, struct perf_sample_data *data,
		   struct pt_regs *regs)
{
	struct pt_regs at_end;

	if (!state->chain.nr) {
		brt_event_output(event, data, regs, &state->output.stack, NULL);
		return;
	}
	at_end = *regs;
	instruction_pointer_set(&at_end, state->chain.ips[1]);
	brt_event_output(event, data, &at_end, &state->output.stack,
			 (struct perf_callchain_entry *)&state->chain);
}

static bool wants_level(const struct brt_config *config, unsigned int level)
{
	return config->filter.levels & BIT(level);
}

static void tick(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	const struct brt_config *config = brt_event_config(event);
	struct cpu_state *state = __this_cpu_read(cpu_states);
	struct brt_throttle *throttle;
	bool user = user_mode(regs);
	ktime_t start;

	/* A CPU that is coming online has no state yet. */
	if (!state || !wants_level(config, user ? PERF_BR_PRIV_USER : PERF_BR_PRIV_KERNEL)) {
		output_empty(event, data, regs, BRT_STOP_KERNEL);
		return;
	}

	throttle = user ? &state->user.throttle : &state->kernel.throttle;
	start = ktime_get();
	if (brt_throttle_allows(throttle, start)) {
		/* Where the clock source is jiffies, ktime stands still in an interrupt. */
		u64 begun = local_clock();

		brt_stops_count(compute(state, event, regs));
		output(state, event, data, regs);
		brt_throttle_charge(throttle, start, ktime_get(),
				    (local_clock() - begun) * (user ? 1 : KERNEL_REST_FACTOR));
		delay_next_tick(event, throttle->rested);
	} else {
		output_empty(event, data, regs, BRT_STOP_THROTTLED);
		/* Ahead of the event that has just had its turn. */
		delay_next_tick(event, throttle->rested - 1);
	}
}

static const char *lookahead_check_overflow(struct perf_event *event, struct perf_sample_data *data)
{
	struct hrtimer *timer = &event->hw.hrtimer;

	if (!hardirq_count() || in_nmi())
		return "the clock's ticks do not come in an ordinary interrupt";
	if (!hrtimer_active(timer) || hrtimer_is_queued(timer))
		return "the clock's ticks do not come from the event's own timer";
	return NULL;
}

static int lookahead_event_init(struct perf_event *event, const struct brt_config *config)
{
	struct brt_config allowed = *config;
	int err = wants_level(config, PERF_BR_PRIV_KERNEL) ? brt_kernel_mode_check() : 0;

	/* Beside user space, a level that we cannot see adds nothing. */
	if (err && !wants_level(config, PERF_BR_PRIV_USER))
		return err;
	if (err)
		allowed.filter.levels &= ~BIT(PERF_BR_PRIV_KERNEL);
	return brt_event_hand_over(event, &allowed, &clock_pmu, tick);
}

/* Virtual machines have many possible CPUs that never come, so allocate for those that do. */
static int cpu_comes_online(unsigned int cpu)
{
	size_t regs_size = ALIGN(brt_arch_regs_size, BRT_WORKSPACE_ALIGN);
	size_t user_size =
		ALIGN(brt_lookahead_size(&cpu_description, &user_limits), BRT_WORKSPACE_ALIGN);
	size_t size = regs_size + user_size + brt_lookahead_size(&cpu_description, &kernel_limits);
	struct cpu_state *state;

	if (per_cpu(cpu_states, cpu))
		return 0;
	state = vzalloc_node(struct_size(state, storage, size), cpu_to_node(cpu));
	if (!state)
		return -ENOMEM;
	brt_task_reader_init(&state->reader, (struct brt_arch_regs *)state->storage);
	state->user.lookahead =
		brt_lookahead_init(state->storage + regs_size, &cpu_description, &user_limits);
	state->kernel.lookahead = brt_lookahead_init(state->storage + regs_size + user_size,
						     &cpu_description, &kernel_limits);
	/* A tick may use it at once. */
	smp_store_release(per_cpu_ptr(&cpu_states, cpu), state);
	return 0;
}

static void free_cpu_states(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct cpu_state *state = per_cpu(cpu_states, cpu);

		if (state)
			brt_page_refs_exit(&state->reader.refs);
		vfree(state);
	}
}

static int lookahead_init(void)
{
	int err = brt_backing_pmu_probe(&clock_pmu, raw_smp_processor_id());

	if (err)
		return err;
	brt_arch_describe_cpu(&cpu_description);
	brt_stops_init();

	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/brtype:online",
					  cpu_comes_online, NULL);
	if (hotplug_state < 0) {
		free_cpu_states();
		return hotplug_state;
	}
	return 0;
}

static void lookahead_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	free_cpu_states();
}

const struct brt_source brt_lookahead_source = {
	.name = "look-ahead",
	.init = lookahead_init,
	.exit = lookahead_exit,
	.event_init = lookahead_event_init,
	.check_overflow = lookahead_check_overflow,
};
