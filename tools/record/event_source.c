// SPDX-License-Identifier: GPL-2.0
/* The sources that are perf events: the hardware and the module. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/base/clock.h"
#include "tools/base/message.h"
#include "tools/live/event.h"
#include "tools/live/proc.h"
#include "tools/live/ring.h"
#include "tools/record/kernel_maps.h"
#include "tools/record/processes.h"

#define HARDWARE_FREQUENCY  4000
#define LOOKAHEAD_FREQUENCY 1000

#define LEVELS (PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_KERNEL)

/* What an ordinary user may lock for each CPU, by default */
#define RING_SIZE (512 * 1024)

/* A ring cannot wake us once the thread that it was opened for has ended. */
#define DRAIN_PERIOD (10 * NSEC_PER_MSEC)

/* @fds has the event that owns each CPU's ring, and then the workload's control. */
static struct {
	struct perf_event_attr attr;
	struct perfdata_events events;
	unsigned int depth;
	unsigned int max_depth;
	struct retype *retype;
	struct sink *sink;
	struct kernel_maps kernel;
	const struct target *target;
	int nr_cpus;
	struct ring *rings;
	struct pollfd *fds;
	bool any_hung_up;
} state;

static int try_event(const struct perf_event_attr *wanted)
{
	struct perf_event_attr attr = *wanted;
	int fd;

	attr.disabled = 1;
	fd = event__open(&attr, 0, -1);
	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

static void plan_rate(const struct record_request *request, u64 default_frequency,
		      struct perf_event_attr *attr)
{
	attr->freq = !request->period;
	attr->sample_period = request->period;
	if (attr->freq)
		attr->sample_freq =
			min(request->frequency ?: default_frequency, event__max_frequency());
}

/* All branches at the event's levels, without types */
static u64 plain_filter(const struct perf_event_attr *attr)
{
	return (attr->branch_sample_type & LEVELS) | PERF_SAMPLE_BRANCH_ANY;
}

static char *why_forbidden(const struct recording_plan *plan)
{
	if (plan->target->system_wide)
		return event__why_forbidden(EVENT_ALL_TASKS);
	return event__why_forbidden(plan->attr.exclude_kernel ? EVENT_OWN_USER_CODE :
								EVENT_OWN_KERNEL_CODE);
}

/* Whether the CPU's own driver takes an event that is like @attr, but has this @filter. */
static bool cpu_accepts(const struct perf_event_attr *attr, u64 filter)
{
	struct perf_event_attr probe = *attr;

	probe.branch_sample_type = filter;
	/* Without branch hardware, the module would answer in the CPU's name. */
	return event__pmu_value("caps/hardware") && !try_event(&probe);
}

static char *plain_hardware__plan(const struct record_request *request, struct recording_plan *plan)
{
	char *forbidden = why_forbidden(plan);

	plan->attr.type = PERF_TYPE_HARDWARE;
	plan->attr.config = PERF_COUNT_HW_CPU_CYCLES;
	plan_rate(request, HARDWARE_FREQUENCY, &plan->attr);
	plan->summary = "observed by the CPU and typed from the binaries";
	plan->max_depth = request->depth;
	plan->needs_typing = true;
	if (forbidden || cpu_accepts(&plan->attr, plain_filter(&plan->attr)))
		return forbidden;
	return xstrdup("the CPU gives no branch stacks");
}

static char *hardware__plan(const struct record_request *request, struct recording_plan *plan)
{
	char *refusal = plain_hardware__plan(request, plan);

	plan->summary = "observed by the CPU";
	plan->needs_typing = false;
	if (refusal)
		return refusal;
	/* POWER's driver can accept save_type beside "any", and then fill in no type. */
	if (!cpu_accepts(&plan->attr, PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL |
					      PERF_SAMPLE_BRANCH_TYPE_SAVE))
		return xstrdup("the CPU's driver gives no branch types");
	if (!cpu_accepts(&plan->attr, request->branch_sample_type))
		return xstrdup("the CPU's driver refuses this filter");
	return NULL;
}

/* Beside user space, the module would take the kernel's level and ignore it. */
static bool sees_kernel(struct perf_event_attr attr)
{
	attr.config = 0;
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_ANY;
	return !try_event(&attr);
}

static char *module__plan(const struct record_request *request, struct recording_plan *plan)
{
	bool observed = event__pmu_value("caps/hardware") > 0;
	int type = event__pmu_value("type");
	char *forbidden;
	int err;

	if (type < 0)
		return xstrdup("the brtype module is not loaded");
	if (request->depth > BRTYPE_DEPTH_MAX)
		return xasprintf("the module's stacks have %d entries at most", BRTYPE_DEPTH_MAX);
	forbidden = why_forbidden(plan);
	if (forbidden)
		return forbidden;
	plan->attr.type = type;
	plan->attr.config = request->depth << BRTYPE_CONFIG_DEPTH_SHIFT;
	if (request->call_chains && !observed)
		plan->attr.config |= BRTYPE_CONFIG_END_CHAIN;
	plan_rate(request, observed ? HARDWARE_FREQUENCY : LOOKAHEAD_FREQUENCY, &plan->attr);
	plan->is_computed = !observed;
	plan->summary = observed ? "observed by the CPU" : "computed by look-ahead";
	plan->stack.depth = observed ? 0 : request->depth ?: BRTYPE_DEPTH_DEFAULT;
	if (!plan->attr.exclude_kernel && !sees_kernel(plan->attr))
		return xstrdup(
			"the module does not look into a kernel that is locked down, is real-time or has encrypted memory");
	err = try_event(&plan->attr);
	if (err == -EOPNOTSUPP && (plan->attr.config & BRTYPE_CONFIG_END_CHAIN))
		return xstrdup("the module's call chains need Linux 6.1");
	return err ? xasprintf("the module refuses this event (%s)", strerror(-err)) : NULL;
}

static int map_ring(int cpu, int fd)
{
	size_t size;
	int err = 0;

	/* Other recordings may have used some of the allowance. */
	for (size = RING_SIZE; size >= RING_SIZE / 8; size /= 2) {
		err = ring__map(&state.rings[cpu], fd, size);
		if (err != -EPERM && err != -ENOMEM)
			break;
	}
	if (err) {
		pr_err("cannot map a perf buffer: %s; raise kernel.perf_event_mlock_kb, or use --source ptrace",
		       strerror(-err));
		return -ECANCELED;
	}
	state.fds[cpu] = (struct pollfd){ fd, POLLIN, 0 };
	return 0;
}

/* An inherited event can only be mapped if it is bound to one CPU. */
static int open_on_cpus(int (*open_event)(struct perf_event_attr *, int, int), int whom)
{
	int cpu, err = 0;

	for (cpu = 0; !err && cpu < state.nr_cpus; cpu++) {
		int fd = target__has_cpu(state.target, cpu) ? open_event(&state.attr, whom, cpu) :
							      -ENODEV;

		/* The CPU is offline or of a kind without this event, or the thread has ended. */
		if (fd == -ENODEV || fd == -ENOENT || fd == -ESRCH)
			continue;
		if (fd < 0)
			err = fd;
		else if (!state.rings[cpu].control)
			err = map_ring(cpu, fd);
		else if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, state.fds[cpu].fd))
			err = -errno;
	}
	return err;
}

