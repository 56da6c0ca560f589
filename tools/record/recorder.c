// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/base/alloc.h"
#include "tools/base/clock.h"
#include "tools/base/message.h"
#include "tools/live/proc.h"
#include "tools/record/keeper.h"
#include "tools/record/recorder.h"

#define ROUNDS_PER_MEASURE 5
#define ANNOUNCE_DELAY	   NSEC_PER_SEC
#define KEPT_HEAP_SIZE	   (8 << 20)

/* Best first */
static const struct record_source *const sources[] = {
	&hardware_source, &module_source, &plain_hardware_source, &preload_source, &ptrace_source,
};

int recorder__set_source(struct recorder *recorder, const char *name)
{
	size_t i;

	recorder->wanted_source = NULL;
	for (i = 0; i < ARRAY_SIZE(sources); i++)
		if (!strcmp(name, sources[i]->name))
			recorder->wanted_source = name;
	if (recorder->wanted_source || !strcmp(name, "auto"))
		return 0;
	pr_err("unknown source '%s'; the sources are auto, hardware, module, preload and ptrace",
	       name);
	return -EINVAL;
}

static char *make_plan(struct recorder *recorder, const struct record_source *source)
{
	const struct record_request *request = &recorder->request;

	recorder->plan = (struct recording_plan){
		.target = &request->target,
		.attr = {
			.size = sizeof(recorder->plan.attr),
			.sample_type = WRITER_SAMPLE_TYPE,
			.branch_sample_type = request->branch_sample_type,
			.inherit = !request->target.system_wide && !request->target.are_threads,
			.exclude_user = !(request->branch_sample_type & PERF_SAMPLE_BRANCH_USER),
			.exclude_kernel = !(request->branch_sample_type & PERF_SAMPLE_BRANCH_KERNEL),
			.exclude_hv = 1,
			.mmap = 1,
			.mmap2 = 1,
			.comm = 1,
			.comm_exec = 1,
			.task = 1,
			.sample_id_all = 1,
			.use_clockid = 1,
			.clockid = CLOCK_MONOTONIC,
		},
	};
	if (request->call_chains)
		recorder->plan.attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (request->target.system_wide)
		recorder->plan.attr.sample_type |= PERF_SAMPLE_CPU;
	return source->plan(request, &recorder->plan);
}

static void add_reason(struct recorder *recorder, char *reason)
{
	char *earlier = recorder->reason;

	if (!earlier || !strstr(earlier, reason)) {
		recorder->reason = xasprintf("%s%s%s", earlier ?: "", earlier ? "; " : "", reason);
		free(earlier);
	}
	free(reason);
}

/* Readers tell by the name how the stacks were made. */
static char *name_event(const struct recorder *recorder)
{
	const struct recording_plan *plan = &recorder->plan;

	return xasprintf("brtype-%s-%s%s:%s%s", plan->is_computed ? "computed" : "observed",
			 recorder->source->name,
			 plan->attr.config & BRTYPE_CONFIG_END_CHAIN ? "-end_chain" : "",
			 plan->attr.exclude_kernel ? "" : "k", plan->attr.exclude_user ? "" : "u");
}

static bool find_source(struct recorder *recorder)
{
	const char *wanted = recorder->wanted_source;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(sources); i++) {
		char *refusal;

		if (wanted && strcmp(wanted, sources[i]->name))
			continue;
		refusal = make_plan(recorder, sources[i]);
		if (refusal) {
			add_reason(recorder, refusal);
			continue;
		}
		if (!recorder->reason)
			recorder->reason = xstrdup(wanted ? "it was asked for" :
							    "the CPU's driver gives types");
		recorder->source = sources[i];
		recorder->coverage.module_would_help =
			sources[i] == &preload_source || sources[i] == &ptrace_source;
		recorder->event_name = name_event(recorder);
		return true;
	}
	return false;
}

static int choose_source(struct recorder *recorder)
{
	u64 *filter = &recorder->request.branch_sample_type;
	const char *wanted = recorder->wanted_source;

	if (find_source(recorder))
		return 0;
	/* As in perf, what can be had of user space is better than nothing. */
	if ((*filter & PERF_SAMPLE_BRANCH_USER) && (*filter & PERF_SAMPLE_BRANCH_KERNEL)) {
		char *reason = recorder->reason;
		bool found;

		*filter &= ~(u64)PERF_SAMPLE_BRANCH_KERNEL;
		recorder->reason = NULL;
		found = find_source(recorder);
		if (found)
			pr_warn("the kernel's branches are left out: %s", reason);
		free(reason);
		if (found)
			return 0;
	}
	if (wanted)
		pr_err("cannot use source %s: %s; --source auto picks one that works here", wanted,
		       recorder->reason);
	else
		pr_err("this machine has no source of such branch stacks: %s", recorder->reason);
	return -ENODEV;
}

