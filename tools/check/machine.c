// SPDX-License-Identifier: GPL-2.0
/* brtype-check without arguments: test each source of typed branch stacks that this machine has. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/base/ktap.h"
#include "tools/check/machine/probe.h"
#include "tools/check/machine/workload.h"
#include "tools/check/modes.h"
#include "tools/live/event.h"

#define MAIN_ENTRIES  100000
#define OTHER_ENTRIES 1000
#define DEEP_ENTRIES  10000
#define SMALL_DEPTH   5

/* Primes, so that the samples do not keep step with the loop. */
#define PERIOD_NS     250007
#define PERIOD_CYCLES 500009

#define TYPE(name)   BIT(PERF_BR_##name)
#define BRANCH(name) PERF_SAMPLE_BRANCH_##name
#define ALL_TYPES    (BIT(PERF_BR_MAX) - 1)

struct source {
	const char *name;
	bool module;
	bool computed;
	struct perf_event_attr attr;
};

/* What each word must select is stated here anew: lib/filter.c is under test. */
static const struct filter_case {
	const char *words;
	u64 request;
	unsigned int selected;
} filters[] = {
	{ "any_call", BRANCH(ANY_CALL), TYPE(CALL) | TYPE(IND_CALL) | TYPE(COND_CALL) },
	{ "call", BRANCH(CALL), TYPE(CALL) },
	{ "ind_call", BRANCH(IND_CALL), TYPE(IND_CALL) },
	{ "any_ret", BRANCH(ANY_RETURN), TYPE(RET) | TYPE(COND_RET) },
	{ "cond", BRANCH(COND), TYPE(COND) | TYPE(COND_CALL) | TYPE(COND_RET) },
	{ "ind_jmp", BRANCH(IND_JUMP), TYPE(IND) },
	{ "call,ind_jmp", BRANCH(CALL) | BRANCH(IND_JUMP), TYPE(CALL) | TYPE(IND) },
};

static const struct size_case {
	const char *name;
	u64 fields;
} sizes[] = {
	{ "hw_index", 0 },
	{ "a call chain and raw data", PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW },
	{ "registers and a dump of the stack", PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER },
};

#define NR_COMMON_TESTS	  (4 + ARRAY_SIZE(filters))
#define NR_MODULE_TESTS	  (4 + ARRAY_SIZE(sizes))
#define NR_COMPUTED_TESTS 2

static struct probe new_probe(const struct source *source, u64 request, unsigned int selected)
{
	struct probe probe = { .attr = source->attr,
			       .selected = selected,
			       .wanted = OTHER_ENTRIES };

	probe.attr.branch_sample_type = request;
	return probe;
}

/* Return whether there is enough to judge by. */
static bool run(struct probe *probe)
{
	int err = probe__run(probe);

	if (err)
		ktap_diag("cannot use the event: %s", strerror(-err));
	else if (probe->entries < probe->wanted)
		ktap_diag("only %lu entries came, of %lu", probe->entries, probe->wanted);
	return probe->entries >= probe->wanted;
}

static bool run_is_faultless(struct probe *probe)
{
	return run(probe) && probe__is_faultless(probe);
}

static void test_any(const struct source *source)
{
	struct probe probe = new_probe(source, BRANCH(ANY) | BRANCH(TYPE_SAVE), ALL_TYPES);
	const unsigned long *faults = probe.faults;
	bool ran;

	probe.wanted = MAIN_ENTRIES;
	ran = run(&probe);
	ktap_diag(
		"%s: %lu entries, up to %u in a stack; wrong: %lu addresses, %lu types, %lu in order",
		source->name, probe.entries, probe.deepest, faults[PROBE_ADDRESS],
		faults[PROBE_TYPE], faults[PROBE_ORDER]);
	ktap_result(ran && !faults[PROBE_LAYOUT], "%s: sample layout", source->name);
	ktap_result(ran && !faults[PROBE_ORDER], "%s: newest first, with no gap", source->name);
	ktap_result(ran && !faults[PROBE_ADDRESS], "%s: addresses", source->name);
	ktap_result(ran && !faults[PROBE_TYPE] && !probe.missed, "%s: types", source->name);
}

static void test_filter(const struct source *source, const struct filter_case *filter)
{
	struct probe probe =
		new_probe(source, filter->request | BRANCH(TYPE_SAVE), filter->selected);

	ktap_result(run_is_faultless(&probe), "%s: filter %s", source->name, filter->words);
}

/* The core refuses a filter that it does not know before it asks the PMU, which has no stacks. */
static bool kernel_knows_filter(u64 filter)
{
	struct probe probe = { .attr.type = PERF_TYPE_SOFTWARE,
			       .attr.branch_sample_type = BRANCH(ANY) | filter };

	return probe__run(&probe) != -EINVAL;
}

/* The promises that the module makes and the CPUs' own drivers do not. */
static void test_module(const struct source *source)
{
	struct probe probe = new_probe(source, BRANCH(ANY), ALL_TYPES);
	char *name = xasprintf("%s: hw_index and priv", source->name);

	ktap_result(run_is_faultless(&probe), "%s: no types without save_type", source->name);

	probe = new_probe(source, BRANCH(ANY) | BRANCH(HW_INDEX) | BRANCH(PRIV_SAVE), ALL_TYPES);
	if (kernel_knows_filter(BRANCH(PRIV_SAVE)))
		ktap_result(run_is_faultless(&probe), "%s", name);
	else
		ktap_skip(name, "this kernel's entries have no priv");
	free(name);

	probe = new_probe(source, BRANCH(ANY), ALL_TYPES);
	probe.attr.config |= SMALL_DEPTH << BRTYPE_CONFIG_DEPTH_SHIFT;
	ktap_result(run_is_faultless(&probe) && probe.deepest == SMALL_DEPTH, "%s: depth",
		    source->name);

	probe = new_probe(source, BRANCH(ANY) | BRANCH(IN_TX), 0);
	probe.wanted = 0;
	ktap_result(probe__run(&probe) == -EOPNOTSUPP, "%s: filter in_tx is refused", source->name);
}

