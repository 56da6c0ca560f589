// SPDX-License-Identifier: GPL-2.0
/* Events with a BPF program, for which the core prepares a sample before the module sees it. */
#include <errno.h>
#include <linux/bpf.h>
#include <pthread.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "selftests/brtype/harness/sampler.h"
#include "tools/base/ktap.h"
#include "tools/check/machine/probe.h"
#include "tools/check/machine/workload.h"
#include "tools/live/event.h"

#define ENTRIES 2000

static const struct bpf_case {
	const char *name;
	u64 fields;
} cases[] = {
	{ "alone", 0 },
	{ "after a call chain and raw data", PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW },
	{ "before a dump that fills the sample", PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER },
};

/* The core writes a sample if the program returns 1. */
static int load_program(int result)
{
	const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0, .imm = result },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insns = (unsigned long)code;
	attr.insn_cnt = ARRAY_SIZE(code);
	attr.license = (unsigned long)"GPL";
	return syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
}

static bool attach(int fd, int result)
{
	int program = load_program(result);

	return program >= 0 && !ioctl(fd, PERF_EVENT_IOC_SET_BPF, program) && !close(program);
}

/* The main thread's stack can be too near the end of memory for a dump that fills a sample. */
static void *test_stack(void *argument)
{
	const struct bpf_case *c = argument;
	struct probe probe = { .attr = sampler__attr(BRTYPE_SOURCE_AUTO),
			       .fields = c->fields,
			       .selected = BIT(PERF_BR_MAX) - 1,
			       .wanted = ENTRIES };
	bool observed = event__pmu_value("caps/hardware") > 0;
	int fd;

	probe.attr.config |= BRTYPE_DEPTH_MAX << BRTYPE_CONFIG_DEPTH_SHIFT;
	probe.attr.branch_sample_type |= PERF_SAMPLE_BRANCH_HW_INDEX;
	probe.computed = !observed;
	fd = probe__open(&probe);
	ktap_result(fd >= 0 && attach(fd, 1) && !probe__sample(&probe, fd) &&
			    probe__is_faultless(&probe) &&
			    (observed || probe.deepest == BRTYPE_DEPTH_MAX),
		    "the stack, %s", c->name);
	close(fd);
	return NULL;
}

static void *work(void *unused)
{
	workload_run(2000000);
	return NULL;
}

/* Count the typed stacks of a thread that has inherited the event and its program. */
static int count_inherited_stacks(int result)
{
	struct perf_event_attr attr = sampler__attr(BRTYPE_SOURCE_AUTO);
	const struct stack_sample *sample;
	struct sampler sampler;
	pthread_t thread;
	int count = -1;

	attr.inherit = 1;
	sampler__open(&sampler, &attr, 0, sched_getcpu());
	if (attach(sampler.fd, result) && !pthread_create(&thread, NULL, work, NULL)) {
		pthread_join(thread, NULL);
		for (count = 0; (sample = sampler__next(&sampler));)
			count +=
				sample->tid != sample->pid && sample->nr && sample->entries[0].type;
	}
	sampler__close(&sampler);
	return count;
}

int main(void)
{
	cpu_set_t one_cpu;
	pthread_t thread;
	size_t i;

	/* Before Linux 5.11, programs count against this limit, which a ring buffer uses up. */
	setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY });
	if (load_program(0) < 0 && (errno == ENOSYS || (errno == EPERM && geteuid()))) {
		ktap_begin(1);
		ktap_skip("BPF", errno == ENOSYS ? "this kernel has no BPF" : "needs root");
		return ktap_end();
	}
	CPU_ZERO(&one_cpu);
	CPU_SET(sched_getcpu(), &one_cpu);
	sched_setaffinity(0, sizeof(one_cpu), &one_cpu);

	ktap_begin(ARRAY_SIZE(cases) + 2);
	for (i = 0; i < ARRAY_SIZE(cases); i++)
		if (!pthread_create(&thread, NULL, test_stack, (void *)&cases[i]))
			pthread_join(thread, NULL);
	ktap_result(count_inherited_stacks(1) > 0, "a thread inherits the program and gets stacks");
	ktap_result(count_inherited_stacks(0) == 0, "the program can drop samples");
	return ktap_end();
}
