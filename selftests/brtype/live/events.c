// SPDX-License-Identifier: GPL-2.0
/* perf_event_open() on a loaded module: what is refused, and that the core's features work. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftests/brtype/harness/clock.h"
#include "selftests/brtype/harness/sampler.h"
#include "tools/base/ktap.h"
#include "tools/check/machine/workload.h"
#include "tools/live/event.h"

#define BRANCH(name) PERF_SAMPLE_BRANCH_##name
#define DEPTH(n)     ((u64)(n) << BRTYPE_CONFIG_DEPTH_SHIFT)
#define SOURCE(n)    ((u64)(n) << BRTYPE_CONFIG_SOURCE_SHIFT)
#define EVENT(n)     ((u64)(n) << BRTYPE_CONFIG_EVENT_SHIFT)

#define WORK_MS	    60
#define PATIENCE_MS 10000

static const struct refusal {
	const char *name;
	int error;
	u64 config, config1, config2;
	u64 request;
} refusals[] = {
	{ "depth 257", EINVAL, DEPTH(257) },
	{ "an unknown source", EINVAL, SOURCE(3) },
	{ "an unknown event", EINVAL, EVENT(200) },
	{ "a reserved bit of config", EINVAL, BIT_ULL(40) },
	{ "config2", EINVAL, .config2 = 1 },
	{ "two sampling events", EINVAL, EVENT(1), .config1 = 0xc4 },
	{ "a sampling event for the look-ahead", EINVAL, SOURCE(1) | EVENT(1) },
	{ "save_type alone", EINVAL, .request = BRANCH(TYPE_SAVE) },
	{ "stack", EOPNOTSUPP, .request = BRANCH(CALL_STACK) },
	{ "abort_tx", EOPNOTSUPP, .request = BRANCH(ABORT_TX) },
	{ "no_tx", EOPNOTSUPP, .request = BRANCH(ANY) | BRANCH(NO_TX) },
};

/* Zero if the event opens. */
static int open_error(struct perf_event_attr *attr)
{
	int fd = event__open(attr, 0, -1);

	return fd < 0 ? -fd : close(fd);
}

static void test_refusal(const struct refusal *refusal)
{
	struct perf_event_attr attr = sampler__attr(BRTYPE_SOURCE_AUTO);
	int error;

	attr.config = refusal->config;
	attr.config1 = refusal->config1;
	attr.config2 = refusal->config2;
	attr.branch_sample_type = refusal->request ?: attr.branch_sample_type;
	error = open_error(&attr);
	if (!ktap_result(error == refusal->error, "refused: %s", refusal->name))
		ktap_diag("got '%s'", strerror(error));
}

static bool sources_match_sysfs(void)
{
	struct perf_event_attr ahead = sampler__attr(BRTYPE_SOURCE_LOOKAHEAD);
	struct perf_event_attr hardware = sampler__attr(BRTYPE_SOURCE_HARDWARE);

	return open_error(&ahead) == (event__pmu_value("caps/lookahead") ? 0 : EOPNOTSUPP) &&
	       open_error(&hardware) == (event__pmu_value("caps/hardware") ? 0 : EOPNOTSUPP);
}

static void *work(void *unused)
{
	u64 end = thread_milliseconds() + WORK_MS;

	while (thread_milliseconds() < end)
		workload_run(20000);
	return NULL;
}

static bool is_typed(const struct stack_sample *sample)
{
	return sample->nr && sample->entries[0].type;
}

/* Empty the buffer. A @tid of 0 is any thread but this one. */
static bool saw_typed_stack(struct sampler *sampler, pid_t tid)
{
	const struct stack_sample *sample;
	bool seen = false;

	while ((sample = sampler__next(sampler)))
		seen |= is_typed(sample) &&
			(tid ? sample->tid == (u32)tid : sample->tid != (u32)gettid());
	return seen;
}

static bool samples_this_thread(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	u64 deadline = thread_milliseconds() + PATIENCE_MS;
	struct sampler sampler;
	bool seen = false;

	sampler__open(&sampler, attr, pid, cpu);
	while (!seen && thread_milliseconds() < deadline) {
		work(NULL);
		seen = saw_typed_stack(&sampler, gettid());
	}
	sampler__close(&sampler);
	return seen;
}

static bool frequency(struct perf_event_attr *attr)
{
	attr->freq = 1;
	attr->sample_freq = 500;
	return samples_this_thread(attr, 0, -1);
}

static bool whole_cpu(struct perf_event_attr *attr)
{
	return samples_this_thread(attr, -1, sched_getcpu());
}

static bool k_beside_u(struct perf_event_attr *attr)
{
	attr->branch_sample_type |= BRANCH(KERNEL);
	return samples_this_thread(attr, 0, -1);
}