static struct probe new_deep_probe(const struct source *source, u64 request)
{
	struct probe probe = new_probe(source, BRANCH(ANY) | request, ALL_TYPES);

	probe.attr.config |= BRTYPE_DEPTH_MAX << BRTYPE_CONFIG_DEPTH_SHIFT;
	probe.computed = source->computed;
	return probe;
}

static void test_size(const struct source *source, const struct size_case *size)
{
	struct probe probe = new_deep_probe(source, BRANCH(HW_INDEX));

	probe.fields = size->fields;
	ktap_result(run_is_faultless(&probe) &&
			    (!source->computed || probe.deepest == BRTYPE_DEPTH_MAX),
		    "%s: sample size with %s", source->name, size->name);
}

/* Hardware has a depth of its own, and its samples come some way after their newest entry. */
static void test_deep_stacks(const struct source *source)
{
	struct probe probe = new_deep_probe(source, 0);
	bool ran;

	probe.wanted = DEEP_ENTRIES;
	ran = run(&probe);
	if (!ktap_result(ran && probe.deepest == BRTYPE_DEPTH_MAX, "%s: full depth", source->name))
		ktap_diag("the deepest stack has %u entries", probe.deepest);
	ktap_result(probe.starts && probe__is_faultless(&probe),
		    "%s: a deep stack begins at the sample", source->name);
}

static int test_sources(const struct source *sources, unsigned int nr)
{
	const struct source *source;
	size_t i, planned = 0;

	for (source = sources; source < sources + nr; source++)
		planned += NR_COMMON_TESTS + (source->module ? NR_MODULE_TESTS : 0) +
			   (source->computed ? NR_COMPUTED_TESTS : 0);
	ktap_begin(planned);
	for (source = sources; source < sources + nr; source++) {
		test_any(source);
		for (i = 0; i < ARRAY_SIZE(filters); i++)
			test_filter(source, &filters[i]);
		if (!source->module)
			continue;
		test_module(source);
		for (i = 0; i < ARRAY_SIZE(sizes); i++)
			test_size(source, &sizes[i]);
		if (source->computed)
			test_deep_stacks(source);
	}
	return ktap_end();
}

static struct source module_source(const char *name, int type, u64 number, u64 period)
{
	return (struct source){
		.name = name,
		.module = true,
		.computed = number == BRTYPE_SOURCE_LOOKAHEAD,
		.attr.type = type,
		.attr.config = number << BRTYPE_CONFIG_SOURCE_SHIFT,
		.attr.sample_period = period,
	};
}

static int test_module_sources(int type)
{
	struct source sources[2] = {};
	unsigned int nr = 0;

	if (event__pmu_value("caps/hardware") > 0)
		sources[nr++] =
			module_source("hardware", type, BRTYPE_SOURCE_HARDWARE, PERIOD_CYCLES);
	if (event__pmu_value("caps/lookahead") > 0)
		sources[nr++] =
			module_source("lookahead", type, BRTYPE_SOURCE_LOOKAHEAD, PERIOD_NS);
	if (nr)
		return test_sources(sources, nr);
	ktap_begin(1);
	ktap_result(false, "the module has a source");
	ktap_diag("it has turned its sources off on this kernel; 'dmesg | grep brtype' says why");
	return ktap_end();
}

static bool can_open(const struct source *source, u64 request)
{
	struct probe probe = new_probe(source, request, 0);
	int fd = probe__open(&probe);

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static const char *what_the_pmu_lacks(const struct source *stock)
{
	struct perf_event_attr attr = stock->attr;
	int fd;

	if (can_open(stock, BRANCH(ANY)))
		return "the hardware's branch stacks have no types";

	attr.size = sizeof(attr);
	attr.exclude_kernel = 1;
	fd = event__open(&attr, 0, -1);
	if (fd < 0)
		return "this machine has no hardware PMU";
	close(fd);
	return "the hardware PMU has no branch stacks";
}

static int skip(char *reason)
{
	ktap_begin(1);
	ktap_skip("live branch stacks", reason);
	free(reason);
	ktap_diag("'brtype record' can also work with no module, no PMU and no privilege");
	return ktap_end();
}

int check_machine(void)
{
	const struct source stock = {
		.name = "cycles",
		.attr.type = PERF_TYPE_HARDWARE,
		.attr.config = PERF_COUNT_HW_CPU_CYCLES,
		.attr.sample_period = PERIOD_CYCLES,
	};
	char *forbidden;
	int type;

	if (!workload_nr_branches)
		return skip(xstrdup("there is no source of branch stacks for this kind of CPU"));
	forbidden = event__why_forbidden(EVENT_OWN_USER_CODE);
	if (forbidden)
		return skip(forbidden);

	type = event__pmu_value("type");
	if (type >= 0)
		return test_module_sources(type);
	/* A driver that cannot tell direct calls from others has no types. */
	if (can_open(&stock, BRANCH(CALL) | BRANCH(TYPE_SAVE)))
		return test_sources(&stock, 1);
	return skip(xasprintf(
		"%s, and the module is not loaded; in brtype's source tree, run: make module && sudo insmod brtype.ko",
		what_the_pmu_lacks(&stock)));
}
