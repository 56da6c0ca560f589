// SPDX-License-Identifier: GPL-2.0
#include "tools/perfdata/sections.h"

#define HEADER_SIZE	 sizeof(struct perf_event_header)
#define SECTION_SIZE	 sizeof(struct perfdata_section)
#define FILE_HEADER_SIZE sizeof(struct perfdata_file_header)

u8 *blob__append(struct blob *blob, const void *bytes, size_t size)
{
	u8 *at;

	blob->bytes = xreallocarray(blob->bytes, blob->size + size + 1, 1);
	at = blob->bytes + blob->size;
	blob->size += size;
	return bytes ? memcpy(at, bytes, size) : memset(at, 0, size);
}

size_t blob__append_name(struct blob *blob, const char *text)
{
	size_t size = (strlen(text) / PERFDATA_NAME_ALIGN + 1) * PERFDATA_NAME_ALIGN;

	stpcpy((char *)blob__append(blob, NULL, size), text);
	return size;
}

void sections__add_event(struct sections *sections, const void *attr, size_t attr_size,
			 const void *ids, size_t ids_size)
{
	struct event_section event = {};

	blob__append(&event.attr, attr, attr_size);
	blob__append(&event.ids, ids, ids_size);
	array__push(&sections->events, event);
}

bool sections__list_build_id(struct sections *sections, u16 level, const char *path,
			     const struct build_id *id)
{
	struct blob *list = &sections->features[PERFDATA_FEATURE_BUILD_ID];
	u32 number = string_table__add(&sections->listed_paths, path);
	struct perfdata_build_id record = { .pid = -1, .size = id->size };
	size_t start = list->size;

	if (number < sections->listed_ids.nr)
		return build_id__equal(id, &sections->listed_ids.at[number]);
	array__push(&sections->listed_ids, *id);
	store16(&record.header.misc, level | PERFDATA_MISC_BUILD_ID_SIZE, sections->big_endian);
	memcpy(record.id, id->bytes, sizeof(record.id));
	blob__append(list, NULL, sizeof(record));
	store16(&record.header.size, sizeof(record) + blob__append_name(list, path),
		sections->big_endian);
	memcpy(list->bytes + start, &record, sizeof(record));
	return true;
}

static void put_u64(const struct sections *sections, struct blob *out, u64 value)
{
	store64(blob__append(out, NULL, sizeof(value)), value, sections->big_endian);
}

static void put_attr(const struct sections *sections, struct blob *out, struct blob attr,
		     size_t size)
{
	u8 *at = memcpy(blob__append(out, NULL, size), attr.bytes, attr.size);

	store32(at + offsetof(struct perf_event_attr, size), size, sections->big_endian);
}

/* The ids and then the attrs, which in a file have one size, as they would lie at @offset */
static struct blob lay_out_events(const struct sections *sections, u64 offset,
				  struct perfdata_file_header *header)
{
	size_t longest = PERF_ATTR_SIZE_VER0;
	struct blob out = {};

	array__for_each(event, &sections->events) {
		longest = max(longest, event->attr.size);
		blob__append(&out, event->ids.bytes, event->ids.size);
	}
	header->attr_size = longest + SECTION_SIZE;
	header->attrs.offset = offset + out.size;
	header->attrs.size = sections->events.nr * header->attr_size;
	array__for_each(event, &sections->events) {
		put_attr(sections, &out, event->attr, longest);
		put_u64(sections, &out, event->ids.size ? offset : 0);
		put_u64(sections, &out, event->ids.size);
		offset += event->ids.size;
	}
	return out;
}

/* Return the bytes between the header and the data, and those after the data if there is an @end. */
static struct blob lay_out_file(const struct sections *sections, u64 data_end,
				struct perfdata_file_header *header, struct blob *end)
{
	struct blob events = lay_out_events(sections, FILE_HEADER_SIZE, header);
	const struct blob *features = sections->features;
	u64 offset = data_end + sections->gap;
	unsigned int i;

