/* SPDX-License-Identifier: GPL-2.0 */
/* One record, as it stands in a recording. */
#ifndef BRTYPE_TOOLS_PERFDATA_RECORD_H
#define BRTYPE_TOOLS_PERFDATA_RECORD_H

#include "tools/base/bytes.h"
#include "tools/perfdata/format.h"

/**
 * struct perfdata_record - a record
 * @bytes: all of it, from its header on
 * @type: from the header
 * @misc: from the header
 * @size: from the header
 * @big_endian: the byte order of @bytes
 * @compressed: it was inside compressed records
 * @number: its place in the recording, from 1
 * @offset: where in its file it starts, or the compressed record that ends it
 * @payload_size: how many bytes of trace data follow it in the file
 */
struct perfdata_record {
	const u8 *bytes;
	u32 type;
	u16 misc;
	u16 size;
	bool big_endian;
	bool compressed;
	u64 number;
	u64 offset;
	u64 payload_size;
};

/* Read the header at @bytes. */
static inline void perfdata_record__init(struct perfdata_record *record, const u8 *bytes,
					 bool big_endian)
{
	*record = (struct perfdata_record){
		.bytes = bytes,
		.type = load32(bytes, big_endian),
		.misc = load16(bytes + offsetof(struct perf_event_header, misc), big_endian),
		.size = load16(bytes + offsetof(struct perf_event_header, size), big_endian),
		.big_endian = big_endian,
	};
}

static inline struct perf_event_header perfdata_record__header(u32 type, size_t body_size,
							       bool big_endian)
{
	struct perf_event_header header = {};

	store32(&header.type, type, big_endian);
	store16(&header.size, sizeof(header) + body_size, big_endian);
	return header;
}

/* Take one whole record from @parser, if it has one. */
static inline bool perfdata_record__take(struct perfdata_record *record, struct parser *parser)
{
	if (parser->left < sizeof(struct perf_event_header))
		return false;
	perfdata_record__init(record, parser->at, parser->big_endian);
	return record->size >= sizeof(struct perf_event_header) &&
	       parser__bytes(parser, record->size);
}

static inline struct parser perfdata_record__body(const struct perfdata_record *record)
{
	return (struct parser){ .at = record->bytes + sizeof(struct perf_event_header),
				.left = record->size - sizeof(struct perf_event_header),
				.big_endian = record->big_endian };
}

/* Whether a record is about a virtual machine's code, as with perf kvm. */
static inline bool perfdata_misc__is_guest(u16 misc)
{
	misc &= PERF_RECORD_MISC_CPUMODE_MASK;
	return misc == PERF_RECORD_MISC_GUEST_KERNEL || misc == PERF_RECORD_MISC_GUEST_USER;
}

static inline bool perfdata_misc__is_kernel(u16 misc)
{
	return (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
}

#endif /* BRTYPE_TOOLS_PERFDATA_RECORD_H */
