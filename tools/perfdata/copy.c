// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "tools/perfdata/copy.h"
#include "tools/perfdata/feature.h"
#include "tools/perfdata/open.h"

#define HEADER_SIZE	 sizeof(struct perf_event_header)
#define SECTION_SIZE	 sizeof(struct perfdata_section)
#define HEADER_AT(field) offsetof(struct perfdata_file_header, field)
#define ZSTD_LEVEL	 1 /* perf's default */

static struct input *original(const struct copy *copy)
{
	return &copy->recording->parts.at[0].input;
}

static bool is_pipe_into_file(const struct copy *copy)
{
	return copy->recording->pipe_format && !copy->pipe_format;
}

static void put(struct copy *copy, const void *bytes, size_t size)
{
	if (!copy->error && size && fwrite(bytes, size, 1, copy->out) != 1)
		copy->error = -errno;
	copy->size += size;
}

static void put_u64(struct copy *copy, u64 value)
{
	store64(&value, value, copy->recording->big_endian);
	put(copy, &value, sizeof(value));
}

static void put_header(struct copy *copy, u32 type, size_t body_size)
{
	struct perf_event_header header = {};

	store32(&header.type, type, copy->recording->big_endian);
	store16(&header.size, HEADER_SIZE + body_size, copy->recording->big_endian);
	put(copy, &header, sizeof(header));
}

/* Copy a part of the original, or as much of it as there is. */
static void put_original(struct copy *copy, u64 offset, u64 size)
{
	u8 buf[64 << 10];
	size_t got;

	while (size && !copy->error &&
	       (got = input__read(original(copy), offset, buf, min(size, sizeof(buf))))) {
		put(copy, buf, got);
		offset += got;
		size -= got;
	}
	copy->error = copy->error ?: original(copy)->error;
}

static void overwrite(struct copy *copy, u64 offset, const void *bytes, size_t size)
{
	if (!copy->error && fseeko(copy->out, offset, SEEK_SET))
		copy->error = -errno;
	put(copy, bytes, size);
}

static void overwrite_u64(struct copy *copy, u64 offset, u64 value)
{
	store64(&value, value, copy->recording->big_endian);
	overwrite(copy, offset, &value, sizeof(value));
}

