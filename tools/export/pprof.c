// SPDX-License-Identifier: GPL-2.0
/*
 * pprof's profile: a protocol buffer, compressed with gzip. Messages that follow one another are
 * read as one, so each part is written as soon as it is made.
 */
#include <string.h>
#include <zlib.h>

#include "tools/base/message.h"
#include "tools/binary/demangle.h"
#include "tools/export/export.h"
#include "tools/export/frames.h"
#include "tools/export/profile.pb-c.h"

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define MEMORY_LEVEL	 8 /* zlib's default */

/**
 * struct pprof - a profile that is being written
 * @exporter: has the stacks
 * @buffer: where the library packs a message
 * @gzip: what that is passed through
 * @out: where it ends up
 * @strings: the string table
 * @mappings: by binary and segment, with the end of the highest location as the period
 * @locations: by binary and offset
 * @functions: by name, file and line
 * @frames: room for one lookup
 *
 * An id is 1 more than an index into the tally.
 */
struct pprof {
	const struct exporter *exporter;
	ProtobufCBuffer buffer;
	z_stream gzip;
	FILE *out;
	struct string_table strings;
	struct tally mappings;
	struct tally locations;
	struct tally functions;
	struct source_frames frames;
};

static void compress_bytes(struct pprof *pprof, const u8 *bytes, size_t size, int flush)
{
	z_stream *gzip = &pprof->gzip;
	u8 chunk[4096];

	gzip->next_in = (u8 *)bytes;
	gzip->avail_in = size;
	do {
		gzip->next_out = chunk;
		gzip->avail_out = sizeof(chunk);
		deflate(gzip, flush);
		fwrite(chunk, 1, sizeof(chunk) - gzip->avail_out, pprof->out);
	} while (!gzip->avail_out);
	gzip->next_out = NULL;
}

static void append(ProtobufCBuffer *buffer, size_t size, const u8 *bytes)
{
	compress_bytes(container_of(buffer, struct pprof, buffer), bytes, size, Z_NO_FLUSH);
}

/* Write a profile that has only these fields. */
#define put_part(pprof, ...)                                                             \
	pprof__profile__pack_to_buffer(                                                  \
		&(Pprof__Profile){ PROTOBUF_C_MESSAGE_INIT(&pprof__profile__descriptor), \
				   __VA_ARGS__ },                                        \
		&(pprof)->buffer)

/* The length of the UTF-8 character at @at, or 0 if there is none. */
static size_t character_size(const u8 *at)
{
	size_t i, size = *at < 0x80 ? 1 : *at < 0xc2 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
	unsigned int start = at[0] << 8 | at[1];

	for (i = 1; i < size; i++)
		if ((at[i] & 0xc0) != 0x80)
			return 0;
	/* Forms that are too long, surrogates, and what lies past U+10FFFF */
	if ((start >= 0xe080 && start < 0xe0a0) || (start >= 0xeda0 && start < 0xee00) ||
	    (start >= 0xf080 && start < 0xf090) || start >= 0xf490)
		return 0;
	return size;
}

/* Many readers refuse the whole profile for one string that is not UTF-8. */
static s64 add_string(struct pprof *pprof, const char *raw)
{
	char *text = xstrdup(raw);
	size_t size;
	s64 index;
	u8 *at;

	for (at = (u8 *)text; *at; at += size ?: 1) {
		size = character_size(at);
		*at = size ? *at : '?';
	}
	index = string_table__add(&pprof->strings, text);
	free(text);
	return index;
}

static u64 id_of(const struct tally *tally, const struct tally_item *count)
{
	return count - tally->items.at + 1;
}

static u64 add_function(struct pprof *pprof, const struct source_frame *frame)
{
	Pprof__Function function = PPROF__FUNCTION__INIT;
	struct tally_item *known;
	char *name;

	function.system_name = add_string(pprof, frame->name);
	function.filename = add_string(pprof, frame->file);
	function.start_line = frame->start_line;
	known = tally__get_key(
		&pprof->functions,
		(struct tally_key){ function.system_name, function.filename, function.start_line });
	function.id = id_of(&pprof->functions, known);
	if (known->weight.hits++)
		return function.id;

	name = demangle(frame->name, false);
	function.name = add_string(pprof, name ?: frame->name);
	free(name);
	put_part(pprof, .n_function = 1, .function = (Pprof__Function *[]){ &function });
	return function.id;
}

/* Code that is in no segment has one mapping for all its offsets. */
static u64 add_mapping(struct pprof *pprof, struct place place)
{
	const struct image *image = place.binary->image;
	const struct extent *segment = image ? image__segment_at_offset(image, place.offset) : NULL;
	struct tally_key key = { place.binary->index,
				 segment ? segment - image->segments.at + 1 : 0 };
	struct tally_item *mapping = tally__get_key(&pprof->mappings, key);

	mapping->weight.period = max(mapping->weight.period, place.offset + 1);
	return id_of(&pprof->mappings, mapping);
}

