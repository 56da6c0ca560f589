// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/perfdata/compress.h"
#include "tools/perfdata/write.h"

#define FLUSH_SIZE (1 << 20)

/* What may wait for the reader of a pipe. The rest of the buffer is kept for other records. */
#define ROOM_FOR_SAMPLES (8 << 20)
#define BUFFER_SIZE	 (32 << 20)

/* perf decompresses a record into the room of one ring buffer, of which this is the smallest. */
#define COPY_BATCH_SIZE 8192
#define COPY_LEVEL	1 /* perf's default */

#define ID_FIELDS  (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)
#define MAX_FIELDS 6

static int write_all(struct writer *writer, const void *data, size_t size)
{
	const u8 *at = data;

	while (size) {
		ssize_t len = write(writer->fd, at, size);

		if (len < 0 && errno != EAGAIN)
			return -errno;
		if (len < 0) {
			poll(&(struct pollfd){ writer->fd, POLLOUT, 0 }, 1, -1);
			continue;
		}
		writer->size += len;
		at += len;
		size -= len;
	}
	return 0;
}

static int write_start(const struct writer *writer, u64 data_end)
{
	struct blob start = sections__file_start(&writer->sections, data_end, NULL);
	int err = pwrite(writer->fd, start.bytes, start.size, 0) < 0 ? -errno : 0;

	free(start.bytes);
	return err;
}

static void flush(struct writer *writer)
{
	if (!writer->error)
		writer->error = write_all(writer, writer->buffer + writer->sent,
					  writer->buffered - writer->sent);
	writer->sent = writer->buffered = 0;
	if (!writer->error && !writer->is_pipe)
		writer->error = write_start(writer, writer->size);
}

/*
 * Other processes may share the descriptor's flags, so it stays blocking. A pipe that
 * can be written at all takes PIPE_BUF bytes at once.
 */
static void flush_without_waiting(struct writer *writer)
{
	if (!writer->is_pipe) {
		flush(writer);
		return;
	}
	while (!writer->error && writer->sent < writer->buffered &&
	       poll(&(struct pollfd){ writer->fd, POLLOUT, 0 }, 1, 0) > 0) {
		size_t size = min(writer->buffered - writer->sent, (size_t)PIPE_BUF);

		writer->error = write_all(writer, writer->buffer + writer->sent, size);
		writer->sent += size;
	}
	if (writer->sent >= writer->buffered - writer->sent) {
		writer->buffered -= writer->sent;
		memcpy(writer->buffer, writer->buffer + writer->sent, writer->buffered);
		writer->sent = 0;
	}
}

bool writer__has_room(struct writer *writer)
{
	if (writer->buffered - writer->sent >= (writer->is_pipe ? PIPE_BUF : FLUSH_SIZE))
		flush_without_waiting(writer);
	return writer->buffered - writer->sent < ROOM_FOR_SAMPLES;
}

static u8 *reserve(struct writer *writer, size_t size)
{
	if (writer->buffered + size > BUFFER_SIZE)
		flush(writer);
	writer->buffered += size;
	return writer->buffer + writer->buffered - size;
}

/* A compressed record has no padding, so those after it are not aligned. */
static void add_unaligned(struct writer *writer, u32 type, const void *body, size_t size)
{
	const struct perf_event_header header =
		perfdata_record__header(type, size, writer->sections.big_endian);

	memcpy(mempcpy(reserve(writer, sizeof(header) + size), &header, sizeof(header)), body,
	       size);
}

static void add_compressed(const void *body, size_t size, void *writer)
{
	add_unaligned(writer, PERFDATA_RECORD_COMPRESSED, body, size);
}

/* Return a record of @size bytes, rounded up to 8, with its header set and its last word zeroed. */
static void *add_record(struct writer *writer, u32 type, u16 misc, size_t size)
{
	struct compressor *compressor = writer->compressor;
	struct perf_event_header *header;

	size = (size + 7) / 8 * 8;
	if (compressor && compressor->size + size > sizeof(compressor->batch))
		compressor__flush(compressor, add_compressed, writer);
	header =
		(void *)(compressor ? compressor->batch + compressor->size : reserve(writer, size));
	if (compressor)
		compressor->size += size;
	writer->in_round = true;
	memset((u8 *)header + size - 8, 0, 8);
	*header = (struct perf_event_header){ type, misc, size };
	return header;
}

/* Put the fields among @wanted that the event has at @at, and return their end. */
static u64 *put_fields(const struct writer *writer, u64 *at, u64 wanted,
		       const struct perfdata_sample *sample)
{
	u64 type = writer->features.attr.sample_type & wanted;

	if (type & PERF_SAMPLE_IP)
		*at++ = sample->ip;
	if (type & PERF_SAMPLE_TID)
		memcpy(at++, (u32[]){ sample->pid, sample->tid }, sizeof(*at));
	if (type & PERF_SAMPLE_TIME)
		*at++ = sample->time;
	if (type & PERF_SAMPLE_CPU)
		memcpy(at++, (u32[]){ sample->cpu, 0 }, sizeof(*at));
	if (type & PERF_SAMPLE_PERIOD)
		*at++ = sample->period;
	if (type & PERF_SAMPLE_CALLCHAIN)
		*at++ = sample->chain_size;
	return at;
}

