// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/base/message.h"
#include "tools/perfdata/feature.h"
#include "tools/perfdata/open.h"

#define HEADER_FIELD(raw, field) ((raw) + offsetof(struct perfdata_file_header, field))

static const struct {
	const char *magic;
	const char *remedy;
} other_formats[] = {
	{ "\x1f\x8b", "it is compressed; pipe it in from zcat" },
	{ "\x28\xb5\x2f\xfd", "it is compressed; pipe it in from zstdcat" },
	{ "\3757zXZ", "it is compressed; pipe it in from xzcat" },
	{ "BZh", "it is compressed; pipe it in from bzcat" },
	{ "\177ELF", "it is an ELF file, which 'brtype scan' reads" },
	{ "PERFFILE", "perf gave up this format in Linux 3.4; record again" },
};

static struct input *header_input(struct perfdata_recording *recording)
{
	return &recording->parts.at[0].input;
}

static int refuse(struct perfdata_recording *recording, const char *reason)
{
	int err = header_input(recording)->error;

	pr_err("cannot read %s: %s", recording->name, err ? strerror(-err) : reason);
	return err ?: -EINVAL;
}

static int refuse_format(struct perfdata_recording *recording, const u8 *start, size_t size)
{
	size_t i;

	if (!size)
		return refuse(recording, "it is empty; record again");
	for (i = 0; i < ARRAY_SIZE(other_formats); i++)
		if (!memcmp(start, other_formats[i].magic, strlen(other_formats[i].magic)))
			return refuse(recording, other_formats[i].remedy);
	return refuse(recording, "it is not a perf.data recording; name a file from "
				 "'brtype record' or 'perf record'");
}

struct perfdata_section perfdata_section__load(const u8 *bytes, bool big_endian)
{
	return (struct perfdata_section){ load64(bytes, big_endian),
					  load64(bytes + sizeof(u64), big_endian) };
}

u8 *perfdata_recording__load(struct perfdata_recording *recording, struct perfdata_section section)
{
	struct input *input = header_input(recording);
	u8 *bytes;

	if (section.size > PERFDATA_MAX_SECTION_SIZE ||
	    (section.size && !input__has(input, section.offset, section.size)))
		return NULL;
	bytes = xcalloc(section.size, 1);
	if (input__read(input, section.offset, bytes, section.size) == section.size)
		return bytes;
	free(bytes);
	return NULL;
}

static int read_event(struct perfdata_recording *recording, const u8 *attr, size_t attr_size)
{
	struct perfdata_section section =
		perfdata_section__load(attr + attr_size, recording->big_endian);
	u8 *bytes = perfdata_recording__load(recording, section);
	struct parser ids = { bytes, section.size, recording->big_endian, false };
	int err;

	if (!bytes)
		return refuse(recording,
			      "its event ids are cut off or damaged; copy or record it again");
	err = perfdata_events__add(&recording->events, attr, attr_size, &ids);
	free(bytes);
	return err ? refuse(recording, PERFDATA_TOO_MANY_EVENTS) : 0;
}

static int read_events(struct perfdata_recording *recording)
{
	const struct perfdata_file_header *header = &recording->header;
	u64 attr_size = header->attr_size - sizeof(struct perfdata_section);
	u64 at, id_bytes = 0;
	int err = 0;
	u8 *attrs;

	if (attr_size < PERF_ATTR_SIZE_VER0 || attr_size > PERFDATA_MAX_ATTR_SIZE)
		return refuse(recording, "its header is damaged: an event's size is not between "
					 "64 and 4096 bytes; copy or record it again");
	attrs = perfdata_recording__load(recording, header->attrs);
	if (!attrs)
		return refuse(recording,
			      "its events are cut off or damaged; copy or record it again");

	for (at = 0; !err && at + header->attr_size <= header->attrs.size;
	     at += header->attr_size) {
		id_bytes +=
			perfdata_section__load(attrs + at + attr_size, recording->big_endian).size;
		if (id_bytes / sizeof(u64) > PERFDATA_MAX_EVENT_IDS)
			err = refuse(recording, PERFDATA_TOO_MANY_EVENTS);
		else
			err = read_event(recording, attrs + at, attr_size);
	}
	free(attrs);
	return err;
}

/* The bitmap is made of longs. Nearly all features are below 32, which shows their width. */
static void load_feature_bits(u64 *bits, const u8 *raw, bool big_endian)
{
	bool narrow = big_endian && hweight64(load32(raw, true)) > hweight64(load32(raw + 4, true));
	size_t i;

	for (i = 0; i < PERFDATA_FEATURE_BITS / 64; i++) {
		bits[i] = load64(raw + i * sizeof(u64), big_endian);
		if (narrow)
			bits[i] = bits[i] << 32 | bits[i] >> 32;
	}
}

static void read_feature(struct perfdata_recording *recording, unsigned int feature)
{
	struct perfdata_section section = recording->features[feature];
	struct parser parser = { .left = section.size, .big_endian = recording->big_endian };
	u8 *bytes = perfdata_recording__load(recording, section);

	parser.at = bytes;
	if (!bytes || perfdata_feature__read(recording, feature, &parser))
		pr_warn("%s: its %s cannot be read, and will be done without", recording->name,
			perfdata_feature__name(feature));
	free(bytes);
}

