/* SPDX-License-Identifier: GPL-2.0 */
/* What the check of a recording has found. */
#ifndef BRTYPE_TOOLS_CHECK_FILE_FINDINGS_H
#define BRTYPE_TOOLS_CHECK_FILE_FINDINGS_H

#include "tools/analysis/tally.h"
#include "tools/session/branch.h"

#define SHOWN_FAULTS 5

enum file_test {
	TEST_FORMAT,
	TEST_VALUES,
	TEST_SOURCES,
	TEST_TYPES,
	TEST_TARGETS,
	TEST_RANGES,
	NR_FILE_TESTS,

	/* Whether their faults count under TEST_RANGES or TEST_SOURCES is known only at the end. */
	TEST_USER_RANGES = NR_FILE_TESTS,
	TEST_KERNEL_RANGES,
	TEST_PATCH_SITES,
	NR_FILE_RESULTS,
};

/* What healthy sources are known to deliver */
enum oddity {
	ODD_LONG_SAMPLE,
	ODD_EMPTY_STACK,
	ODD_EMPTY_ENTRY,
	ODD_LOST_ADDRESS,
	ODD_REPEATED,
	ODD_KERNEL,
	ODD_EXCEPTION,
	ODD_FUSED,
	ODD_NOT_TAKEN,
	ODD_UNTYPED,
	ODD_RAW_TYPE,
	ODD_SIGNAL,
	ODD_KERNEL_GAP,
	ODD_STALE,
	ODD_PATCHED,
	ODD_UNPATCHED_FILE,
	NR_ODDITIES,
};

struct file_result {
	u64 nr_tested;
	u64 nr_faults;
	char *faults[SHOWN_FAULTS];
};

/**
 * struct file_check - the findings for one recording
 * @session: the recording
 * @nr_samples: of all events
 * @nr_entries: empty ones too
 * @results: by test
 * @oddities: how often each was seen
 * @saw_signal: a stack shows a signal handler's start or end
 * @ranges: each distinct one, with its verdict as the note
 */
struct file_check {
	struct session session;
	u64 nr_samples;
	u64 nr_entries;
	struct file_result results[NR_FILE_RESULTS];
	u64 oddities[NR_ODDITIES];
	bool saw_signal;
	struct tally ranges;
};

/* Count a fault. This takes over @text. */
void file_result__add_fault(struct file_result *result, char *text);

/* Count a fault in entry @index of the current sample. */
__printf(4, 5) void file_check__fault(struct file_check *check, enum file_test test,
				      unsigned int index, const char *format, ...);

#endif /* BRTYPE_TOOLS_CHECK_FILE_FINDINGS_H */
