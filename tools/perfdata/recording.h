/* SPDX-License-Identifier: GPL-2.0 */
/* A perf.data file, pipe or folder that is open for reading: everything but its records. */
#ifndef BRTYPE_TOOLS_PERFDATA_RECORDING_H
#define BRTYPE_TOOLS_PERFDATA_RECORDING_H

#include "tools/base/array.h"
#include "tools/binary/build_id.h"
#include "tools/perfdata/event.h"
#include "tools/perfdata/input.h"

#define PERFDATA_MAX_ATTR_SIZE	  4096 /* the kernel takes no more than a page */
#define PERFDATA_MAX_SECTION_SIZE (256 << 20) /* of those that are read into memory */

#define PERFDATA_UNKNOWN_END (~0ULL)

/* A run of records. A folder, from perf record --threads, has several. */
struct perfdata_part {
	struct input input;
	u64 start;
	u64 end; /* PERFDATA_UNKNOWN_END if the records run to the end of the input */
};

struct perfdata_listed_id;

/**
 * struct perfdata_recording - an open recording
 * @name: for messages
 * @parts: the first also holds the header
 * @big_endian: the writer's byte order
 * @pipe_format: there are no sections. The records tell of the events and features.
 * @unfinished: the writer never completed the header, so there are no features
 * @has_all_features: it is a file, and every feature that its header names is there
 * @header: a file's header, in this machine's byte order
 * @features: where a file's features are, by number; the offset of a missing one is 0
 * @events: the events that are known so far
 * @arch: the recording machine's CPU as uname names it, or NULL
 * @build_ids: by path
 */
struct perfdata_recording {
	const char *name;
	ARRAY_OF(struct perfdata_part) parts;
	bool big_endian;
	bool pipe_format;
	bool unfinished;
	bool has_all_features;
	struct perfdata_file_header header;
	struct perfdata_section features[PERFDATA_FEATURE_BITS];
	struct perfdata_events events;
	char *arch;
	struct perfdata_listed_id *build_ids;
};

#endif /* BRTYPE_TOOLS_PERFDATA_RECORDING_H */
