// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>

#include "tools/audit/audit.h"
#include "tools/ktap/ktap.h"

#define SHOWN_BINARIES 8

/* Signals, and interrupts in the kernel, explain a gap in one of this many ranges at most. */
#define RANGES_PER_SIGNAL    8
#define RANGES_PER_INTERRUPT 50

static const struct {
	const char *name;
	const char *unit;
	const char *untested; /* why there can be nothing to test in a file with entries */
} tests[NR_AUDIT_TESTS] = {
	[AUDIT_FORMAT] = { "records are well formed", "records", "no records" },
	[AUDIT_VALUES] = { "entries hold legal values", "entries", "no entries" },
	[AUDIT_SOURCES] = { "sources are branches", "entries", "no code to compare with" },
	[AUDIT_TYPES] = { "types match the code", "entries", "no saved type with code to compare" },
	[AUDIT_TARGETS] = { "targets match the code", "entries", "no code to compare with" },
	[AUDIT_RANGES] = { "ranges between entries are possible", "ranges",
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
};

/* Takes over @text. */
static void keep_fault(struct audit_result *result, char *text)
{
	if (result->nr_faults < AUDIT_SHOWN_FAULTS)
		result->faults[result->nr_faults] = text;
	else
		free(text);
	result->nr_faults++;
}

void audit__fault(struct audit *audit, enum audit_test test, unsigned int index, const char *format,
		  ...)
{
	struct branch branch = session__branch(&audit->session, index);
	const struct perfdata_record *record = &audit->session.record;
	char reason[256], *source;
	va_list args;

	if (audit->results[test].nr_faults >= AUDIT_SHOWN_FAULTS) {
		audit->results[test].nr_faults++;
		return;
	}
	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);

	source = place__describe(branch.from);
	keep_fault(
		&audit->results[test],
		xasprintf(
			"record %llu at offset %#llx (sample %llu), entry %u, %#llx -> %#llx, from %s in %s: %s",
			record->number, record->offset, audit->nr_samples, index, branch.entry.from,
			branch.entry.to, source, binary__name(branch.from.binary), reason));
	free(source);
}

/* A later kernel may add fields. Whole entries too many are a count that does not fit. */
static void test_size(struct audit *audit)
{
	const struct perfdata_sample *sample = &audit->session.sample;
	const struct perfdata_record *record = &audit->session.record;

	if (!sample->surplus)
		return;
	if (!perfdata_event__has_stacks(sample->event) || sample->surplus % PERFDATA_ENTRY_SIZE ||
	    sample->event->sample_type >= PERF_SAMPLE_MAX)
		audit->oddities[ODD_LONG_SAMPLE]++;
	else
		keep_fault(
			&audit->results[AUDIT_FORMAT],
			xasprintf(
				"record %llu at offset %#llx (sample %llu): bad size: it counts %u entries and has room for %zu",
				record->number, record->offset, audit->nr_samples,
				sample->nr_entries,
				sample->nr_entries + sample->surplus / PERFDATA_ENTRY_SIZE));
}

static int test_records(struct audit *audit)
{
	struct session *session = &audit->session;
	struct audit_result *format = &audit->results[AUDIT_FORMAT];
	int ret;

	while ((ret = session__next(session)) > 0) {
		format->nr_tested++;
		if (session->record.type != PERF_RECORD_SAMPLE)
			continue;
		audit->nr_samples++;
		audit->nr_entries += session->sample.nr_entries;
		test_size(audit);
		if (perfdata_event__has_stacks(session->sample.event))
			audit__stack(audit);
	}
	if (ret == -EBADMSG) {
		format->nr_tested++;
		keep_fault(format, xasprintf("%s; the rest cannot be read", session->error));
		return 0;
	}
	if (ret)
		session__complain(session);
	else if (!audit->nr_samples)
		session__warn_of_no_samples(session);
	return ret;
}

static void settle_ranges(struct audit *audit, enum audit_test part, u64 ranges_per_gap,
			  enum oddity oddity)
{
	struct audit_result *all = &audit->results[AUDIT_RANGES], *result = &audit->results[part];
	size_t i;

	all->nr_tested += result->nr_tested;
	if (ranges_per_gap && result->nr_faults <= result->nr_tested / ranges_per_gap + 1) {
		audit->oddities[oddity] = result->nr_faults;
		return;
	}
	for (i = 0; i < result->nr_faults && i < AUDIT_SHOWN_FAULTS; i++)
		keep_fault(all, xstrdup(result->faults[i]));
	all->nr_faults += result->nr_faults - i;
}

static void print_binaries(const struct binaries *binaries)
{
	size_t nr = 0;

	array__for_each(item, &binaries->all) {
		const struct binary *binary = *item;
		char *reason;

		if (binary->state == BINARY_FOUND && !binary->build_id.size)
			ktap_diag("trusted without a build-id in the recording: %s",
				  binary->image->path);
		if (binary->state == BINARY_FOUND || binary->state == BINARY_KERNEL ||
		    binary->state == BINARY_UNMAPPED || ++nr > SHOWN_BINARIES)
			continue;
		reason = binary__explain(binary);
		ktap_diag("not compared with its code: %s", reason);
		free(reason);
	}
	if (nr > SHOWN_BINARIES)
		ktap_diag("not compared with their code: %zu more binaries", nr - SHOWN_BINARIES);
}

static void print_result(const struct audit *audit, enum audit_test test)
{
	const struct audit_result *result = &audit->results[test];
	size_t i;

	for (i = 0; i < result->nr_faults && i < AUDIT_SHOWN_FAULTS; i++)
		ktap_diag("%s", result->faults[i]);

	if (result->nr_faults)
		ktap_result(false, "%s: not in %llu of %llu %s", tests[test].name,
			    result->nr_faults, result->nr_tested, tests[test].unit);
	else if (result->nr_tested)
		ktap_result(true, "%s: %llu %s", tests[test].name, result->nr_tested,
			    tests[test].unit);
	else if (test == AUDIT_FORMAT)
		ktap_result(true, "%s: there are none", tests[test].name);
	else
		ktap_skip(tests[test].name,
			  audit->nr_entries ? tests[test].untested : "no branch stacks");
}

static int print_findings(struct audit *audit)
{
	size_t i;

	settle_ranges(audit, AUDIT_USER_RANGES, audit->saw_signal ? RANGES_PER_SIGNAL : 0,
		      ODD_SIGNAL);
	settle_ranges(audit, AUDIT_KERNEL_RANGES, RANGES_PER_INTERRUPT, ODD_KERNEL_GAP);

	ktap_begin(NR_AUDIT_TESTS);
	ktap_diag("samples: %llu", audit->nr_samples);
	ktap_diag("entries: %llu", audit->nr_entries);
	for (i = 0; i < NR_ODDITIES; i++)
		if (audit->oddities[i])
			ktap_diag("harmless: %llu %s", audit->oddities[i], oddity_names[i]);
	print_binaries(audit->session.binaries);
	for (i = 0; i < NR_AUDIT_TESTS; i++)
		print_result(audit, i);
	return ktap_end();
}

int audit__run(const char *path, struct binaries *binaries)
{
	struct audit audit = {};
	int ret = session__open(&audit.session, path, binaries);
	size_t test, i;

	if (ret)
		return ret;
	ret = test_records(&audit) ?: print_findings(&audit);

	for (test = 0; test < NR_AUDIT_RESULTS; test++)
		for (i = 0; i < AUDIT_SHOWN_FAULTS; i++)
			free(audit.results[test].faults[i]);
	tally__exit(&audit.ranges);
	session__close(&audit.session);
	return ret;
}
