/* SPDX-License-Identifier: GPL-2.0 */
/* A walk over a recording's records in file order, in fixed memory. Several can go on at once. */
#ifndef BRTYPE_TOOLS_PERFDATA_CURSOR_H
#define BRTYPE_TOOLS_PERFDATA_CURSOR_H

#include <zstd.h>

#include "tools/perfdata/record.h"
#include "tools/perfdata/recording.h"

/* What one compressed record may hold. perf puts at most one ring buffer in it. */
#define PERFDATA_MAX_INFLATED_SIZE (256 << 20)

/* The bytes from @start to @end are still to be used. */
struct perfdata_window {
	u8 *bytes;
	size_t start;
	size_t end;
};

/**
 * struct perfdata_cursor - a position in a recording
 * @recording: the recording
 * @part: index of the part that is being read
 * @offset: where in the part the next record starts
 * @nr_records: how many have been returned
 * @file: bytes from @offset on
 * @inflated: decompressed bytes
 * @zstd: the part's stream
 * @deflated: the unused bytes of the latest compressed record
 * @deflated_offset: where that record starts
 * @inflated_size: how much has come out of it
 * @inflating: more may come out of it
 * @cut_off: the records ended before they should
 * @error: what is wrong, after a failure
 */
struct perfdata_cursor {
	struct perfdata_recording *recording;
	size_t part;
	u64 offset;
	u64 nr_records;
	struct perfdata_window file;
	struct perfdata_window inflated;
	ZSTD_DStream *zstd;
	ZSTD_inBuffer deflated;
	u64 deflated_offset;
	u64 inflated_size;
	bool inflating;
	bool cut_off;
	char *error;
};

void perfdata_cursor__init(struct perfdata_cursor *cursor, struct perfdata_recording *recording);
void perfdata_cursor__exit(struct perfdata_cursor *cursor);

/*
 * Fetch the next record, which lasts until the next call. Compressed records
 * are replaced by what they hold. Return 1, 0 at the end, or a negative errno
 * with @cursor->error set: -EBADMSG for damage, -E2BIG past a limit.
 */
int perfdata_cursor__next(struct perfdata_cursor *cursor, struct perfdata_record *record);

/* Set @cursor->error to say what is wrong with @record, and return @err. */
__printf(4, 5) int perfdata_cursor__fail(struct perfdata_cursor *cursor,
					 const struct perfdata_record *record, int err,
					 const char *format, ...);

#endif /* BRTYPE_TOOLS_PERFDATA_CURSOR_H */
