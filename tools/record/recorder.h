/* SPDX-License-Identifier: GPL-2.0 */
/* Making a recording, from the choice of source to the closing line. */
#ifndef BRTYPE_TOOLS_RECORD_RECORDER_H
#define BRTYPE_TOOLS_RECORD_RECORDER_H

#include "tools/record/files.h"
#include "tools/record/source.h"
#include "tools/record/status.h"

/**
 * struct recorder - the caller sets the first group of members, and zeroes the rest
 * @wanted_source: NULL to choose the best that works here
 * @files: where it goes
 * @delay: nanoseconds without samples at the start
 * @duration: if not 0, the nanoseconds with samples
 * @max_size: if not 0, of all files together
 * @min_entries: a recording with fewer has failed
 * @summary_path: where to write the closing line's facts, or NULL
 * @quiet: print only warnings and errors
 */
struct recorder {
	struct record_request request;
	struct workload workload;
	const char *wanted_source;
	struct files files;
	u64 delay;
	u64 duration;
	u64 max_size;
	u64 min_entries;
	const char *summary_path;
	bool quiet;

	const struct record_source *source;
	struct recording_plan plan;
	const char *source_name;
	char *event_name;
	char *reason;
	struct sink sink;
	struct coverage coverage;
	struct cpu_times earlier_times;
	unsigned int round;
	bool is_writing;
};

/* Set the source by its name, or to NULL for "auto". Return 0, or -EINVAL after telling the user. */
int recorder__set_source(struct recorder *recorder, const char *name);

/*
 * Record until the workload ends. Return 0, or a negative errno that has been
 * explained. The workload's status is the command's.
 */
int recorder__run(struct recorder *recorder);

#endif /* BRTYPE_TOOLS_RECORD_RECORDER_H */