static int open_thread(pid_t tid, void *arg)
{
	return open_on_cpus(event__open, tid);
}

static int open_cgroup(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int err = fd < 0 ? -errno : open_on_cpus(event__open_cgroup, fd);

	if (fd >= 0)
		close(fd);
	return err;
}

/* Among all processes, some have ended and some are closed to us. */
static int describe_any_process(pid_t pid, void *arg)
{
	processes__describe(pid);
	return 0;
}

static int open_system(void)
{
	const char *cgroup = state.target->cgroup;
	int cpu, err = cgroup ? open_cgroup(cgroup) : open_on_cpus(event__open, -1);

	for (cpu = 0; !err && cpu < state.nr_cpus; cpu++)
		if (state.rings[cpu].control)
			return proc__for_each_process(describe_any_process, NULL);
	if (err != -ECANCELED)
		pr_err("cannot record these CPUs%s: %s", cgroup ? " in this cgroup" : "",
		       err    ? strerror(-err) :
		       cgroup ? "it lacks the perf_event controller, or they are offline" :
				"they are offline");
	return -ECANCELED;
}

/* Since Linux 5.12 the kernel can name the very file that is being mapped. */
static void ask_for_build_ids(struct perf_event_attr *attr)
{
	struct perf_event_attr wanted = *attr;

	event__set_flag(&wanted, ATTR_BUILD_ID);
	if (!try_event(&wanted))
		*attr = wanted;
}

static int open_task(pid_t id)
{
	struct proc_status status = { .pid = id };
	int err;

	if (state.target->are_threads)
		err = proc__status(id, &status) ?: open_thread(id, NULL);
	else
		err = proc__for_each_thread(id, open_thread, NULL);
	if (target__is_command(state.target))
		processes__follow(id);
	else
		err = err ?: processes__describe(status.pid);
	if (err && err != -ECANCELED)
		pr_err("cannot record process %d: %s%s", status.pid, strerror(-err),
		       err == -EMFILE ? "; raise 'ulimit -n'" :
		       err == -EACCES ? "; run this as the process's owner or as root" :
					"");
	return err;
}

static int event__start(const struct recording_plan *plan, const struct workload *workload,
			struct sink *sink)
{
	int cpu, err = 0;

