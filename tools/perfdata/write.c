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

#define ID_FIELDS  (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)
#define MAX_FIELDS 6

struct file_start {
	struct perfdata_file_header header;
	u8 attr[WRITER_ATTR_SIZE];
	struct perfdata_section ids;
};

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

static void fill_start(const struct writer *writer, u64 data_end, struct file_start *start)
{
	*start = (struct file_start){
		.header = {
			.magic = PERFDATA_MAGIC,
			.size = sizeof(start->header),
			.attr_size = sizeof(start->attr) + sizeof(start->ids),
			.attrs = { sizeof(start->header), sizeof(start->attr) + sizeof(start->ids) },
			.data = { sizeof(*start), data_end - sizeof(*start) },
		},
	};
	memcpy(start->attr, &writer->features.attr, sizeof(start->attr));
}

static int rewrite_start(const struct writer *writer, const struct file_start *start)
{
	return pwrite(writer->fd, start, sizeof(*start), 0) < 0 ? -errno : 0;
}

static void flush(struct writer *writer)
{
	struct file_start start;

	if (!writer->error)
		writer->error = write_all(writer, writer->buffer + writer->sent,
					  writer->buffered - writer->sent);
	writer->sent = writer->buffered = 0;
	if (writer->error || writer->is_pipe)
		return;
	fill_start(writer, writer->size, &start);
	writer->error = rewrite_start(writer, &start);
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
	const struct perf_event_header header = { type, 0, sizeof(header) + size };

	memcpy(mempcpy(reserve(writer, header.size), &header, sizeof(header)), body, size);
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
	if (!features__add_file(&writer->features, path, id, false) || writer->is_pipe)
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
	    (!features__add_file(&writer->features, path, id, true) || writer->is_pipe)) {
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

static void add_feature_records(struct writer *writer)
{
	u64 feature;

	for (feature = 0; feature < PERFDATA_FEATURE_BITS; feature++) {
		struct perf_event_header *record;
		size_t size;
		void *data;

		if (feature == PERFDATA_FEATURE_BUILD_ID ||
		    !features__section(&writer->features, feature, &data, &size))
			continue;
		/* Only a very long command line does not fit. */
		if (size < PERFDATA_RECORD_MAX - 4 * sizeof(u64)) {
			record = add_record(writer, PERFDATA_RECORD_FEATURE, 0,
					    sizeof(*record) + sizeof(feature) + size);
			memcpy(mempcpy(record + 1, &feature, sizeof(feature)), data, size);
		}
		free(data);
	}
}

int writer__begin(struct writer *writer, int fd, bool is_pipe, const struct features *features)
{
	struct perfdata_pipe_header pipe = { PERFDATA_MAGIC, sizeof(pipe) };
	struct perf_event_header *record;
	struct file_start start;

	*writer = (struct writer){
		.fd = fd,
		.is_pipe = is_pipe,
		.features = *features,
		.buffer = writer->buffer ?: xcalloc(1, BUFFER_SIZE),
	};
	writer->features.attr.size = WRITER_ATTR_SIZE;
	if (!is_pipe) {
		fill_start(writer, sizeof(start), &start);
		writer->error = write_all(writer, &start, sizeof(start));
	} else {
		writer->error = write_all(writer, &pipe, sizeof(pipe));
		record = add_record(writer, PERFDATA_RECORD_ATTR, 0,
				    sizeof(*record) + WRITER_ATTR_SIZE);
		memcpy(record + 1, &writer->features.attr, WRITER_ATTR_SIZE);
		add_feature_records(writer);
		flush(writer);
	}
	if (features->compression)
		writer->compressor = compressor__new(features->compression);
	return writer->error;
}

/* Go back to the end of the last whole record before @limit. */
static void cut_data(struct writer *writer, u64 limit)
{
	u64 end = sizeof(struct file_start);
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
	struct perfdata_section table[PERFDATA_FEATURE_BITS];
	void *sections[PERFDATA_FEATURE_BITS];
	unsigned int feature, i, nr = 0;
	struct file_start start;
	u64 offset;
	int err;

	fill_start(writer, writer->size, &start);
	for (feature = 0; feature < PERFDATA_FEATURE_BITS; feature++) {
		size_t len;

		if (!features__section(&writer->features, feature, &sections[nr], &len))
			continue;
		start.header.features[feature / 64] |= BIT_ULL(feature % 64);
		table[nr++].size = len;
	}
	offset = writer->size + nr * sizeof(*table);
	for (i = 0; i < nr; offset += table[i++].size)
		table[i].offset = offset;
	*size = offset - writer->size;

	err = write_all(writer, table, nr * sizeof(*table));
	for (i = 0; i < nr; i++) {
		err = err ?: write_all(writer, sections[i], table[i].size);
		free(sections[i]);
	}
	return err ?: rewrite_start(writer, &start);
}

static void finish_file(struct writer *writer)
{
	u64 data_end, room = 0;
	struct file_start start;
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
		fill_start(writer, data_end, &start);
		rewrite_start(writer, &start);
	}
	if (ftruncate(writer->fd, writer->size) && !writer->error)
		writer->error = -errno;
}

int writer__finish(struct writer *writer)
{
	/* perf takes a file without data for a damaged one. */
	writer->in_round = true;
	writer__end_round(writer);
	flush(writer);
	if (writer->compressor)
		writer->features.compression_ratio =
			writer->compressor->total_in / max(writer->compressor->total_out, 1U);
	if (!writer->is_pipe)
		finish_file(writer);
	if (close(writer->fd) && !writer->error)
		writer->error = -errno;
	features__exit(&writer->features);
	compressor__delete(writer->compressor);
	writer->compressor = NULL;
	writer->fd = -1;
	return writer->error;
}