static u64 add_location(struct pprof *pprof, struct place place)
{
	struct tally_item *known = tally__get_key(
		&pprof->locations, (struct tally_key){ place.binary->index, place.offset });
	Pprof__Location location = PPROF__LOCATION__INIT;
	Pprof__Line *lines;
	size_t i;

	location.id = id_of(&pprof->locations, known);
	if (known->weight.hits++)
		return location.id;

	place__frames_in_source(place, &pprof->frames);
	location.mapping_id = add_mapping(pprof, place);
	location.address = place__address(place);
	location.n_line = pprof->frames.nr;
	location.line = xcalloc(location.n_line + 1, sizeof(Pprof__Line *));
	lines = xcalloc(location.n_line + 1, sizeof(*lines));
	for (i = 0; i < location.n_line; i++) {
		pprof__line__init(&lines[i]);
		lines[i].function_id = add_function(pprof, &pprof->frames.at[i]);
		lines[i].line = pprof->frames.at[i].line;
		location.line[i] = &lines[i];
	}
	put_part(pprof, .n_location = 1, .location = (Pprof__Location *[]){ &location });
	free(location.line);
	free(lines);
	return location.id;
}

static void put_samples(struct pprof *pprof, const struct exporter *exporter)
{
	const struct call_tree *tree = &exporter->profile.chains.tree;
	ARRAY_OF(uint64_t) ids = {};

	array__for_each(leaf, &exporter->stacks) {
		struct weight weight = call_tree__node(tree, *leaf)->weight;
		Pprof__Sample sample = PPROF__SAMPLE__INIT;
		int64_t values[] = { weight.hits, weight.period };
		u32 node;

		ids.nr = 0;
		for (node = *leaf; node != CALL_TREE_ROOT; node = call_tree__parent(tree, node)) {
			u64 id = add_location(pprof, exporter__frame(exporter, node));

			array__push(&ids, id);
		}
		sample.n_location_id = ids.nr;
		sample.location_id = ids.at;
		sample.n_value = exporter->has_mixed_events ? 1 : 2;
		sample.value = values;
		put_part(pprof, .n_sample = 1, .sample = (Pprof__Sample *[]){ &sample });
	}
	free(ids.at);
}

/* A reader looks for the binary itself if the mapping says that it has no names. */
static void put_mapping(struct pprof *pprof, const struct tally_item *count)
{
	struct binary *binary = pprof->exporter->profile.binaries.all.at[count->key.from];
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;
	char hex[BUILD_ID_HEX_SIZE];

	mapping.id = id_of(&pprof->mappings, count);
	mapping.memory_limit = count->weight.period;
	if (count->key.to) {
		const struct extent *segment = &binary->image->segments.at[count->key.to - 1];

		mapping.memory_start = segment->address;
		mapping.memory_limit = segment->address + segment->size;
		mapping.file_offset = segment->offset;
	}
	mapping.filename = add_string(pprof, binary->path);
	mapping.build_id = add_string(pprof, build_id__format(&binary->build_id, hex));
	mapping.has_functions =
		binary->image || !binary__has_file(binary) || !strcmp(binary->path, VDSO_PATH);
	mapping.has_filenames = binary__has_lines(binary);
	mapping.has_line_numbers = mapping.has_filenames;
	mapping.has_inline_frames = mapping.has_filenames;
	put_part(pprof, .n_mapping = 1, .mapping = (Pprof__Mapping *[]){ &mapping });
}

static void put_mappings(struct pprof *pprof, const struct binary *subject)
{
	array__for_each(mapping, &pprof->mappings.items)
		if (mapping->key.from == subject->index)
			put_mapping(pprof, mapping);
	array__for_each(mapping, &pprof->mappings.items)
		if (mapping->key.from != subject->index)
			put_mapping(pprof, mapping);
}

/* These are the two types of Go's own CPU profile. */
static void put_types(struct pprof *pprof, const struct exporter *exporter)
{
	Pprof__ValueType samples = PPROF__VALUE_TYPE__INIT, events = PPROF__VALUE_TYPE__INIT;
	Pprof__ValueType *types[] = { &samples, &events };

	samples.type = add_string(pprof, "samples");
	samples.unit = add_string(pprof, "count");
	events.type = add_string(pprof, exporter->unit->is_clock ? "cpu" : exporter->unit->name);
	events.unit = add_string(pprof, exporter->unit->is_clock ? "nanoseconds" : "count");
	if (exporter->has_mixed_events)
		put_part(pprof, .n_sample_type = 1, .sample_type = types);
	else
		put_part(pprof, .n_sample_type = 2, .sample_type = types, .period_type = &events,
			 .period = exporter->time.period / exporter->time.hits);
}

static int pprof__write(const struct exporter *exporter, FILE *out)
{
	struct pprof pprof = { .exporter = exporter, .buffer = { append }, .out = out };

	if (exporter->subject->image && !binary__has_lines(exporter->subject))
		pr_warn("%s has no debug information, so there are no lines or inline frames, which Go's PGO needs; name an unstripped file as BINARY",
			exporter->subject->path);
	if (deflateInit2(&pprof.gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
			 MEMORY_LEVEL, Z_DEFAULT_STRATEGY))
		out_of_memory();
	add_string(&pprof, "");
	put_types(&pprof, exporter);
	put_samples(&pprof, exporter);
	put_mappings(&pprof, exporter->subject);
	put_part(&pprof, .n_string_table = pprof.strings.strings.nr,
		 .string_table = pprof.strings.strings.at);
	compress_bytes(&pprof, NULL, 0, Z_FINISH);

	deflateEnd(&pprof.gzip);
	string_table__exit(&pprof.strings);
	tally__exit(&pprof.mappings);
	tally__exit(&pprof.locations);
	tally__exit(&pprof.functions);
	free(pprof.frames.at);
	return 0;
}

const struct export_format pprof_format = {
	.name = "pprof",
	.parts = PROFILE_CHAINS | PROFILE_SEEN_CALLERS,
	.write = pprof__write,
	.next = "go tool pprof -top %s",
	.is_binary = true,
};