/* @body starts with a header, of which the type and misc are set. @name may be NULL. */
static void add_side_band(struct writer *writer, const void *body, size_t size, const char *name,
			  struct writer_id id)
{
	const struct perfdata_sample sample = { .pid = id.pid, .tid = id.tid, .time = id.time };
	const struct perf_event_header *header = body;
	size_t name_size = name ? strlen(name) / 8 * 8 + 8 : 0;
	u64 fields[MAX_FIELDS];
	size_t id_size = (put_fields(writer, fields, ID_FIELDS, &sample) - fields) * sizeof(u64);
	u8 *record = add_record(writer, header->type, header->misc, size + name_size + id_size);

	memcpy(record + sizeof(*header), header + 1, size - sizeof(*header));
	if (name)
		strncpy((char *)record + size, name, name_size);
	memcpy(record + size + name_size, fields, id_size);
}

void writer__sample(struct writer *writer, const struct perfdata_sample *sample)
{
	/* An index of -1 is unknown. */
	const u64 stack_head[] = { sample->nr_entries, ~0ULL };
	bool has_index = writer->features.attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX;
	u64 fields[MAX_FIELDS];
	const struct iovec parts[] = {
		{ fields, (put_fields(writer, fields, ~0ULL, sample) - fields) * sizeof(u64) },
		{ (void *)sample->chain, sample->chain_size * sizeof(u64) },
		{ (void *)stack_head, (1 + has_index) * sizeof(u64) },
		{ (void *)sample->entries, sample->nr_entries * PERFDATA_ENTRY_SIZE },
	};
	size_t i, size = sizeof(struct perf_event_header);
	u8 *at;

	for (i = 0; i < ARRAY_SIZE(parts); i++)
		size += parts[i].iov_len;
	at = add_record(writer, PERF_RECORD_SAMPLE, sample->misc, size);
	writer->has_samples = true;
	at += sizeof(struct perf_event_header);
	for (i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i].iov_len)
			at = mempcpy(at, parts[i].iov_base, parts[i].iov_len);
}

/* List the mapping's build-id, and return whether the list at the end cannot stand for it. */
static bool needs_own_id(struct writer *writer, const char *path, const struct build_id *id)
{
	/* perf looks for a listed vDSO only in its cache. */
	if (path[0] != '/')
		return true;
	/* A pipe has no list, and the list has room for one file a path. */
	if (!sections__list_build_id(&writer->sections, PERF_RECORD_MISC_USER, path, id) ||
	    writer->is_pipe)
		return true;
	/* Only the record itself tells a binary in a memfd from a JIT's code there. */
	return !strncmp(path, "/memfd:", strlen("/memfd:"));
}

static void set_build_id(struct perfdata_mmap2 *record, const struct build_id *id)
{
	record->header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	record->major = 0;
	record->build_id_size = id->size;
	memcpy(record->build_id, id->bytes, sizeof(record->build_id));
}

void writer__mmap(struct writer *writer, const struct perfdata_mmap2 *map, const char *path,
		  const struct build_id *id, u64 time)
{
	struct perfdata_mmap2 record = *map;

	record.header.type = PERF_RECORD_MMAP2;
	if (id->size && needs_own_id(writer, path, id))
		set_build_id(&record, id);
	add_side_band(writer, &record, sizeof(record), path,
		      (struct writer_id){ map->pid, map->tid, time });
}

void writer__kernel_mmap(struct writer *writer, const struct perfdata_mmap *map, const char *path,
			 const char *symbol, const struct build_id *id)
{
	struct perfdata_mmap2 record = { .header = { PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, 0 },
					 .pid = -1,
					 .start = map->start,
					 .len = map->len,
					 .pgoff = map->pgoff };
	char *name = xasprintf("%s%s", path, symbol);
	size_t size = sizeof(*map);

	/* The optimisers know the kernel by the older record, as perf writes it. */
	if (id->size &&
	    (!sections__list_build_id(&writer->sections, PERF_RECORD_MISC_KERNEL, path, id) ||
	     writer->is_pipe)) {
		record.header.type = PERF_RECORD_MMAP2;
		set_build_id(&record, id);
		size = sizeof(record);
	}
	add_side_band(writer, &record, size, name, (struct writer_id){ .pid = -1 });
	free(name);
}

void writer__comm(struct writer *writer, struct writer_id id, const char *comm, bool exec)
{
	struct perfdata_comm record = {
		.header = { PERF_RECORD_COMM, exec ? PERF_RECORD_MISC_COMM_EXEC : 0, 0 },
		.pid = id.pid,
		.tid = id.tid,
	};

	add_side_band(writer, &record, sizeof(record), comm, id);
}

void writer__task(struct writer *writer, u32 type, struct writer_id id, pid_t parent)
{
	struct perfdata_task record = { { type, 0, 0 }, id.pid, parent, id.tid, parent, id.time };

	add_side_band(writer, &record, sizeof(record), NULL, id);
}

