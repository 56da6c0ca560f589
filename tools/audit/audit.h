/* SPDX-License-Identifier: GPL-2.0 */
/* Testing a recording's branch stacks against the ABI and against the code that ran. */
#ifndef BRTYPE_TOOLS_AUDIT_AUDIT_H
#define BRTYPE_TOOLS_AUDIT_AUDIT_H

#include "tools/profile/tally.h"
#include "tools/session/branch.h"

#define AUDIT_SHOWN_FAULTS 5

enum audit_test {
	AUDIT_FORMAT,
	AUDIT_VALUES,
	AUDIT_SOURCES,
	AUDIT_TYPES,
	AUDIT_TARGETS,
	AUDIT_RANGES,
	NR_AUDIT_TESTS,

	/* Whether their faults count under AUDIT_RANGES is known only at the end. */
	AUDIT_USER_RANGES = NR_AUDIT_TESTS,
	AUDIT_KERNEL_RANGES,
	NR_AUDIT_RESULTS,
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
	NR_ODDITIES,
};

struct audit_result {
	u64 nr_tested;
	u64 nr_faults;
	char *faults[AUDIT_SHOWN_FAULTS];
};

/**
 * struct audit - the findings for one recording
 * @session: the recording
 * @nr_samples: of all events
 * @nr_entries: empty ones too
 * @results: by test
 * @oddities: how often each was seen
 * @saw_signal: a stack shows a signal handler's start or end
 * @ranges: each distinct one, with its verdict as the note
 */
struct audit {
	struct session session;
	u64 nr_samples;
	u64 nr_entries;
	struct audit_result results[NR_AUDIT_RESULTS];
	u64 oddities[NR_ODDITIES];
	bool saw_signal;
	struct tally ranges;
};

/*
 * Test the recording at @path and print the findings as KTAP. Return KSFT_PASS
 * or KSFT_FAIL, or after a message a negative errno if it cannot be read.
 */
int audit__run(const char *path, struct binaries *binaries);

/* Test the current sample's stack. */
void audit__stack(struct audit *audit);

/* Count a fault in entry @index of the current sample. */
__printf(4, 5) void audit__fault(struct audit *audit, enum audit_test test, unsigned int index,
				 const char *format, ...);

#endif /* BRTYPE_TOOLS_AUDIT_AUDIT_H */