	state.attr = plan->attr;
	state.attr.disabled = state.attr.enable_on_exec = target__is_command(plan->target);
	state.attr.ksymbol = !state.attr.exclude_kernel;
	state.attr.watermark = 1;
	state.attr.wakeup_watermark = RING_SIZE / 16;
	if (plan->needs_typing) {
		state.retype = retype__new(plan->attr.branch_sample_type);
		state.attr.branch_sample_type = plain_filter(&plan->attr);
	}
	ask_for_build_ids(&state.attr);
	perfdata_events__add(&state.events, (const u8 *)&state.attr, sizeof(state.attr),
			     &(struct parser){ .big_endian = HOST_BIG_ENDIAN });
	state.depth = plan->stack.depth;
	state.max_depth = plan->max_depth;
	state.sink = sink;
	state.target = plan->target;
	processes__init(sink, state.retype, plan->target->system_wide);
	state.nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	state.rings = xcalloc(state.nr_cpus, sizeof(*state.rings));
	state.fds = xcalloc(state.nr_cpus + 1, sizeof(*state.fds));
	for (cpu = 0; cpu < state.nr_cpus; cpu++)
		state.fds[cpu].fd = -1;

	proc__raise_file_limit();
	if (!state.attr.exclude_kernel)
		kernel_maps__begin(&state.kernel, &sink->writer);
	if (state.target->system_wide)
		return open_system();
	if (target__is_command(state.target))
		return open_task(workload->pid);
	array__for_each(id, &state.target->ids)
		err = err ?: open_task(*id);
	return err;
}

static void take_sample(const struct perfdata_record *record)
{
	struct perfdata_sample sample;

	if (perfdata_sample__parse(&sample, &state.events, record)) {
		state.sink->lost++;
		return;
	}
	processes__see(&sample);
	kernel_maps__see(&state.kernel, &sample);
	if (state.max_depth)
		sample.nr_entries = min(sample.nr_entries, state.max_depth);
	if (state.retype)
		retype__hold(state.retype, &sample);
	else
		sink__sample(state.sink, &sample, state.depth);
}

static void take_side_band(const struct perfdata_record *record)
{
	u64 time = perfdata_sample_id__time(&state.events, record);
	struct parser body = perfdata_record__body(record);
	u32 pid;

	switch (record->type) {
	case PERF_RECORD_MMAP2:
		processes__take_mmap(record, time);
		return;
	case PERF_RECORD_FORK:
		pid = parser__u32(&body);
		processes__follow((pid_t)pid);
		if (state.retype)
			retype__fork(state.retype, pid, parser__u32(&body), time);
		break;
	case PERF_RECORD_EXIT:
		processes__forget((pid_t)parser__u32(&body));
		break;
	case PERF_RECORD_COMM:
		if (state.retype && (record->misc & PERF_RECORD_MISC_COMM_EXEC))
			retype__exec(state.retype, parser__u32(&body), time);
		break;
	case PERF_RECORD_LOST:
		parser__u64(&body); /* the event's id */
		fallthrough;
	case PERF_RECORD_LOST_SAMPLES:
		state.sink->lost += parser__u64(&body);
		break;
	default:
		break;
	}
	writer__copy(&state.sink->writer, record);
}

static void drain(void)
{
	struct perfdata_record record;
	int cpu;

	for (cpu = 0; cpu < state.nr_cpus; cpu++) {
		size_t taken = 0;

		/* One busy CPU must not keep us from the others. */
		while (state.rings[cpu].control && taken < 2 * RING_SIZE &&
		       ring__next(&state.rings[cpu], &record)) {
			taken += record.size;
			if (record.type == PERF_RECORD_SAMPLE)
				take_sample(&record);
			else
				take_side_band(&record);
		}
		if (state.fds[cpu].revents & POLLHUP) {
			state.fds[cpu].fd = -1;
			state.any_hung_up = true;
		}
	}
}

static void event__collect(int control, u64 deadline)
{
	struct timespec timeout;

	if (state.any_hung_up)
		deadline = min(deadline, clock__now() + DRAIN_PERIOD);
	timeout = clock__until(deadline);
	state.fds[state.nr_cpus] = (struct pollfd){ control, POLLIN, 0 };
	ppoll(state.fds, state.nr_cpus + 1, &timeout, NULL);
	drain();
	if (state.retype) {
		u64 newest = retype__newest(state.retype);

		/* After a second pass, no ring has a record that is older. */
		drain();
		retype__release(state.retype, newest, state.sink);
	}
}

static void event__describe_again(void)
{
	kernel_maps__describe_again(&state.kernel);
	processes__describe_again();
}

/* The events are still open, so the kernel's text is patched as it was for the samples. */
static void event__let_go(void)
{
	kernel_maps__keep_text(&state.kernel);
}

const struct record_source hardware_source = {
	.name = "hardware",
	.plan = hardware__plan,
	.start = event__start,
	.collect = event__collect,
	.describe_again = event__describe_again,
	.let_go = event__let_go,
};

const struct record_source module_source = {
	.name = "module",
	.plan = module__plan,
	.start = event__start,
	.collect = event__collect,
	.describe_again = event__describe_again,
	.let_go = event__let_go,
};

const struct record_source plain_hardware_source = {
	.name = "hardware",
	.plan = plain_hardware__plan,
	.start = event__start,
	.collect = event__collect,
	.describe_again = event__describe_again,
	.let_go = event__let_go,
};
