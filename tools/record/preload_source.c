// SPDX-License-Identifier: GPL-2.0
/* Stacks that the threads compute themselves, in libbrtype. ptrace samples those that cannot. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/base/clock.h"
#include "tools/base/message.h"
#include "tools/libbrtype/channel.h"
#include "tools/live/status.h"
#include "tools/record/library.h"
#include "tools/record/ptrace_source.h"
#include "tools/record/task_log.h"

/* Cold caches are most of a short look-ahead's cost, so the stacks are few and deep. */
#define DEFAULT_FREQUENCY 55
#define DEFAULT_DEPTH	  2048

/* For a rate above the kernel's tick */
#define FAST_DEPTH 256
#define MIN_PERIOD (20 * NSEC_PER_USEC)

/* A process is looked at soon after its sample, while it still has the files that it has mapped. */
#define DRAIN_PERIOD	  (5 * NSEC_PER_MSEC)
#define IDLE_DRAIN_PERIOD (25 * NSEC_PER_MSEC)

/* The slots hold the samples of every CPU for this long, within a limit on their size. */
#define BUFFERED_TIME (500 * NSEC_PER_MSEC)
#define MIN_SLOTS     32
#define MAX_SIZE      (64 << 20)

/* After this much user time, and as many periods, with no sample, a thread's clock has failed. */
#define SILENT_TIME    (100 * NSEC_PER_MSEC)
#define SILENT_PERIODS 8

/* For a thread that is about to begin sampling, or has just ended it */
#define GRACE_TIME (50 * NSEC_PER_MSEC)

struct ready_slot {
	u64 time;
	unsigned int slot;
};

static struct {
	struct channel_settings settings;
	struct recording_plan fallback;
	struct channel *channel;
	char *path;
	struct channel_sample *sample;
	ARRAY_OF(struct ready_slot) ready;
	struct tracer *tracer;
	struct sink *sink;
	u64 last_sample;
	u64 grace;
	u64 nr_samples;
} state;

static char *preload__plan(const struct record_request *request, struct recording_plan *plan)
{
	u64 period = request->period ?: NSEC_PER_SEC / (request->frequency ?: DEFAULT_FREQUENCY);
	bool is_fast = period < library__tick();
	char *refusal;

	state.fallback = *plan;
	refusal = ptrace_source.plan(request, &state.fallback);
	if (refusal)
		return refusal;
	if (request->target.ids.nr && !request->is_self)
		return xstrdup("a running process cannot be made to load a library");
	refusal = library__why_unusable() ?: request->is_self ? NULL : library__why_not_loadable();
	if (refusal)
		return refusal;
	if (is_fast && !library__has_fast_clock()) {
		if (!request->names_source)
			return xasprintf(
				"without perf events, the preload library gives %llu Hz at most",
				NSEC_PER_SEC / library__tick());
		pr_warn("without perf events, the rate is that of the kernel's tick, %llu Hz",
			NSEC_PER_SEC / library__tick());
		period = library__tick();
		is_fast = false;
	}

	*plan = state.fallback;
	plan->attr.sample_period = max(period, MIN_PERIOD);
	plan->depth = request->depth ?: is_fast ? FAST_DEPTH : DEFAULT_DEPTH;
	state.settings = (struct channel_settings){
		.period = plan->attr.sample_period,
		.branch_sample_type = plan->attr.branch_sample_type,
		.depth = plan->depth,
		.call_chains = request->call_chains,
		.is_fast = is_fast,
	};
	state.grace = request->is_self ? GRACE_TIME : 0;
	return NULL;
}

static size_t sample_size(void)
{
	return channel__slot_offset(&state.settings, 1) - channel__slot_offset(&state.settings, 0);
}