	for (i = 0; end && i < PERFDATA_FEATURE_BITS; i++)
		offset += features[i].bytes ? SECTION_SIZE : 0;
	for (i = 0; end && i < PERFDATA_FEATURE_BITS; i++) {
		if (!features[i].bytes)
			continue;
		header->features[i / 64] |= BIT_ULL(i % 64);
		put_u64(sections, end, offset);
		put_u64(sections, end, features[i].size);
		offset += features[i].size;
	}
	if (end)
		blob__append(end, NULL, sections->gap);
	for (i = 0; end && i < PERFDATA_FEATURE_BITS; i++)
		blob__append(end, features[i].bytes, features[i].size);
	if (FILE_HEADER_SIZE + events.size <= sections->data_offset)
		return events;
	free(events.bytes);
	events = lay_out_events(sections, offset, header);
	if (end)
		blob__append(end, events.bytes, events.size);
	events.size = 0;
	return events;
}

struct blob sections__file_start(const struct sections *sections, u64 data_end, struct blob *end)
{
	struct perfdata_file_header header = {
		.magic = PERFDATA_MAGIC,
		.size = sizeof(header),
		.data = { sections->data_offset, data_end - sections->data_offset },
	};
	struct blob start = {}, events = lay_out_file(sections, data_end, &header, end);
	const u64 *word;

	for (word = (u64 *)&header; word < (u64 *)(&header + 1); word++)
		put_u64(sections, &start, *word);
	blob__append(&start, events.bytes, events.size);
	free(events.bytes);
	return start;
}

static void put_header(const struct sections *sections, struct blob *out, u32 type,
		       size_t body_size)
{
	struct perf_event_header header =
		perfdata_record__header(type, body_size, sections->big_endian);

	blob__append(out, &header, sizeof(header));
}

/* The section is made of records already, but they have no type. */
static void put_build_id_records(const struct sections *sections, struct blob *out,
				 struct blob list)
{
	struct parser parser = { list.bytes, list.size, sections->big_endian, false };
	struct perfdata_record record;

	while (perfdata_record__take(&record, &parser))
		store32(blob__append(out, record.bytes, record.size), PERFDATA_RECORD_BUILD_ID,
			sections->big_endian);
}

/* Like perf, leave out what is about files, and what is too long for a record. */
static void put_feature_record(const struct sections *sections, struct blob *out,
			       unsigned int feature)
{
	struct blob section = sections->features[feature];
	size_t padded = section.size + -section.size % sizeof(u64);

	if (feature == PERFDATA_FEATURE_TRACING_DATA) {
		put_header(sections, out, PERFDATA_RECORD_TRACING_DATA, sizeof(u64));
		store32(blob__append(out, NULL, sizeof(u64)), padded, sections->big_endian);
	} else if (feature != PERFDATA_FEATURE_AUXTRACE &&
		   HEADER_SIZE + sizeof(u64) + padded <= PERFDATA_RECORD_MAX) {
		put_header(sections, out, PERFDATA_RECORD_FEATURE, sizeof(u64) + padded);
		put_u64(sections, out, feature);
	} else {
		return;
	}
	memcpy(blob__append(out, NULL, padded), section.bytes, section.size);
}

int sections__pipe_start(const struct sections *sections, struct blob *out)
{
	unsigned int feature;

	put_u64(sections, out, PERFDATA_MAGIC);
	put_u64(sections, out, sizeof(struct perfdata_pipe_header));
	array__for_each(event, &sections->events) {
		if (HEADER_SIZE + event->attr.size + event->ids.size > PERFDATA_RECORD_MAX)
			return -EMSGSIZE;
		put_header(sections, out, PERFDATA_RECORD_ATTR, event->attr.size + event->ids.size);
		put_attr(sections, out, event->attr, event->attr.size);
		blob__append(out, event->ids.bytes, event->ids.size);
	}
	for (feature = 0; feature < PERFDATA_FEATURE_BITS; feature++)
		if (feature == PERFDATA_FEATURE_BUILD_ID)
			put_build_id_records(sections, out, sections->features[feature]);
		else if (sections->features[feature].bytes)
			put_feature_record(sections, out, feature);
	return 0;
}

void sections__exit(struct sections *sections)
{
	unsigned int i;

	array__for_each(event, &sections->events) {
		free(event->attr.bytes);
		free(event->ids.bytes);
	}
	free(sections->events.at);
	for (i = 0; i < PERFDATA_FEATURE_BITS; i++)
		free(sections->features[i].bytes);
	string_table__exit(&sections->listed_paths);
	free(sections->listed_ids.at);
	*sections = (struct sections){};
}
