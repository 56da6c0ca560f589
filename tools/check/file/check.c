// SPDX-License-Identifier: GPL-2.0
#include "tools/base/ktap.h"
#include "tools/check/file/check.h"
#include "tools/check/file/stack.h"

#define SHOWN_BINARIES 8

/* Signals, and interrupts in the kernel, explain a gap in one of this many ranges at most. */
#define RANGES_PER_SIGNAL    8
#define RANGES_PER_INTERRUPT 50

/* Likewise for text that the kernel has patched since the sample */
#define BRANCHES_PER_PATCH 50

static const struct {
	const char *name;
	const char *unit;
	const char *untested; /* why there can be nothing to test in a file with entries */
} tests[NR_FILE_TESTS] = {
	[TEST_FORMAT] = { "records are well formed", "records", "no records" },
	[TEST_VALUES] = { "entries hold legal values", "entries", "no entries" },
	[TEST_SOURCES] = { "sources are branches", "entries", "no code to compare with" },
	[TEST_TYPES] = { "types match the code", "entries", "no saved type with code to compare" },
	[TEST_TARGETS] = { "targets match the code", "entries", "no code to compare with" },
	[TEST_RANGES] = { "ranges between entries are possible", "ranges",
			  "no two entries are neighbouring branches" },
};

static const char *const oddity_names[NR_ODDITIES] = {
	[ODD_LONG_SAMPLE] = "samples with bytes after their known fields",
	[ODD_EMPTY_STACK] = "empty stacks",
	[ODD_EMPTY_ENTRY] = "empty entries",
	[ODD_LOST_ADDRESS] = "entries that lack a source or a target",
	[ODD_REPEATED] = "stacks that repeat their newest entry",
	[ODD_KERNEL] = "kernel addresses although the kernel was excluded",
	[ODD_EXCEPTION] = "interrupts, faults and aborts",
	[ODD_FUSED] = "sources at the first half of a fused pair",
	[ODD_NOT_TAKEN] = "branches that were not taken, or only in speculation",
	[ODD_UNTYPED] = "entries without the type that was asked for",
	[ODD_RAW_TYPE] = "types in the encoding of Intel's architectural LBR",
	[ODD_SIGNAL] = "gaps in the stacks of a program that handles signals",
	[ODD_KERNEL_GAP] = "gaps in kernel code, where interrupts are not logged",
	[ODD_STALE] = "gaps beside entries that are left over from another process",
	[ODD_PATCHED] =
		"kernel branches that were patched between the sample and the copy of the text",
	[ODD_UNPATCHED_FILE] =
		"branches in patched code that cannot be judged without the text that ran",
};

/* A later kernel may add fields. Whole entries too many are a count that does not fit. */
static void test_size(struct file_check *check)
{
	const struct perfdata_sample *sample = &check->session.sample;
	const struct perfdata_record *record = &check->session.record;

	if (!sample->surplus)
		return;
	if (!perfdata_event__has_stacks(sample->event) || sample->surplus % PERFDATA_ENTRY_SIZE ||
	    sample->event->sample_type >= PERF_SAMPLE_MAX)
		check->oddities[ODD_LONG_SAMPLE]++;
	else
		file_result__add_fault(
			&check->results[TEST_FORMAT],
			xasprintf(
				"record %llu at offset %#llx (sample %llu): bad size: it counts %u entries and has room for %zu",
				record->number, record->offset, check->nr_samples,
				sample->nr_entries,
				sample->nr_entries + sample->surplus / PERFDATA_ENTRY_SIZE));
}

static int test_records(struct file_check *check)
{
	struct session *session = &check->session;
	struct file_result *format = &check->results[TEST_FORMAT];
	int ret;

	while ((ret = session__next(session)) > 0) {
		format->nr_tested++;
		if (session->record.type != PERF_RECORD_SAMPLE)
			continue;
		check->nr_samples++;
		check->nr_entries += session->sample.nr_entries;
		test_size(check);
		if (perfdata_event__has_stacks(session->sample.event))
			file_check__stack(check);
	}
	if (ret == -EBADMSG) {
		format->nr_tested++;
		file_result__add_fault(format,
				       xasprintf("%s; the rest cannot be read", session->error));
		return 0;
	}
	if (ret)
		session__complain(session);
	else if (!check->nr_samples)
		session__warn_of_no_samples(session);
	return ret;
}