static int preload__prepare(const struct workload *workload)
{
	struct channel_settings *settings = &state.settings;
	u64 wanted = sysconf(_SC_NPROCESSORS_ONLN) * BUFFERED_TIME / settings->period;
	int fd = memfd_create(CHANNEL_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	char status[4096];
	size_t size;

	proc__read(getpid(), "status", status, sizeof(status));
	settings->seccomp_filters = status__value(status, "\nSeccomp_filters:", 0, 10);
	settings->pid_levels = status__count(status, "\nNSpid:");
	wanted = min(max(wanted, (u64)MIN_SLOTS), (u64)CHANNEL_MAX_SLOTS);
	settings->nr_slots = min(wanted, (u64)MAX_SIZE / sample_size());
	size = channel__slot_offset(settings, settings->nr_slots);
	if (fd < 0 || ftruncate(fd, (off_t)size) ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) ||
	    (state.channel = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) ==
		    MAP_FAILED) {
		pr_err("cannot share %zu KB with the program: %m; raise 'ulimit -f' and 'ulimit -v', or use --source ptrace",
		       size / 1024);
		return -ENOMEM;
	}
	state.path = xasprintf("/proc/%d/fd/%d", getpid(), fd);
	if (workload->argv)
		library__set_environment(state.path);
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
	if (state.channel->threads[thread->tid % CHANNEL_THREADS] ==
	    channel__mark(thread->tid, stat->start_stack))
		return silent_for < SILENT_TIME + SILENT_PERIODS * state.settings.period;
	/* Where tracing is forbidden, the start of a program is not worth a warning. */
	return silent_for < (state.tracer->may_trace ? state.grace : GRACE_TIME);
}

static int preload__start(const struct recording_plan *plan, const struct workload *workload,
			  struct sink *sink)
{
	state.sink = sink;
	state.sample = xcalloc(1, sample_size());
	state.tracer = ptrace_source__start(&state.fallback, workload, sink, is_left_out);
	if (!state.tracer)
		return -EPERM;
	state.settings.recorder = getpid();
	state.channel->settings = state.settings;
	state.channel->is_open = true;
	/* brtype_start() waits for this. */
	if (!workload->argv)
		dprintf(STDOUT_FILENO, "%s", state.path);
	return 0;
}

static void note_program(struct traced_thread *thread, const struct channel_sample *sample)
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
		task_log__event(state.sink, thread, TASK_EXEC, sample->time);
	} else if (renamed) {
		task_log__event(state.sink, thread, TASK_RENAMED, sample->time);
	}
}

static void write_sample(struct traced_thread *thread, const struct channel_sample *sample)
{
	struct perfdata_sample record = {
		.misc = PERF_RECORD_MISC_USER,
		.ip = sample->ip,
		.period = state.settings.period,
		.pid = sample->pid,
		.tid = sample->tid,
		.chain_size = state.settings.call_chains ? sample->chain.nr : 0,
		.chain = state.settings.call_chains ? (const u8 *)sample->chain.ips : NULL,
		.nr_entries = sample->nr_entries,
		.entries = (const u8 *)sample->entries,
	};
	const struct channel_mapping *mapping;
	struct writer_id id;

	note_program(thread, sample);
	id = task_log__id(thread, sample->time);
	for (mapping = sample->mappings; mapping < sample->mappings + sample->nr_mappings;
	     mapping++)
		task_log__describe(state.sink, thread->process, id,
				   &(struct code_mapping){
					   mapping->vma, xstrdup(sample->names + mapping->name) });
	record.time = id.time;
	state.nr_samples += sink__sample(state.sink, &record, state.settings.depth);
}

/* A stray store of the program's must not make us crash, or write a damaged file. */
static bool is_sound(struct channel_sample *sample)
{
	u32 i;

	sample->comm[sizeof(sample->comm) - 1] = '\0';
	sample->names[sizeof(sample->names) - 1] = '\0';
	if (sample->nr_entries > state.settings.depth ||
	    sample->nr_mappings > CHANNEL_MAX_MAPPINGS ||
	    sample->chain.nr > ARRAY_SIZE(sample->chain.ips) || sample->time > clock__now())
		return false;
	for (i = 0; i < sample->nr_mappings; i++)
		if (sample->mappings[i].name >= sizeof(sample->names) ||
		    sample->mappings[i].vma.start >= sample->mappings[i].vma.end)
			return false;
	return (pid_t)sample->pid > 0 && (pid_t)sample->tid > 0;
}