static void flush_chunk(struct copy *copy)
{
	u8 deflated[ZSTD_COMPRESSBOUND(COPY_CHUNK_SIZE)];
	ZSTD_outBuffer out = { .dst = deflated, .size = sizeof(deflated) };
	ZSTD_inBuffer in = { .src = copy->chunk, .size = copy->chunk_size };

	if (!copy->chunk_size)
		return;
	if (!copy->zstd) {
		copy->zstd = ZSTD_createCCtx();
		if (!copy->zstd)
			out_of_memory();
		ZSTD_CCtx_setParameter(copy->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
	}
	/* With room for the worst case, only an allocation can fail. */
	if (ZSTD_compressStream2(copy->zstd, &out, &in, ZSTD_e_flush))
		out_of_memory();
	put_header(copy, PERFDATA_RECORD_COMPRESSED, out.pos);
	put(copy, deflated, out.pos);
	copy->chunk_size = 0;
}

static void put_compressed(struct copy *copy, const u8 *bytes, size_t size)
{
	while (size) {
		size_t part = min(size, COPY_CHUNK_SIZE - copy->chunk_size);

		memcpy(copy->chunk + copy->chunk_size, bytes, part);
		copy->chunk_size += part;
		bytes += part;
		size -= part;
		if (copy->chunk_size == COPY_CHUNK_SIZE)
			flush_chunk(copy);
	}
}

void copy__record(struct copy *copy, const struct perfdata_record *record, u8 *bytes)
{
	struct parser body = perfdata_record__body(record);
	bool big_endian = record->big_endian;

	if (record->type == PERFDATA_RECORD_ATTR && body.left >= PERF_ATTR_SIZE_VER0)
		perfdata_attr__save_types(bytes + HEADER_SIZE,
					  min(body.left, perfdata_attr__size(body.at, big_endian)),
					  big_endian);
	if (record->type == PERFDATA_RECORD_FEATURE &&
	    parser__u64(&body) == PERFDATA_FEATURE_EVENT_DESC)
		perfdata_feature__save_types(bytes + record->size - body.left, body.left,
					     big_endian);

	if (is_pipe_into_file(copy)) {
		int taken = sections__take(&copy->sections, copy->recording, record, bytes);

		copy->error = copy->error ?: min(taken, 0);
		if (taken)
			return;
	}
	if (record->compressed) {
		put_compressed(copy, bytes, record->size);
		return;
	}
	flush_chunk(copy);
	put(copy, bytes, record->size);
	put_original(copy, record->offset + record->size, record->payload_size);
}

/* Return the attrs section, set to save types, for the caller to free. NULL sets the error. */
static u8 *load_attrs(struct copy *copy)
{
	const struct perfdata_file_header *header = &copy->recording->header;
	u8 *attrs = perfdata_recording__load(copy->recording, header->attrs);
	size_t i;

	if (!attrs)
		copy->error = -EIO;
	for (i = 0; attrs && i < copy->recording->events.nr; i++)
		perfdata_attr__save_types(attrs + i * header->attr_size,
					  header->attr_size - SECTION_SIZE,
					  copy->recording->big_endian);
	return attrs;
}

/* The same for the feature that repeats them. NULL means that there is none. */
static u8 *load_event_desc(struct copy *copy)
{
	struct perfdata_section section = copy->recording->features[PERFDATA_FEATURE_EVENT_DESC];
	u8 *bytes = section.offset ? perfdata_recording__load(copy->recording, section) : NULL;

	if (bytes)
		perfdata_feature__save_types(bytes, section.size, copy->recording->big_endian);
	return bytes;
}

static void put_attr_records(struct copy *copy)
{
	size_t i, stride = copy->recording->header.attr_size, size = stride - SECTION_SIZE;
	bool big_endian = copy->recording->big_endian;
	u8 *attrs = load_attrs(copy);

	for (i = 0; attrs && i < copy->recording->events.nr; i++) {
		u8 *attr = attrs + i * stride;
		struct perfdata_section ids = perfdata_section__load(attr + size, big_endian);

		if (HEADER_SIZE + size + ids.size > PERFDATA_RECORD_MAX)
			copy->error = -EMSGSIZE;
		store32(attr + offsetof(struct perf_event_attr, size), size, big_endian);
		put_header(copy, PERFDATA_RECORD_ATTR, size + ids.size);
		put(copy, attr, size);
		put_original(copy, ids.offset, ids.size);
	}
	free(attrs);
}

/* The section is made of records already, but they have no type. */
static void put_build_id_records(struct copy *copy, struct perfdata_section section)
{
	u8 *bytes = perfdata_recording__load(copy->recording, section);
	struct parser parser = { bytes, bytes ? section.size : 0, copy->recording->big_endian,
				 false };
	struct perfdata_record record;

	while (perfdata_record__take(&record, &parser)) {
		store32(bytes + (record.bytes - bytes), PERFDATA_RECORD_BUILD_ID,
			parser.big_endian);
		put(copy, record.bytes, record.size);
	}
	free(bytes);
}

static void put_tracing_data_record(struct copy *copy, struct perfdata_section section)
{
	size_t padding = -section.size % sizeof(u64);
	u32 body[2] = {};

	store32(body, section.size + padding, copy->recording->big_endian);
	put_header(copy, PERFDATA_RECORD_TRACING_DATA, sizeof(body));
	put(copy, body, sizeof(body));
	put_original(copy, section.offset, section.size);
	put(copy, &(u64){ 0 }, padding);
}

/* Like perf, leave out what is about files, and what is too long for a record. */
static void put_feature_record(struct copy *copy, unsigned int feature)
{
	struct perfdata_section section = copy->recording->features[feature];
	u8 *changed = feature == PERFDATA_FEATURE_EVENT_DESC ? load_event_desc(copy) : NULL;

	if (feature == PERFDATA_FEATURE_BUILD_ID) {
		put_build_id_records(copy, section);
	} else if (feature == PERFDATA_FEATURE_TRACING_DATA) {
		put_tracing_data_record(copy, section);
	} else if (feature != PERFDATA_FEATURE_AUXTRACE && feature != PERFDATA_FEATURE_DIR_FORMAT &&
		   HEADER_SIZE + sizeof(u64) + section.size <= PERFDATA_RECORD_MAX) {
		put_header(copy, PERFDATA_RECORD_FEATURE, sizeof(u64) + section.size);
		put_u64(copy, feature);
		if (changed)
			put(copy, changed, section.size);
		else
			put_original(copy, section.offset, section.size);
	}
	free(changed);
}

void copy__begin(struct copy *copy, struct perfdata_recording *recording, int fd, bool is_pipe)
{
	unsigned int feature;

	*copy = (struct copy){ .recording = recording,
			       .out = fdopen(fd, "w"),
			       .pipe_format = is_pipe };
	if (!copy->out)
		out_of_memory();
	if (copy->pipe_format == recording->pipe_format) {
		put_original(copy, 0, recording->parts.at[0].start);
		return;
	}
	if (is_pipe_into_file(copy)) {
		put(copy, &(struct perfdata_file_header){}, sizeof(struct perfdata_file_header));
		return;
	}

	put_u64(copy, PERFDATA_MAGIC);
	put_u64(copy, sizeof(struct perfdata_pipe_header));
	put_attr_records(copy);
	for (feature = 0; feature < PERFDATA_FEATURE_BITS; feature++)
		if (recording->features[feature].offset)
			put_feature_record(copy, feature);
}

/* Where a section of the original is, now that the records have grown by @growth. */
static u64 moved(const struct copy *copy, u64 offset, u64 growth)
{
	return offset >= copy->recording->parts.at[0].end ? offset + growth : offset;
}

static void fix_up_attrs(struct copy *copy, u64 growth)
{
	const struct perfdata_file_header *header = &copy->recording->header;
	bool big_endian = copy->recording->big_endian;
	u8 *attrs = load_attrs(copy);
	size_t i;

	if (!attrs)
		return;
	for (i = 1; i <= copy->recording->events.nr; i++) {
		u8 *ids = attrs + i * header->attr_size - SECTION_SIZE;

		store64(ids, moved(copy, load64(ids, big_endian), growth), big_endian);
	}
	overwrite(copy, moved(copy, header->attrs.offset, growth), attrs, header->attrs.size);
	overwrite_u64(copy, HEADER_AT(attrs), moved(copy, header->attrs.offset, growth));
	free(attrs);
}

/* The copy of a folder is one file. With 32-bit big-endian longs, the bit is in the other half. */
static void drop_dir_format(struct copy *copy)
{
	u64 bits = copy->recording->header.features[0], word = 0;
	u64 bit = BIT_ULL(PERFDATA_FEATURE_DIR_FORMAT);

	input__read(original(copy), HEADER_AT(features), &word, sizeof(word));
	word = load64(&word, copy->recording->big_endian);
	overwrite_u64(copy, HEADER_AT(features), word & ~(word == bits ? bit : bit << 32));
}

static void fix_up_features(struct copy *copy, u64 table, u64 growth)
{
	const struct perfdata_section *features = copy->recording->features;
	struct perfdata_section desc = features[PERFDATA_FEATURE_EVENT_DESC];
	u8 *changed = load_event_desc(copy);
	unsigned int feature;

	for (feature = 0; feature < PERFDATA_FEATURE_BITS; feature++) {
		if (!(copy->recording->header.features[feature / 64] & BIT_ULL(feature % 64)))
			continue;
		if (feature == PERFDATA_FEATURE_DIR_FORMAT) {
			drop_dir_format(copy);
			continue;
		}
		overwrite_u64(copy, table, moved(copy, features[feature].offset, growth));
		put_u64(copy, features[feature].size);
		table += SECTION_SIZE;
	}
	if (changed)
		overwrite(copy, moved(copy, desc.offset, growth), changed, desc.size);
	free(changed);
}

static void finish_file(struct copy *copy)
{
	const struct perfdata_part *part = &copy->recording->parts.at[0];
	u64 end = copy->size, growth = end - part->end;

	put_original(copy, part->end, ~0ULL);
	overwrite_u64(copy, HEADER_AT(data.size), end - part->start);
	fix_up_attrs(copy, growth);
	if (copy->recording->has_all_features)
		fix_up_features(copy, end, growth);
	else
		overwrite(copy, HEADER_AT(features), (u8[PERFDATA_FEATURE_BITS / 8]){},
			  PERFDATA_FEATURE_BITS / 8);
}

static void finish_file_from_pipe(struct copy *copy)
{
	struct perfdata_file_header header;
	size_t size;
	char *tail =
		sections__lay_out(&copy->sections, copy->recording, copy->size, &header, &size);

	put(copy, tail, size);
	overwrite(copy, 0, &header, sizeof(header));
	free(tail);
	sections__exit(&copy->sections);
}

int copy__finish(struct copy *copy)
{
	flush_chunk(copy);
	ZSTD_freeCCtx(copy->zstd);
	if (is_pipe_into_file(copy))
		finish_file_from_pipe(copy);
	else if (!copy->pipe_format)
		finish_file(copy);
	if (fclose(copy->out) && !copy->error)
		copy->error = -errno;
	return copy->error;
}