static bool threads_and_grandchildren_inherit(struct perf_event_attr *attr)
{
	struct sampler sampler;
	pthread_t thread;
	bool seen;

	attr->inherit = 1;
	sampler__open(&sampler, attr, 0, sched_getcpu());
	seen = !pthread_create(&thread, NULL, work, NULL) && !pthread_join(thread, NULL) &&
	       saw_typed_stack(&sampler, 0);
	if (!fork()) {
		if (!fork())
			work(NULL);
		_exit(wait(NULL) < 0);
	}
	wait(NULL);
	seen &= saw_typed_stack(&sampler, 0);
	sampler__close(&sampler);
	return seen;
}

/* POWER's driver refuses this bit, and fork() fails if it is asked about the child's event. */
static bool hw_index_is_inherited(struct perf_event_attr *attr)
{
	int fd;
	pid_t child;

	attr->inherit = 1;
	attr->branch_sample_type |= BRANCH(HW_INDEX);
	fd = event__open(attr, 0, -1);
	child = fork();
	if (!child)
		_exit(0);
	return !close(fd) && wait(NULL) > 0;
}

static bool child_outlives_the_descriptor(struct perf_event_attr *attr)
{
	int fd, status;

	attr->inherit = 1;
	fd = event__open(attr, 0, -1);
	if (!fork()) {
		close(fd);
		work(NULL);
		_exit(0);
	}
	usleep(WORK_MS * 1000 / 2);
	return !close(fd) && wait(&status) > 0 && !status;
}

static bool enable_on_exec(struct perf_event_attr *attr)
{
	struct sampler sampler;
	bool early, late;
	pid_t child = fork();

	if (!child) {
		raise(SIGSTOP);
		work(NULL);
		raise(SIGSTOP);
		execl("/proc/self/exe", "events", "work", NULL);
		_exit(1);
	}
	attr->disabled = 1;
	attr->enable_on_exec = 1;
	waitpid(child, NULL, WUNTRACED);
	sampler__open(&sampler, attr, child, -1);
	kill(child, SIGCONT);
	waitpid(child, NULL, WUNTRACED);
	early = sampler__next(&sampler);
	kill(child, SIGCONT);
	wait(NULL);
	late = saw_typed_stack(&sampler, child);
	sampler__close(&sampler);
	return !early && late;
}

static bool in_group(struct perf_event_attr *attr, bool leads)
{
	struct perf_event_attr clock = {
		.size = sizeof(clock),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.exclude_kernel = 1,
	};
	struct perf_event_attr *first = leads ? attr : &clock, *second = leads ? &clock : attr;
	struct sampler sampler;
	int leader, member;
	u64 count = 0;
	bool passed;

	first->disabled = 1;
	leader = event__open(first, 0, -1);
	member = syscall(SYS_perf_event_open, second, 0, -1, leader, 0);
	sampler.fd = leads ? leader : member;
	if (ring__map(&sampler.ring, sampler.fd, 65536))
		return false;
	ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
	work(NULL);
	passed = saw_typed_stack(&sampler, gettid()) &&
		 read(leads ? member : leader, &count, sizeof(count)) > 0 && count;
	close(leads ? member : leader);
	sampler__close(&sampler);
	return passed;
}

static bool leader_of_a_group(struct perf_event_attr *attr)
{
	return in_group(attr, true);
}

static bool member_of_a_group(struct perf_event_attr *attr)
{
	return in_group(attr, false);
}

static bool counts_without_a_stack(struct perf_event_attr *attr)
{
	u64 count = 0;
	int fd;

	attr->sample_type = 0;
	attr->sample_period = 0;
	fd = event__open(attr, 0, -1);
	work(NULL);
	return read(fd, &count, sizeof(count)) > 0 && !close(fd) && count;
}

static bool refresh_limit_and_signal(struct perf_event_attr *attr)
{
	u64 deadline = thread_milliseconds() + PATIENCE_MS;
	struct timespec no_wait = {};
	unsigned int samples = 0;
	struct sampler sampler;
	sigset_t sigio;

	sigemptyset(&sigio);
	sigaddset(&sigio, SIGIO);
	sigprocmask(SIG_BLOCK, &sigio, NULL);
	attr->disabled = 1;
	sampler__open(&sampler, attr, 0, -1);
	fcntl(sampler.fd, F_SETOWN, getpid());
	fcntl(sampler.fd, F_SETFL, O_ASYNC);
	ioctl(sampler.fd, PERF_EVENT_IOC_REFRESH, 3);
	while (samples < 3 && thread_milliseconds() < deadline) {
		work(NULL);
		while (sampler__next(&sampler))
			samples++;
	}
	work(NULL);
	samples += !!sampler__next(&sampler);
	sampler__close(&sampler);
	return samples == 3 && sigtimedwait(&sigio, NULL, &no_wait) == SIGIO;
}

/* The head of such a buffer counts down from 0, and points at the newest record. */
static bool write_backward(struct perf_event_attr *attr)
{
	const struct perf_event_mmap_page *control;
	const struct stack_sample *newest;
	struct sampler sampler;
	bool passed;

	attr->write_backward = 1;
	sampler__open(&sampler, attr, 0, -1);
	work(NULL);
	ioctl(sampler.fd, PERF_EVENT_IOC_DISABLE, 0);
	control = sampler.ring.control;
	newest = (const void *)control + control->data_offset +
		 control->data_head % control->data_size;
	passed = (s64)control->data_head < 0 && newest->header.type == PERF_RECORD_SAMPLE &&
		 newest->header.size == sizeof(*newest) + newest->nr * sizeof(newest->entries[0]);
	sampler__close(&sampler);
	return passed;
}