static void take_sample(unsigned int slot)
{
	const struct tasks *tasks = &state.tracer->tasks;
	struct channel_sample *sample = state.sample;
	struct traced_thread *thread, gone_thread = {};
	struct traced_process gone = {};

	memcpy(sample, channel__slot(state.channel, &state.settings, slot), sample_size());
	state.channel->states[slot] = SLOT_FREE;
	if (!is_sound(sample)) {
		state.channel->lost++;
		return;
	}
	thread = tasks__find_thread(tasks, (pid_t)sample->tid);
	if (thread && thread->process->pid == (pid_t)sample->pid) {
		write_sample(thread, sample);
		return;
	}
	/* It has come and gone between two of our looks. */
	gone_thread.tid = (pid_t)sample->tid;
	gone_thread.process = tasks__find_process(tasks, (pid_t)sample->pid) ?: &gone;
	gone.pid = (pid_t)sample->pid;
	gone.maps = maps__new();
	write_sample(&gone_thread, sample);
	task_log__forget(&gone);
	maps__delete(gone.maps);
}

static int compare_times(const void *left, const void *right)
{
	return COMPARE(((const struct ready_slot *)left)->time,
		       ((const struct ready_slot *)right)->time);
}

static void drain(void)
{
	struct channel *channel = state.channel;
	unsigned int slot, lost;

	state.ready.nr = 0;
	for (slot = 0; slot < state.settings.nr_slots; slot++) {
		unsigned int owner = channel->states[slot];

		if (owner == SLOT_READY)
			array__push(&state.ready,
				    (struct ready_slot){
					    channel__slot(channel, &state.settings, slot)->time,
					    slot });
		/* Its thread was killed in the middle of a sample. */
		else if (owner != SLOT_FREE && getpgid((pid_t)owner) < 0)
			atomic_compare_exchange_strong(&channel->states[slot], &owner, SLOT_FREE);
	}
	if (state.ready.nr) {
		state.last_sample = clock__now();
		tasks__find_new(&state.tracer->tasks);
	}
	array__sort(&state.ready, compare_times);
	array__for_each(ready, &state.ready)
		take_sample(ready->slot);
	lost = atomic_exchange(&channel->lost, 0);
	if (lost)
		sink__lose_samples(state.sink, (struct writer_id){ .time = clock__now() }, lost);
}

static void preload__collect(int control, u64 deadline)
{
	bool is_idle = clock__now() - state.last_sample > NSEC_PER_SEC;
	u64 next = clock__now() + (is_idle ? IDLE_DRAIN_PERIOD : DRAIN_PERIOD);

	ptrace_source.collect(control, min(deadline, next));
	drain();
}

static void preload__describe_again(void)
{
	ptrace_source.describe_again();
}

static void preload__let_go(void)
{
	u64 by_ptrace;

	state.channel->is_open = false;
	drain();
	ptrace_source.let_go();
	by_ptrace = state.sink->samples - min(state.sink->samples, state.nr_samples);
	if (by_ptrace > state.sink->samples / 10 && by_ptrace >= 5)
		state.sink->remark = xasprintf(
			"ptrace took %llu of the samples, with %u entries at most, in programs that do not run the preload library",
			by_ptrace, state.fallback.depth);
}

const struct record_source preload_source = {
	.name = "preload",
	.plan = preload__plan,
	.prepare = preload__prepare,
	.start = preload__start,
	.collect = preload__collect,
	.describe_again = preload__describe_again,
	.let_go = preload__let_go,
};