void writer__lost_samples(struct writer *writer, struct writer_id id, u64 lost)
{
	struct {
		struct perf_event_header header;
		u64 lost;
	} record = { { PERF_RECORD_LOST_SAMPLES, 0, 0 }, lost };

	add_side_band(writer, &record, sizeof(record), NULL, id);
}

void writer__copy(struct writer *writer, const struct perfdata_record *record)
{
	memcpy(add_record(writer, record->type, record->misc, record->size), record->bytes,
	       record->size);
}

void writer__end_round(struct writer *writer)
{
	if (writer->compressor)
		compressor__flush(writer->compressor, add_compressed, writer);
	if (writer->in_round)
		add_unaligned(writer, PERFDATA_RECORD_FINISHED_ROUND, "", 0);
	writer->in_round = false;
	if (writer->buffered)
		flush_without_waiting(writer);
}

void writer__put(struct writer *writer, const u8 *bytes, size_t size, bool compressed)
{
	struct compressor *compressor;

	if (compressed && !writer->compressor)
		writer->compressor = compressor__new(COPY_LEVEL);
	compressor = writer->compressor;
	while (compressed && size) {
		size_t part = min(size, COPY_BATCH_SIZE - compressor->size);

		memcpy(compressor->batch + compressor->size, bytes, part);
		compressor->size += part;
		bytes += part;
		size -= part;
		if (compressor->size == COPY_BATCH_SIZE)
			compressor__flush(compressor, add_compressed, writer);
	}
	if (compressor && size)
		compressor__flush(compressor, add_compressed, writer);
	memcpy(reserve(writer, size), bytes, size);
	if (writer->buffered >= FLUSH_SIZE)
		flush(writer);
}

int writer__open(struct writer *writer, int fd, bool is_pipe)
{
	struct blob start = {};

	writer->fd = fd;
	writer->is_pipe = is_pipe;
	writer->buffer = writer->buffer ?: xcalloc(1, BUFFER_SIZE);
	if (is_pipe) {
		writer->error = writer->error						?:
					sections__pipe_start(&writer->sections, &start) ?:
					write_all(writer, start.bytes, start.size);
	} else {
		writer->size = writer->sections.data_offset;
		lseek(fd, writer->size, SEEK_SET);
		flush(writer);
	}
	free(start.bytes);
	return writer->error;
}

int writer__begin(struct writer *writer, int fd, bool is_pipe, const struct features *features)
{
	sections__exit(&writer->sections);
	*writer = (struct writer){ .features = *features, .buffer = writer->buffer };
	writer->features.attr.size = WRITER_ATTR_SIZE;
	features__describe(&writer->features, &writer->sections);
	if (features->compression)
		writer->compressor = compressor__new(features->compression);
	return writer__open(writer, fd, is_pipe);
}

/* Go back to the end of the last whole record before @limit. */
static void cut_data(struct writer *writer, u64 limit)
{
	u64 end = writer->sections.data_offset;
	struct perf_event_header header;

	while (pread(writer->fd, &header, sizeof(header), end) == sizeof(header) && header.size &&
	       end + header.size <= limit)
		end += header.size;
	writer->size = end;
	lseek(writer->fd, end, SEEK_SET);
}

/* Write the features after the data. @size is set even if they do not fit. */
static int write_features(struct writer *writer, u64 *size)
{
	struct blob end = {}, start = sections__file_start(&writer->sections, writer->size, &end);
	int err = write_all(writer, end.bytes, end.size);

	if (!err && pwrite(writer->fd, start.bytes, start.size, 0) < 0)
		err = -errno;
	*size = end.size;
	free(start.bytes);
	free(end.bytes);
	return err;
}

static void finish_file(struct writer *writer)
{
	u64 data_end, room = 0;
	int err;

	if (writer->error)
		cut_data(writer, writer->size);
	data_end = writer->size;
	err = write_features(writer, &room);
	if (err) {
		/* The name and the build-ids are worth more than the last few samples. */
		writer->error = writer->error ?: err;
		cut_data(writer, data_end > room ? data_end - room : 0);
		data_end = writer->size;
		err = write_features(writer, &room);
	}
	if (err) {
		writer->size = data_end;
		write_start(writer, data_end);
	}
	if (ftruncate(writer->fd, writer->size) && !writer->error)
		writer->error = -errno;
}

int writer__close(struct writer *writer)
{
	if (writer->compressor)
		compressor__flush(writer->compressor, add_compressed, writer);
	flush(writer);
	if (!writer->is_pipe)
		finish_file(writer);
	if (close(writer->fd) && !writer->error)
		writer->error = -errno;
	sections__exit(&writer->sections);
	compressor__delete(writer->compressor);
	writer->compressor = NULL;
	writer->fd = -1;
	return writer->error;
}

int writer__finish(struct writer *writer)
{
	const struct compressor *compressor = writer->compressor;

	/* perf takes a file without data for a damaged one. */
	writer->in_round = true;
	writer__end_round(writer);
	if (compressor)
		features__set_compression(&writer->features, &writer->sections,
					  compressor->total_in / max(compressor->total_out, 1U));
	return writer__close(writer);
}