/* The driver has one array for all events on a CPU. */
static bool neighbours_keep_their_stacks(struct perf_event_attr *attr)
{
	struct perf_event_attr other = *attr;
	const struct stack_sample *sample;
	struct sampler calls, all;
	u64 i, types[2] = {};

	attr->branch_sample_type ^= BRANCH(ANY) | BRANCH(CALL);
	sampler__open(&calls, attr, 0, -1);
	sampler__open(&all, &other, 0, -1);
	work(NULL);
	work(NULL);
	while ((sample = sampler__next(&calls)))
		for (i = 0; i < sample->nr; i++)
			types[0] |= BIT(sample->entries[i].type);
	while ((sample = sampler__next(&all)))
		for (i = 0; i < sample->nr; i++)
			types[1] |= BIT(sample->entries[i].type);
	sampler__close(&calls);
	sampler__close(&all);
	return types[0] == BIT(PERF_BR_CALL) && (types[1] & BIT(PERF_BR_RET));
}

/* The core refuses the second event after our event_init() has taken it. */
static bool hundred_opens_and_failures(struct perf_event_attr *attr)
{
	struct perf_event_attr bad = *attr;
	int i;

	bad.aux_output = 1;
	for (i = 0; i < 100; i++)
		if (open_error(attr) || !open_error(&bad))
			return false;
	return true;
}

static int references(void)
{
	FILE *file = fopen("/sys/module/brtype/refcnt", "r");
	int count;

	if (!file)
		return -1;
	if (fscanf(file, "%d", &count) != 1)
		count = -1;
	fclose(file);
	return count;
}

/* An event is freed a moment after its last descriptor is closed. */
static bool references_come_to(int expected)
{
	int ms;

	for (ms = 0; ms < PATIENCE_MS && references() != expected; ms += 10)
		usleep(10000);
	return references() == expected;
}

/* No other program may be using the module. The core refuses @bad after the module took it. */
static bool each_event_holds_the_module_once(struct perf_event_attr *attr)
{
	struct perf_event_attr bad = *attr;
	bool passed = references_come_to(0);
	pid_t child;
	int fd;

	attr->inherit = 1;
	fd = event__open(attr, 0, -1);
	passed &= references() == 1;
	child = fork();
	if (!child)
		_exit(pause());
	passed &= references() == 2;
	kill(child, SIGKILL);
	wait(NULL);
	close(fd);

#ifdef __x86_64__
	/* The core refuses the vector registers by another path. */
	attr->sample_type |= PERF_SAMPLE_REGS_INTR;
	attr->sample_regs_intr = GENMASK_ULL(33, 32);
	passed &= open_error(attr) != 0;
#endif
	bad.aux_output = 1;
	return open_error(&bad) && references_come_to(0) && passed;
}

#define TEST(function, root)              \
	{                                 \
#function, function, root \
	}

static const struct {
	const char *name;
	bool (*run)(struct perf_event_attr *attr);
	bool needs_root;
} tests[] = {
	TEST(frequency, false),
	TEST(whole_cpu, true),
	TEST(k_beside_u, true),
	TEST(threads_and_grandchildren_inherit, false),
	TEST(hw_index_is_inherited, false),
	TEST(child_outlives_the_descriptor, false),
	TEST(enable_on_exec, false),
	TEST(leader_of_a_group, false),
	TEST(member_of_a_group, false),
	TEST(counts_without_a_stack, false),
	TEST(refresh_limit_and_signal, false),
	TEST(write_backward, false),
	TEST(neighbours_keep_their_stacks, false),
	TEST(hundred_opens_and_failures, false),
	TEST(each_event_holds_the_module_once, false),
};

int main(int argc, char **argv)
{
	cpu_set_t one_cpu;
	size_t i;

	if (argc > 1)
		return !!work(NULL);

	CPU_ZERO(&one_cpu);
	CPU_SET(sched_getcpu(), &one_cpu);
	sched_setaffinity(0, sizeof(one_cpu), &one_cpu);

	ktap_begin(ARRAY_SIZE(refusals) + 1 + ARRAY_SIZE(tests));
	for (i = 0; i < ARRAY_SIZE(refusals); i++)
		test_refusal(&refusals[i]);
	ktap_result(sources_match_sysfs(), "a source opens if, and only if, sysfs offers it");
	for (i = 0; i < ARRAY_SIZE(tests); i++) {
		struct perf_event_attr attr = sampler__attr(BRTYPE_SOURCE_AUTO);

		if (tests[i].needs_root && geteuid())
			ktap_skip(tests[i].name, "needs root");
		else
			ktap_result(tests[i].run(&attr), "%s", tests[i].name);
	}
	return ktap_end();
}