/* The faults of @part are harmless if there is one in @per_fault at most. */
static void settle(struct file_check *check, enum file_test test, enum file_test part,
		   u64 per_fault, enum oddity oddity)
{
	struct file_result *all = &check->results[test], *result = &check->results[part];
	size_t i;

	all->nr_tested += test == TEST_RANGES ? result->nr_tested : result->nr_faults;
	if (per_fault && result->nr_faults <= result->nr_tested / per_fault + 1) {
		check->oddities[oddity] = result->nr_faults;
		return;
	}
	for (i = 0; i < result->nr_faults && i < SHOWN_FAULTS; i++)
		file_result__add_fault(all, xstrdup(result->faults[i]));
	all->nr_faults += result->nr_faults - i;
}

static void print_binaries(const struct binaries *binaries)
{
	size_t nr = 0;

	array__for_each(item, &binaries->all) {
		const struct binary *binary = *item;
		char *reason;

		if (binary->is_jit)
			continue;
		if (binary->state == BINARY_FOUND && !binary->build_id.size)
			ktap_diag("trusted without a build-id in the recording: %s",
				  binary->image->path);
		if (binary->state == BINARY_FOUND || (binary->kernel && !binary->build_id.size) ||
		    binary->state == BINARY_UNMAPPED || ++nr > SHOWN_BINARIES)
			continue;
		reason = binary__explain(binary);
		ktap_diag("not compared with its code: %s", reason);
		free(reason);
	}
	if (nr > SHOWN_BINARIES)
		ktap_diag("not compared with their code: %zu more binaries", nr - SHOWN_BINARIES);
}

static void print_result(const struct file_check *check, enum file_test test)
{
	const struct file_result *result = &check->results[test];
	size_t i;

	for (i = 0; i < result->nr_faults && i < SHOWN_FAULTS; i++)
		ktap_diag("%s", result->faults[i]);

	if (result->nr_faults)
		ktap_result(false, "%s: not in %llu of %llu %s", tests[test].name,
			    result->nr_faults, result->nr_tested, tests[test].unit);
	else if (result->nr_tested)
		ktap_result(true, "%s: %llu %s", tests[test].name, result->nr_tested,
			    tests[test].unit);
	else if (test == TEST_FORMAT)
		ktap_result(true, "%s: there are none", tests[test].name);
	else
		ktap_skip(tests[test].name,
			  check->nr_entries ? tests[test].untested : "no branch stacks");
}

static int print_findings(struct file_check *check)
{
	size_t i;

	settle(check, TEST_RANGES, TEST_USER_RANGES, check->saw_signal ? RANGES_PER_SIGNAL : 0,
	       ODD_SIGNAL);
	settle(check, TEST_RANGES, TEST_KERNEL_RANGES, RANGES_PER_INTERRUPT, ODD_KERNEL_GAP);
	settle(check, TEST_SOURCES, TEST_PATCH_SITES, BRANCHES_PER_PATCH, ODD_PATCHED);

	ktap_begin(NR_FILE_TESTS);
	ktap_diag("samples: %llu", check->nr_samples);
	ktap_diag("entries: %llu", check->nr_entries);
	for (i = 0; i < NR_ODDITIES; i++)
		if (check->oddities[i])
			ktap_diag("harmless: %llu %s", check->oddities[i], oddity_names[i]);
	print_binaries(check->session.binaries);
	for (i = 0; i < NR_FILE_TESTS; i++)
		print_result(check, i);
	return ktap_end();
}

int file_check__run(const char *path, struct binaries *binaries)
{
	struct file_check check = {};
	int ret = session__open(&check.session, path, binaries);
	size_t test, i;

	if (ret)
		return ret;
	ret = test_records(&check) ?: print_findings(&check);

	for (test = 0; test < NR_FILE_RESULTS; test++)
		for (i = 0; i < SHOWN_FAULTS; i++)
			free(check.results[test].faults[i]);
	tally__exit(&check.ranges);
	session__close(&check.session);
	return ret;
}