/* It is measured now and then, since a process that we have attached to takes its times with it. */
static void measure_coverage(struct recorder *recorder)
{
	const struct perf_event_attr *attr = &recorder->plan.attr;
	const struct target *target = &recorder->request.target;
	struct coverage *coverage = &recorder->coverage;
	struct cpu_times times, *earlier = &recorder->earlier_times;

	if (!recorder->plan.is_computed || attr->exclude_user || target->system_wide ||
	    (target->ids.nr ? target__times(target, &times) :
			      workload__times(&recorder->workload, &times)))
		return;
	if (!coverage->period || clock__now() < recorder->sink.start)
		*earlier = times;
	coverage->period = attr->freq ? NSEC_PER_SEC / attr->sample_freq : attr->sample_period;
	coverage->user_time = times.user - min(times.user, earlier->user);
	if (attr->exclude_kernel)
		coverage->kernel_time =
			times.all - min(times.all, earlier->all + coverage->user_time);
}

static bool target_is_alive(const struct recorder *recorder)
{
	const struct target *target = &recorder->request.target;

	if (target__is_command(target))
		return proc__is_alive(recorder->workload.pid);
	return target->system_wide || target__is_alive(target);
}

static u64 end_time(const struct recorder *recorder)
{
	return recorder->duration ? recorder->sink.start + recorder->duration : ~0ULL;
}

static bool has_reached_limit(const struct recorder *recorder)
{
	u64 size = recorder->files.earlier_size + writer__size(&recorder->sink.writer);

	return clock__now() >= end_time(recorder) ||
	       (recorder->max_size && size >= recorder->max_size);
}

static int switch_file(struct recorder *recorder)
{
	struct files *files = &recorder->files;
	int err;

	recorder->workload.got_own_signal = false;
	sink__end_round(&recorder->sink);
	recorder->is_writing = false;
	err = files__finish(files, &recorder->sink.writer);
	if (!err && !recorder->quiet)
		pr_info("wrote %s", files__last(files));
	err = err ?: files__open(files) ?: files__begin(files, &recorder->sink.writer);
	recorder->is_writing = !err;
	if (!err)
		recorder->source->describe_again();
	return err;
}

/* The first line waits until it is known which source really takes the samples. */
static void announce(struct recorder *recorder, bool must_tell)
{
	const struct record_source *source = recorder->source;
	const char *stand_in = source->stand_in ? source->stand_in(must_tell) : "";

	if (recorder->source_name || !stand_in)
		return;
	recorder->source_name = stand_in[0] ? ptrace_source.name : source->name;
	if (!recorder->quiet)
		pr_info("source %s, stacks %s: %s%s%s", recorder->source_name,
			recorder->plan.summary, recorder->reason, stand_in[0] ? "; " : "",
			stand_in);
}

static int end_round(struct recorder *recorder, struct progress *progress)
{
	if (clock__now() < recorder->sink.start ||
	    (recorder->request.target.ids.nr && ++recorder->round % ROUNDS_PER_MEASURE == 0))
		measure_coverage(recorder);
	sink__end_round(&recorder->sink);
	announce(recorder, clock__now() > recorder->sink.start + ANNOUNCE_DELAY);
	if (!recorder->quiet)
		progress__update(progress, &recorder->sink);
	return workload__has_started(&recorder->workload) ? files__publish(&recorder->files) : 0;
}

static int collect(struct recorder *recorder)
{
	struct workload *workload = &recorder->workload;
	u64 deadline = clock__now() + WORKLOAD_SERVE_PERIOD;
	struct progress progress;
	int err = 0;

	progress__init(&progress);
	while (!recorder->sink.writer.error && !has_reached_limit(recorder)) {
		recorder->source->collect(workload->control, min(deadline, end_time(recorder)));
		if (!workload__serve(workload))
			break;
		if (clock__now() >= deadline) {
			deadline = clock__now() + WORKLOAD_SERVE_PERIOD;
			if (!target_is_alive(recorder))
				break;
			err = end_round(recorder, &progress) ?: err;
		}
		if (workload->got_own_signal ||
		    files__is_due(&recorder->files, &recorder->sink.writer))
			err = switch_file(recorder) ?: err;
		if (!recorder->is_writing)
			return err;
	}
	progress__clear(&progress);
	/* What came between the last round and the request to finish */
	recorder->source->collect(workload->control, 0);
	measure_coverage(recorder);
	return err;
}

