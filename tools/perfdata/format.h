/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The layout of perf.data, beyond what <linux/perf_event.h> says. Every number
 * is in the byte order of the machine that wrote it.
 *
 * A file is a perfdata_file_header and the sections that it points to. A table
 * of perfdata_sections follows the data at once, one for each feature bit in
 * rising order. A pipe is a perfdata_pipe_header and then records alone.
 */
#ifndef BRTYPE_TOOLS_PERFDATA_FORMAT_H
#define BRTYPE_TOOLS_PERFDATA_FORMAT_H

#include "lib/base.h"
#include "uapi/brtype.h"

/* Linux 5.10's header lacks these. Macros also hide a newer one's enumerators, of equal values. */
#define PERF_FORMAT_LOST	   (1U << 4)
#define PERF_SAMPLE_DATA_PAGE_SIZE (1U << 22)
#define PERF_SAMPLE_CODE_PAGE_SIZE (1U << 23)
#ifndef PERF_SAMPLE_WEIGHT_TYPE
#define PERF_SAMPLE_WEIGHT_TYPE (PERF_SAMPLE_WEIGHT | 1U << 24)
#endif
#ifndef PERF_RECORD_MISC_MMAP_BUILD_ID
#define PERF_RECORD_MISC_MMAP_BUILD_ID (1 << 14)
#endif

#define PERFDATA_MAGIC 0x32454c4946524550ULL /* "PERFILE2" on a little-endian machine */

#define PERFDATA_FEATURE_BITS  256
#define PERFDATA_BUILD_ID_SIZE 20
#define PERFDATA_RECORD_MAX    0xffff /* perf_event_header.size has 16 bits */

/* A string in a feature is a u32 length and the text, padded with NULs to a multiple of this. */
#define PERFDATA_NAME_ALIGN 64

struct perfdata_section {
	u64 offset;
	u64 size;
};

struct perfdata_pipe_header {
	u64 magic;
	u64 size; /* of this header, which tells a pipe from a file */
};

/* An element of @attrs is a perf_event_attr and then the section that holds its u64 ids. */
struct perfdata_file_header {
	u64 magic;
	u64 size;
	u64 attr_size; /* of an element of @attrs */
	struct perfdata_section attrs;
	struct perfdata_section data;
	struct perfdata_section event_types; /* unused */
	u64 features[PERFDATA_FEATURE_BITS / 64]; /* an array of the writer's longs */
};

enum perfdata_feature {
	PERFDATA_FEATURE_TRACING_DATA = 1,
	PERFDATA_FEATURE_BUILD_ID = 2, /* perfdata_build_id records */
	PERFDATA_FEATURE_HOSTNAME = 3, /* string */
	PERFDATA_FEATURE_OSRELEASE = 4, /* string */
	PERFDATA_FEATURE_VERSION = 5, /* string */
	PERFDATA_FEATURE_ARCH = 6, /* string, as from uname -m */
	PERFDATA_FEATURE_NRCPUS = 7, /* u32 available, u32 online */
	PERFDATA_FEATURE_CMDLINE = 11, /* u32 count, strings */
	/* u32 count, u32 attr size; then for each: attr, u32 id count, string, u64 ids */
	PERFDATA_FEATURE_EVENT_DESC = 12,
	PERFDATA_FEATURE_BRANCH_STACK = 15, /* empty */
	PERFDATA_FEATURE_AUXTRACE = 18, /* the file offsets of the AUXTRACE records */
	PERFDATA_FEATURE_DIR_FORMAT = 24, /* u64 version: the records are in files data.N */
	PERFDATA_FEATURE_COMPRESSED = 27,
};

/* The records that perf adds to the kernel's. They have no sample_id at the end. */
enum perfdata_record_type {
	PERFDATA_RECORD_USER_START = 64,
	PERFDATA_RECORD_ATTR = 64, /* attr, u64 ids */
	PERFDATA_RECORD_TRACING_DATA = 66, /* u32 size of a payload that follows the record */
	PERFDATA_RECORD_BUILD_ID = 67,
	/* No later record is older than those before the previous record of this type. */
	PERFDATA_RECORD_FINISHED_ROUND = 68,
	PERFDATA_RECORD_AUXTRACE = 71, /* u64 size of a payload that follows the record */
	PERFDATA_RECORD_EVENT_UPDATE = 78, /* u64 kind, u64 id, value */
	PERFDATA_RECORD_FEATURE = 80, /* u64 feature, its section */
	PERFDATA_RECORD_COMPRESSED = 81, /* the next part of one zstd stream of records */
	PERFDATA_RECORD_FINISHED_INIT = 82,
	PERFDATA_RECORD_COMPRESSED2 = 83, /* u64 size, then as above, then padding */
};

#define PERFDATA_EVENT_UPDATE_NAME 2

#define PERFDATA_MISC_LOST_SAMPLES_BPF (1 << 15)

/* In the header of a perfdata_build_id: @size is set. Otherwise zeros pad a short id. */
#define PERFDATA_MISC_BUILD_ID_SIZE (1 << 15)

struct perfdata_build_id {
	struct perf_event_header header; /* misc has the PERF_RECORD_MISC_* level */
	s32 pid; /* -1, or the guest's process */
	u8 id[PERFDATA_BUILD_ID_SIZE];
	u8 size;
	u8 reserved[3];
	char path[]; /* padded with NULs to PERFDATA_NAME_ALIGN */
};

/* The kernel's records. A name is padded with NULs to 8 bytes, and a sample_id may follow. */

struct perfdata_mmap {
	struct perf_event_header header;
	u32 pid, tid;
	u64 start, len, pgoff;
	char path[];
};

struct perfdata_mmap2 {
	struct perf_event_header header;
	u32 pid, tid;
	u64 start, len, pgoff;
	union {
		struct {
			u32 major, minor;
			u64 inode, generation;
		};
		struct { /* with PERF_RECORD_MISC_MMAP_BUILD_ID */
			u8 build_id_size;
			u8 reserved[3];
			u8 build_id[PERFDATA_BUILD_ID_SIZE];
		};
	};
	u32 prot, flags;
	char path[];
};

struct perfdata_comm {
	struct perf_event_header header;
	u32 pid, tid;
	char comm[];
};

/* PERF_RECORD_FORK and PERF_RECORD_EXIT */
struct perfdata_task {
	struct perf_event_header header;
	u32 pid, ppid;
	u32 tid, ptid;
	u64 time;
};

#endif /* BRTYPE_TOOLS_PERFDATA_FORMAT_H */
