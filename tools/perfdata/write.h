/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing a recording, ours or a copy of another, as a stream and in constant memory.
 *
 * A file is readable after every flush. The first failure to write is kept in
 * @error, later records are dropped, and writer__finish() saves what it can.
 * What a pipe does not take at once waits in a buffer, so that a slow reader
 * keeps nobody waiting as long as samples are left out when that is full.
 */
#ifndef BRTYPE_TOOLS_PERFDATA_WRITE_H
#define BRTYPE_TOOLS_PERFDATA_WRITE_H

#include <sys/types.h>

#include "tools/perfdata/sample.h"
#include "tools/perfdata/write_features.h"

/* What every event has, with sample_id_all. It may add PERF_SAMPLE_CPU and PERF_SAMPLE_CALLCHAIN. */
#define WRITER_SAMPLE_TYPE                                                          \
	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | \
	 PERF_SAMPLE_BRANCH_STACK)

/* For the sample_id that ends every record but a sample */
struct writer_id {
	u32 pid, tid;
	u64 time;
};

/* @size is the number of bytes written. */
struct writer {
	int error;
	u64 size;
	bool has_samples;

	int fd;
	bool is_pipe;
	struct features features;
	struct sections sections;
	size_t sent;
	size_t buffered;
	bool in_round;
	u8 *buffer;
	struct compressor *compressor;
};

/*
 * Start a recording on @fd, in perf's pipe format if @is_pipe. What @features points to must last.
 * The writer is zeroed, or has finished an earlier recording.
 */
int writer__begin(struct writer *writer, int fd, bool is_pipe, const struct features *features);

/* What the file would hold if all were written out, but for records that wait to be compressed */
static inline u64 writer__size(const struct writer *writer)
{
	return writer->size + writer->buffered - writer->sent;
}

/* Whether a sample can be added without a wait for the reader of a pipe. */
bool writer__has_room(struct writer *writer);

/* Write the fields that our event has. The chain and the entries are in this machine's byte order. */
void writer__sample(struct writer *writer, const struct perfdata_sample *sample);

/* @map's header.misc and fields are set. @id, which may be empty, is that of the mapped file. */
void writer__mmap(struct writer *writer, const struct perfdata_mmap2 *map, const char *path,
		  const struct build_id *id, u64 time);

/* The kernel's own @map has the address of a @symbol as its offset. For a module that is "". */
void writer__kernel_mmap(struct writer *writer, const struct perfdata_mmap *map, const char *path,
			 const char *symbol, const struct build_id *id);

void writer__comm(struct writer *writer, struct writer_id id, const char *comm, bool exec);

/* @type is PERF_RECORD_FORK or PERF_RECORD_EXIT. */
void writer__task(struct writer *writer, u32 type, struct writer_id id, pid_t parent);
void writer__lost_samples(struct writer *writer, struct writer_id id, u64 lost);

/* A record from the kernel, as it is. */
void writer__copy(struct writer *writer, const struct perfdata_record *record);

/* Write out what is buffered. No later record may be older than those before the last call. */
void writer__end_round(struct writer *writer);

/* Complete the recording, close its descriptor and return @error. Later records go nowhere. */
int writer__finish(struct writer *writer);

/*
 * For a copy: start a recording that @writer->sections describe, add bytes in its byte order, and
 * complete it. Sections may be added until then. The first and the last return @error.
 */
int writer__open(struct writer *writer, int fd, bool is_pipe);
void writer__put(struct writer *writer, const u8 *bytes, size_t size, bool compressed);
int writer__close(struct writer *writer);

#endif /* BRTYPE_TOOLS_PERFDATA_WRITE_H */
