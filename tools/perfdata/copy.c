// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>

#include "tools/perfdata/copy.h"
#include "tools/perfdata/feature.h"
#include "tools/perfdata/mmap.h"
#include "tools/perfdata/open.h"

#define MAX_GAP 4096

#define FEATURE_STAT 19 /* empty */

/* After a failure, it is absent and the writer has the error. */
static struct blob load(struct writer *writer, struct perfdata_recording *original,
			struct perfdata_section section)
{
	u8 *bytes = perfdata_recording__load(original, section);

	if (!bytes)
		writer->error = original->parts.at[0].input.error ?: -EFBIG;
	return (struct blob){ bytes, bytes ? section.size : 0 };
}

static size_t gap_after_table(const struct perfdata_recording *original)
{
	u64 table_end = original->parts.at[0].end, first = 0;
	size_t i;

	for (i = 0; i < PERFDATA_FEATURE_BITS; i++) {
		table_end += original->features[i].offset ? sizeof(struct perfdata_section) : 0;
		first = first ?: original->features[i].offset;
	}
	return first - table_end <= MAX_GAP ? first - table_end : 0;
}

/* The copy of a folder is one file. */
static void load_sections(struct writer *writer, struct perfdata_recording *original)
{
	struct sections *sections = &writer->sections;
	struct blob attrs = load(writer, original, original->header.attrs);
	size_t i, stride = original->header.attr_size,
		  size = stride - sizeof(struct perfdata_section);
	struct blob *names = &sections->features[PERFDATA_FEATURE_EVENT_DESC];

	sections->data_offset = original->header.data.offset;
	for (i = 0; attrs.bytes && i < original->events.nr; i++) {
		u8 *attr = attrs.bytes + i * stride;
		struct blob ids = load(writer, original,
				       perfdata_section__load(attr + size, original->big_endian));

		perfdata_attr__save_types(attr, size, original->big_endian);
		sections__add_event(sections, attr, size, ids.bytes, ids.size);
		free(ids.bytes);
	}
	free(attrs.bytes);
	for (i = 0; i < PERFDATA_FEATURE_BITS; i++)
		if (original->features[i].offset && i != PERFDATA_FEATURE_DIR_FORMAT)
			sections->features[i] = load(writer, original, original->features[i]);
	sections->gap = gap_after_table(original);
	perfdata_feature__save_types(names->bytes, names->size, original->big_endian);
}

void copy__begin(struct writer *writer, struct perfdata_recording *original, int fd, bool is_pipe)
{
	writer->sections.big_endian = original->big_endian;
	writer->sections.data_offset = sizeof(struct perfdata_file_header);
	if (!original->pipe_format)
		load_sections(writer, original);
	writer__open(writer, fd, is_pipe);
}

/* perf ends the features with an empty one, whose number depends on its version. */
static void take_feature(struct sections *sections, struct parser *body)
{
	u64 feature = parser__u64(body);

	if (feature >= PERFDATA_FEATURE_BITS || feature == PERFDATA_FEATURE_DIR_FORMAT ||
	    (!body->left && feature != FEATURE_STAT))
		return;
	if (feature != PERFDATA_FEATURE_BUILD_ID)
		sections->features[feature].size = 0;
	blob__append(&sections->features[feature], body->at, body->left);
}

/* BOLT looks for its binary's id in the list alone. */
static void take_mapping(struct sections *sections, const struct perfdata_record *record)
{
	struct perfdata_mmap2 map;
	struct build_id id;
	struct parser name = perfdata_mmap__parse(record, &map, &id);
	char *path = xasprintf("%.*s", (int)min(name.left, (size_t)PATH_MAX), name.at);

	if (id.size && path[0])
		sections__list_build_id(sections, record->misc & PERF_RECORD_MISC_CPUMODE_MASK,
					path, &id);
	free(path);
}

/* Take in what a pipe's record tells. Return whether a file has a section in its place. */
static bool take_section(struct writer *writer, struct perfdata_recording *original,
			 const struct perfdata_record *record, const u8 *bytes)
{
	struct perfdata_section payload = { record->offset + record->size, record->payload_size };
	struct parser body = perfdata_record__body(record);
	struct sections *sections = &writer->sections;
	struct blob *features = sections->features;
	u32 size;

	body.at = bytes + sizeof(struct perf_event_header);
	switch (record->type) {
	case PERFDATA_RECORD_ATTR:
		/* The reader has checked that it lies within its record. */
		size = perfdata_attr__size(body.at, body.big_endian);
		sections__add_event(sections, body.at, size, body.at + size, body.left - size);
		if (original->events.has_stacks)
			blob__append(&features[PERFDATA_FEATURE_BRANCH_STACK], NULL, 0);
		return true;
	case PERFDATA_RECORD_FEATURE:
		take_feature(sections, &body);
		return true;
	case PERFDATA_RECORD_TRACING_DATA:
		free(features[PERFDATA_FEATURE_TRACING_DATA].bytes);
		features[PERFDATA_FEATURE_TRACING_DATA] = load(writer, original, payload);
		return true;
	case PERFDATA_RECORD_BUILD_ID:
		blob__append(&features[PERFDATA_FEATURE_BUILD_ID], bytes, record->size);
		return true;
	case PERF_RECORD_MMAP2:
		take_mapping(sections, record);
		return false;
	default:
		return false;
	}
}

static void put_payload(struct writer *writer, struct input *input, u64 offset, u64 size)
{
	u8 buf[64 << 10];
	size_t got;

	while (size && !writer->error &&
	       (got = input__read(input, offset, buf, min(size, sizeof(buf))))) {
		writer__put(writer, buf, got, false);
		offset += got;
		size -= got;
	}
	writer->error = writer->error ?: input->error;
}

void copy__record(struct writer *writer, struct perfdata_recording *original,
		  const struct perfdata_record *record, u8 *bytes)
{
	struct parser body = perfdata_record__body(record);
	bool big_endian = record->big_endian;

	if (record->type == PERFDATA_RECORD_ATTR && body.left >= PERF_ATTR_SIZE_VER0)
		perfdata_attr__save_types(bytes + sizeof(struct perf_event_header),
					  min(body.left, perfdata_attr__size(body.at, big_endian)),
					  big_endian);
	if (record->type == PERFDATA_RECORD_FEATURE &&
	    parser__u64(&body) == PERFDATA_FEATURE_EVENT_DESC)
		perfdata_feature__save_types(bytes + record->size - body.left, body.left,
					     big_endian);

	if (original->pipe_format && !writer->is_pipe &&
	    take_section(writer, original, record, bytes))
		return;
	writer__put(writer, bytes, record->size, record->compressed);
	put_payload(writer, &original->parts.at[0].input, record->offset + record->size,
		    record->payload_size);
}
