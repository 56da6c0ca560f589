// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "tools/base/hash.h"
#include "tools/perfdata/mmap.h"
#include "tools/perfdata/open.h"
#include "tools/perfdata/sections.h"

#define HEADER_SIZE  sizeof(struct perf_event_header)
#define SECTION_SIZE sizeof(struct perfdata_section)

#define FEATURE_STAT 19 /* empty */

/* A struct perfdata_build_id in the recording's byte order, which is also the key */
struct build_id_record {
	UT_hash_handle hh;
	u8 bytes[];
};

static struct blob blob__new(const u8 *bytes, size_t size)
{
	return (struct blob){ memcpy(xcalloc(size + 1, 1), bytes, size), size };
}

static void set_feature(struct sections *sections, u64 feature, struct blob blob)
{
	free(sections->features[feature].bytes);
	sections->features[feature] = blob;
}

/* perf ends the features with an empty one, whose number depends on its version. */
static void take_feature(struct sections *sections, struct parser *body)
{
	u64 feature = parser__u64(body);

	if (feature < PERFDATA_FEATURE_BITS && feature != PERFDATA_FEATURE_DIR_FORMAT &&
	    (body->left || feature == FEATURE_STAT))
		set_feature(sections, feature, blob__new(body->at, body->left));
}

static int take_tracing_data(struct sections *sections, struct perfdata_recording *recording,
			     const struct perfdata_record *record)
{
	struct perfdata_section payload = { record->offset + record->size, record->payload_size };
	u8 *bytes = perfdata_recording__load(recording, payload);

	set_feature(sections, PERFDATA_FEATURE_TRACING_DATA, (struct blob){ bytes, payload.size });
	return bytes ? 1 : -EFBIG;
}

static void list_build_id(struct sections *sections, const u8 *bytes, size_t size)
{
	struct build_id_record *record;

	HASH_FIND(hh, sections->build_ids, bytes, size, record);
	if (record)
		return;
	record = xcalloc(1, sizeof(*record) + size);
	memcpy(record->bytes, bytes, size);
	HASH_ADD_KEYPTR(hh, sections->build_ids, record->bytes, size, record);
}

static void take_build_id_list(struct sections *sections, struct parser *list)
{
	struct perfdata_record record;

	while (perfdata_record__take(&record, list))
		list_build_id(sections, record.bytes, record.size);
}

/* BOLT looks for its binary's id in the list alone. */
static void take_mapping(struct sections *sections, const struct perfdata_record *record)
{
	u16 level = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct perfdata_build_id *listed;
	struct perfdata_mmap2 map;
	struct build_id id;
	struct parser path = perfdata_mmap__parse(record, &map, &id);
	size_t len = path.overrun ? 0 : strnlen((const char *)path.at, path.left);
	size_t size = sizeof(*listed) + (len / PERFDATA_NAME_ALIGN + 1) * PERFDATA_NAME_ALIGN;

	if (!id.size || !len || size > PERFDATA_RECORD_MAX)
		return;
	listed = xcalloc(1, size);
	store16(&listed->header.misc, level | PERFDATA_MISC_BUILD_ID_SIZE, record->big_endian);
	store16(&listed->header.size, size, record->big_endian);
	listed->pid = -1;
	listed->size = id.size;
	memcpy(listed->id, id.bytes, sizeof(listed->id));
	memcpy(listed->path, path.at, len);
	list_build_id(sections, (const u8 *)listed, size);
	free(listed);
}

int sections__take(struct sections *sections, struct perfdata_recording *recording,
		   const struct perfdata_record *record, const u8 *bytes)
{
	struct parser body = perfdata_record__body(record);

	body.at = bytes + HEADER_SIZE;
	switch (record->type) {
	case PERFDATA_RECORD_ATTR:
		array__push(&sections->events, blob__new(body.at, body.left));
		return 1;
	case PERFDATA_RECORD_FEATURE:
		if (body.left >= sizeof(u64) &&
		    load64(body.at, body.big_endian) == PERFDATA_FEATURE_BUILD_ID) {
			parser__u64(&body);
			take_build_id_list(sections, &body);
		} else {
			take_feature(sections, &body);
		}
		return 1;
	case PERFDATA_RECORD_TRACING_DATA:
		return take_tracing_data(sections, recording, record);
	case PERFDATA_RECORD_BUILD_ID:
		list_build_id(sections, bytes, record->size);
		return 1;
	case PERF_RECORD_MMAP2:
		take_mapping(sections, record);
		return 0;
	default:
		return 0;
	}
}

