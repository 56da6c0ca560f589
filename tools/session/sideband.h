/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf writes each CPU's buffer in turn, so a sample can come before the record
 * of the mapping that it needs. This reader therefore reads ahead, and collects
 * everything but the samples: through all of a file, and in a pipe as far as
 * the marks of finished rounds require.
 */
#ifndef BRTYPE_TOOLS_SESSION_SIDEBAND_H
#define BRTYPE_TOOLS_SESSION_SIDEBAND_H

#include "tools/perfdata/cursor.h"
#include "tools/session/jit.h"
#include "tools/session/timeline.h"

/**
 * struct mapped_file - a name in a recording's mappings
 * @binary: set when a sample first needs it
 * @hh: of the hash table, whose key is the rest
 * @build_id: from the mapping's own record, or empty
 * @kernel: the mapping is the kernel's
 * @by_stext: it is placed by the address of _stext, and not of _text
 * @path: on the recording machine
 */
struct mapped_file {
	struct binary *binary;
	UT_hash_handle hh;
	struct build_id build_id;
	bool kernel;
	bool by_stext;
	char path[];
};

/**
 * struct sideband - the reader that goes first
 * @cursor: its position, and after a failure the reason
 * @timeline: the mappings
 * @files: their names
 * @jits: the code that processes have made
 * @nr_cleared: all is known that this many records need
 * @round_records: the number of records at the end of the latest round
 * @round_time: the newest time by then
 * @time: the newest time so far
 * @nr_lost_records: for which a ring had no room
 * @nr_lost_samples: likewise, or for any other reason. perf counts the first kind again here.
 * @done: it has reached the end, or a record that it cannot read
 * @err: 0, or the error for that record
 */
struct sideband {
	struct perfdata_cursor cursor;
	struct timeline timeline;
	struct mapped_file *files;
	struct jits jits;
	u64 nr_cleared;
	u64 round_records;
	u64 round_time;
	u64 time;
	u64 nr_lost_records;
	u64 nr_lost_samples;
	bool done;
	int err;
};

void sideband__init(struct sideband *sideband, struct perfdata_recording *recording);
void sideband__exit(struct sideband *sideband);

/* Read on until record @number is cleared, and return false if it never will be. */
bool sideband__clear(struct sideband *sideband, u64 number);

#endif /* BRTYPE_TOOLS_SESSION_SIDEBAND_H */