static int write_summary(const struct recorder *recorder)
{
	struct output output = { .is_text = true, .option = "--summary" };
	json_object *root;
	FILE *file;

	if (!recorder->summary_path)
		return 0;
	file = output__open_stream(&output, recorder->summary_path);
	if (!file)
		return -EIO;
	root = json__begin();
	json__add_text(root, "file", files__last(&recorder->files));
	json__add_text(root, "source", recorder->source_name);
	json__add_count(root, "bytes", recorder->files.earlier_size);
	status__add_json(&recorder->sink, &recorder->coverage, root);
	json__write(root, file);
	return output__close_stream(&output, file, 0);
}

/* The user should not learn of a bad path only when the command has run. */
static int check_summary_path(const char *path)
{
	struct output output = { .is_text = true, .option = "--summary" };
	struct stat st;
	FILE *file;

	/* The reader of a FIFO would take this for the end. */
	if (!path || output__is_stdout(path) || (!stat(path, &st) && S_ISFIFO(st.st_mode)))
		return 0;
	file = output__open_stream(&output, path);
	if (!file)
		return -EIO;
	output__close_stream(&output, file, -ECANCELED);
	return 0;
}

static int finish(struct recorder *recorder, int err)
{
	struct files *files = &recorder->files;
	struct sink *sink = &recorder->sink;
	bool was_cut_short = has_reached_limit(recorder);

	if (!workload__has_started(&recorder->workload))
		return -ENOEXEC;
	announce(recorder, true);
	sink__end_round(sink);
	err = files__publish(files) ?: err;
	err = files__finish(files, &sink->writer) ?: err;
	if (sink->writer.error)
		return err;
	status__print_warnings(sink, &recorder->coverage, workload__status(&recorder->workload));
	if (!recorder->quiet)
		status__print_summary(sink, &recorder->coverage, files__last(files),
				      files->earlier_size);
	if (!recorder->quiet && was_cut_short && recorder->workload.argv)
		pr_info("the recording is complete, and the command runs on to its end");
	if (sink->entries < recorder->min_entries) {
		pr_err("the recording has %llu entries, and --min-entries asks for %llu; record for longer, or raise -F",
		       sink->entries, recorder->min_entries);
		err = err ?: -ENODATA;
	}
	return write_summary(recorder) ?: err;
}

static int record(struct recorder *recorder)
{
	const struct recording_plan *plan = &recorder->plan;
	struct sink *sink = &recorder->sink;
	int err;

	recorder->files.contents.attr = plan->attr;
	recorder->files.contents.name = recorder->event_name;
	err = files__begin(&recorder->files, &sink->writer) ?:
		      recorder->source->start(plan, &recorder->workload, sink);
	if (err)
		return err;
	announce(recorder, false);

	measure_coverage(recorder);
	recorder->is_writing = true;
	recorder->files.began = clock__now();
	sink->start = clock__now() + recorder->delay;
	workload__release(&recorder->workload);
	err = collect(recorder);
	recorder->source->let_go();
	keeper__finish();
	return recorder->is_writing ? finish(recorder, err) : err;
}

static int observe(struct workload *workload, void *arg)
{
	struct recorder *recorder = arg;
	int err;

	/* Each further arena would take 64 MB of the address space, whose limit we share with the command. */
	mallopt(M_ARENA_MAX, 1);
	/* The stacks of each round would otherwise fault their memory in anew. */
	mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_SIZE);
	err = record(recorder);
	output__abandon(&recorder->files.output);
	return -err;
}

int recorder__run(struct recorder *recorder)
{
	struct workload *workload = &recorder->workload;
	int err;

	workload__plug_standard_fds();
	recorder->request.names_source = recorder->wanted_source;
	err = check_summary_path(recorder->summary_path) ?: choose_source(recorder);
	if (!err && recorder->source->prepare)
		err = recorder->source->prepare(workload);
	err = err ?: files__open(&recorder->files);
	if (!err) {
		workload->stdout_to_stderr = output__is_stdout(recorder->files.path);
		workload->own_signal = recorder->files.rule.on_signal ? SIGUSR2 : 0;
		workload->spare_fds[0] = recorder->files.output.fd;
		workload->spare_fds[1] = recorder->files.output.unnamed;
		err = -abs(workload__run(workload, observe, recorder));
	}
	free(recorder->event_name);
	free(recorder->reason);
	return err;
}