/* Return false if some are cut off. */
static bool read_features(struct perfdata_recording *recording)
{
	struct input *input = header_input(recording);
	u64 table = recording->parts.at[0].end;
	bool whole = true;
	unsigned int feature;

	for (feature = 0; feature < PERFDATA_FEATURE_BITS; feature++) {
		struct perfdata_section section;
		u8 raw[sizeof(section)];

		if (!(recording->header.features[feature / 64] & BIT_ULL(feature % 64)))
			continue;
		if (input__read(input, table, raw, sizeof(raw)) < sizeof(raw))
			return false;
		table += sizeof(raw);

		section = perfdata_section__load(raw, recording->big_endian);
		if (!input__has(input, section.offset, section.size)) {
			whole = false;
			continue;
		}
		recording->features[feature] = section;
		if (section.size && perfdata_feature__name(feature))
			read_feature(recording, feature);
	}
	return whole;
}

/*
 * The data's size is 0 until the writer ends, and also if it wrote no record.
 * Then the feature table comes next, and no record's header passes for an offset.
 */
static bool is_unfinished(struct perfdata_recording *recording)
{
	struct perfdata_section data = recording->header.data;
	struct input *input = header_input(recording);
	u8 first[sizeof(u64)];

	if (data.size || input__read(input, data.offset, first, sizeof(first)) < sizeof(first))
		return false;
	return !input__has(input, load64(first, recording->big_endian), 0);
}

static int read_file_header(struct perfdata_recording *recording, const u8 *raw, size_t size)
{
	struct perfdata_file_header *header = &recording->header;
	struct perfdata_part *part = &recording->parts.at[0];
	bool big_endian = recording->big_endian;
	int err;

	header->attr_size = load64(HEADER_FIELD(raw, attr_size), big_endian);
	header->attrs = perfdata_section__load(HEADER_FIELD(raw, attrs), big_endian);
	header->data = perfdata_section__load(HEADER_FIELD(raw, data), big_endian);
	header->event_types = perfdata_section__load(HEADER_FIELD(raw, event_types), big_endian);
	load_feature_bits(header->features, HEADER_FIELD(raw, features), big_endian);
	part->start = header->data.offset;
	if (size < sizeof(*header) || header->size < sizeof(*header) ||
	    part->start < header->size || !input__has(&part->input, part->start, 0) ||
	    __builtin_add_overflow(part->start, header->data.size, &part->end))
		return refuse(recording,
			      "its header is cut off or damaged; copy or record it again");

	err = read_events(recording);
	if (err)
		return err;

	recording->unfinished = is_unfinished(recording);
	if (recording->unfinished) {
		part->end = PERFDATA_UNKNOWN_END;
		return 0;
	}
	recording->has_all_features = read_features(recording);
	if (!recording->has_all_features && input__has(&part->input, part->end, 0))
		pr_warn("%s is cut off after its samples; build-ids and names may be missing",
			recording->name);
	return 0;
}

static int read_header(struct perfdata_recording *recording)
{
	u8 raw[sizeof(struct perfdata_file_header)] = {};
	size_t size = input__read(header_input(recording), 0, raw, sizeof(raw));

	recording->big_endian = load64(raw, true) == PERFDATA_MAGIC;
	if (load64(raw, recording->big_endian) != PERFDATA_MAGIC)
		return refuse_format(recording, raw, size);

	recording->header.size = load64(HEADER_FIELD(raw, size), recording->big_endian);
	recording->pipe_format = recording->header.size == sizeof(struct perfdata_pipe_header);
	if (!recording->pipe_format)
		return read_file_header(recording, raw, size);
	recording->parts.at[0].start = recording->header.size;
	return 0;
}

static int add_part(struct perfdata_recording *recording, const char *path)
{
	struct perfdata_part part = { .end = PERFDATA_UNKNOWN_END };
	int err = input__open(&part.input, path);

	if (!err)
		array__push(&recording->parts, part);
	return err;
}

/* The header is in "data", and each thread of perf record --threads wrote a "data.N". */
static int add_folder(struct perfdata_recording *recording, const char *folder)
{
	char *path = xasprintf("%s/data", folder);
	int err = 0;

	while (!err && !access(path, F_OK)) {
		err = add_part(recording, path);
		free(path);
		path = xasprintf("%s/data.%zu", folder, recording->parts.nr - 1);
	}
	free(path);
	if (err || recording->parts.nr)
		return err;
	pr_err("cannot read %s: it is a folder that holds no recording; name a file", folder);
	return -EISDIR;
}

/* perf record --kcore makes a folder too, but its one file has all the records. */
static bool is_header_alone(const struct perfdata_recording *recording, const char *path)
{
	char *first = xasprintf("%s.0", path);
	bool alone =
		recording->features[PERFDATA_FEATURE_DIR_FORMAT].offset && !access(first, F_OK);

	free(first);
	return alone;
}

int perfdata_recording__open(struct perfdata_recording *recording, const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	struct stat st;
	int err;

	*recording = (struct perfdata_recording){ .name = is_stdin ? "standard input" : path };
	if (!is_stdin && !stat(path, &st) && S_ISDIR(st.st_mode))
		err = add_folder(recording, path);
	else
		err = add_part(recording, path);
	if (!err)
		err = read_header(recording);
	if (!err && is_header_alone(recording, path))
		err = refuse(recording, "its samples are in the files data.N beside it; name the "
					"folder that holds them all");
	if (err)
		perfdata_recording__close(recording);
	return err;
}

void perfdata_recording__close(struct perfdata_recording *recording)
{
	array__for_each(part, &recording->parts)
		input__close(&part->input);
	free(recording->parts.at);
	perfdata_events__exit(&recording->events);
	perfdata_feature__forget_all(recording);
}