static FILE *open_buffer(char **bytes, size_t *size)
{
	FILE *out = open_memstream(bytes, size);

	if (!out)
		out_of_memory();
	return out;
}

static void close_buffer(FILE *out)
{
	if (fclose(out))
		out_of_memory();
}

static void make_build_id_feature(struct sections *sections)
{
	const struct build_id_record *record;
	size_t size;
	char *bytes;
	FILE *out;

	if (!sections->build_ids)
		return;
	out = open_buffer(&bytes, &size);
	for (record = sections->build_ids; record; record = record->hh.next)
		fwrite(record->bytes, record->hh.keylen, 1, out);
	close_buffer(out);
	set_feature(sections, PERFDATA_FEATURE_BUILD_ID, (struct blob){ (u8 *)bytes, size });
}

static void put_section(FILE *out, u64 offset, u64 size, bool big_endian)
{
	struct perfdata_section section;

	store64(&section.offset, offset, big_endian);
	store64(&section.size, size, big_endian);
	fwrite(&section, sizeof(section), 1, out);
}

/* @out begins at @start in the file. */
static void put_features(const struct sections *sections, FILE *out, u64 start,
			 struct perfdata_file_header *header, bool big_endian)
{
	const struct blob *features = sections->features;
	unsigned int i;

	for (i = 0; i < PERFDATA_FEATURE_BITS; i++)
		start += features[i].bytes ? SECTION_SIZE : 0;
	for (i = 0; i < PERFDATA_FEATURE_BITS; i++) {
		if (!features[i].bytes)
			continue;
		header->features[i / 64] |= BIT_ULL(i % 64);
		put_section(out, start, features[i].size, big_endian);
		start += features[i].size;
	}
	for (i = 0; i < PERFDATA_FEATURE_BITS; i++)
		if (features[i].bytes)
			fwrite(features[i].bytes, features[i].size, 1, out);
}

/* A file has one size for all attrs. The reader has checked that each lies within its record. */
static void put_events(const struct sections *sections, FILE *out, u64 start,
		       struct perfdata_file_header *header, bool big_endian)
{
	u32 longest = PERF_ATTR_SIZE_VER0;
	u8 *attr;
	u64 ids;

	array__for_each(event, &sections->events)
		longest = max(longest, perfdata_attr__size(event->bytes, big_endian));
	header->attr_size = longest + SECTION_SIZE;
	header->attrs.offset = start + ftell(out);
	header->attrs.size = sections->events.nr * header->attr_size;
	ids = header->attrs.offset + header->attrs.size;

	array__for_each(event, &sections->events) {
		u32 size = perfdata_attr__size(event->bytes, big_endian);

		attr = memcpy(xcalloc(longest, 1), event->bytes, size);
		store32(attr + offsetof(struct perf_event_attr, size), longest, big_endian);
		fwrite(attr, longest, 1, out);
		free(attr);
		put_section(out, ids, event->size - size, big_endian);
		ids += event->size - size;
	}
	array__for_each(event, &sections->events) {
		u32 size = perfdata_attr__size(event->bytes, big_endian);

		fwrite(event->bytes + size, 1, event->size - size, out);
	}
}

char *sections__lay_out(struct sections *sections, const struct perfdata_recording *recording,
			u64 data_end, struct perfdata_file_header *header, size_t *size)
{
	bool big_endian = recording->big_endian;
	char *tail;
	FILE *out = open_buffer(&tail, size);
	u64 *word;

	make_build_id_feature(sections);
	if (recording->events.has_stacks)
		set_feature(sections, PERFDATA_FEATURE_BRANCH_STACK, blob__new((const u8 *)"", 0));

	*header = (struct perfdata_file_header){
		.magic = PERFDATA_MAGIC,
		.size = sizeof(*header),
		.data = { sizeof(*header), data_end - sizeof(*header) },
	};
	put_features(sections, out, data_end, header, big_endian);
	put_events(sections, out, data_end, header, big_endian);
	close_buffer(out);
	for (word = (u64 *)header; word < (u64 *)(header + 1); word++)
		store64(word, *word, big_endian);
	return tail;
}

void sections__exit(struct sections *sections)
{
	unsigned int i;

	array__for_each(event, &sections->events)
		free(event->bytes);
	free(sections->events.at);
	for (i = 0; i < PERFDATA_FEATURE_BITS; i++)
		free(sections->features[i].bytes);
	HASH_DESTROY(sections->build_ids, free);
}
