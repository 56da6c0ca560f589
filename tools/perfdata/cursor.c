// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>

#include "tools/perfdata/cursor.h"

/* Room for the longest record and more, yet small enough to stay in the CPU's cache */
#define WINDOW_SIZE (256 << 10)

#define HEADER_SIZE sizeof(struct perf_event_header)

static size_t window__size(const struct perfdata_window *window)
{
	return window->end - window->start;
}

static void window__make_room(struct perfdata_window *window)
{
	if (!window->bytes)
		window->bytes = xreallocarray(NULL, WINDOW_SIZE, 1);
	memmove(window->bytes, window->bytes + window->start, window__size(window));
	window->end -= window->start;
	window->start = 0;
}

void perfdata_cursor__init(struct perfdata_cursor *cursor, struct perfdata_recording *recording)
{
	*cursor = (struct perfdata_cursor){ .recording = recording,
					    .offset = recording->parts.at[0].start };
}

void perfdata_cursor__exit(struct perfdata_cursor *cursor)
{
	free(cursor->file.bytes);
	free(cursor->inflated.bytes);
	free(cursor->error);
	ZSTD_freeDStream(cursor->zstd);
}

int perfdata_cursor__fail(struct perfdata_cursor *cursor, const struct perfdata_record *record,
			  int err, const char *format, ...)
{
	char reason[160];
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);

	free(cursor->error);
	cursor->error = xasprintf("record %llu at offset %#llx: %s", record->number, record->offset,
				  reason);
	return err;
}

static struct perfdata_part *current_part(const struct perfdata_cursor *cursor)
{
	return &cursor->recording->parts.at[cursor->part];
}

/* Make @size bytes from the cursor's offset available, if the part has them. */
static bool fill(struct perfdata_cursor *cursor, size_t size)
{
	struct perfdata_part *part = current_part(cursor);
	struct perfdata_window *window = &cursor->file;
	u64 from = cursor->offset + window__size(window);

	if (likely(window__size(window) >= size))
		return true;
	window__make_room(window);
	window->end += input__read(&part->input, from, window->bytes + window->end,
				   min(WINDOW_SIZE - window->end, part->end - from));
	return window__size(window) >= size;
}

static void advance(struct perfdata_cursor *cursor, u64 size)
{
	cursor->offset += size;
	cursor->file.start += min(size, window__size(&cursor->file));
}

static int load_header(struct perfdata_cursor *cursor, const struct perfdata_window *window,
		       u64 offset, struct perfdata_record *record)
{
	perfdata_record__init(record, window->bytes + window->start, cursor->recording->big_endian);
	record->number = cursor->nr_records + 1;
	record->offset = offset;
	if (record->size >= HEADER_SIZE)
		return 0;
	return perfdata_cursor__fail(cursor, record, -EBADMSG,
				     "bad size: %u bytes cannot hold its header", record->size);
}

static u64 payload_size(const struct perfdata_record *record)
{
	struct parser body = perfdata_record__body(record);

	if (record->type == PERFDATA_RECORD_AUXTRACE)
		return parser__u64(&body);
	if (record->type == PERFDATA_RECORD_TRACING_DATA)
		return parser__u32(&body);
	return 0;
}

/* The next record is not all there. That is damage only if the part is. */
static int end_part(struct perfdata_cursor *cursor)
{
	struct perfdata_record where = { .number = cursor->nr_records + 1,
					 .offset = cursor->offset };
	struct perfdata_part *part = current_part(cursor);
	bool sized = part->end != PERFDATA_UNKNOWN_END;

	if (part->input.error)
		return perfdata_cursor__fail(cursor, &where, -EIO, "%s",
					     strerror(-part->input.error));
	if (sized && cursor->offset != part->end && input__has(&part->input, part->end, 0))
		return perfdata_cursor__fail(cursor, &where, -EBADMSG,
					     "bad size: it runs past the end of the records");
	if (cursor->offset != (sized ? part->end : part->input.size) ||
	    window__size(&cursor->inflated) || cursor->recording->unfinished)
		cursor->cut_off = true;
	return 0;
}

static int next_in_file(struct perfdata_cursor *cursor, struct perfdata_record *record)
{
	struct perfdata_part *part = current_part(cursor);
	u64 end;
	int err;

	if (!fill(cursor, HEADER_SIZE))
		return end_part(cursor);
	err = load_header(cursor, &cursor->file, cursor->offset, record);
	if (err)
		return err;
	if (!fill(cursor, record->size))
		return end_part(cursor);
	record->bytes = cursor->file.bytes + cursor->file.start;

	end = cursor->offset + record->size;
	record->payload_size = payload_size(record);
	if (record->payload_size && (record->payload_size > part->end - end ||
				     !input__has(&part->input, end, record->payload_size)))
		return end_part(cursor);
	advance(cursor, record->size + record->payload_size);
	return 1;
}

static int start_inflating(struct perfdata_cursor *cursor, const struct perfdata_record *record)
{
	struct parser body = perfdata_record__body(record);
	u64 size = record->type == PERFDATA_RECORD_COMPRESSED2 ? parser__u64(&body) : body.left;

	cursor->deflated = (ZSTD_inBuffer){ .src = parser__bytes(&body, size), .size = size };
	if (body.overrun)
		return perfdata_cursor__fail(cursor, record, -EBADMSG,
					     "bad size: the compressed data does not fit in it");
	cursor->zstd = cursor->zstd ?: ZSTD_createDStream();
	if (!cursor->zstd)
		out_of_memory();
	cursor->deflated_offset = record->offset;
	cursor->inflated_size = 0;
	cursor->inflating = true;
	return 0;
}

static int inflate_more(struct perfdata_cursor *cursor)
{
	struct perfdata_record where = { .number = cursor->nr_records + 1,
					 .offset = cursor->deflated_offset };
	struct perfdata_window *window = &cursor->inflated;
	ZSTD_outBuffer out;
	size_t status;

	window__make_room(window);
	out = (ZSTD_outBuffer){ window->bytes, WINDOW_SIZE, window->end };
	status = ZSTD_decompressStream(cursor->zstd, &out, &cursor->deflated);
	if (ZSTD_isError(status))
		return perfdata_cursor__fail(cursor, &where, -EBADMSG, "cannot decompress it: %s",
					     ZSTD_getErrorName(status));

	cursor->inflated_size += out.pos - window->end;
	window->end = out.pos;
	cursor->inflating = cursor->deflated.pos < cursor->deflated.size || out.pos == out.size;
	if (cursor->inflated_size > PERFDATA_MAX_INFLATED_SIZE)
		return perfdata_cursor__fail(
			cursor, &where, -E2BIG,
			"it decompresses to more than %d MiB; record with a smaller -m",
			PERFDATA_MAX_INFLATED_SIZE >> 20);
	return 0;
}

/* Return 0 when the rest of a record, if any, is in a later compressed record. */
static int next_inflated(struct perfdata_cursor *cursor, struct perfdata_record *record)
{
	struct perfdata_window *window = &cursor->inflated;
	int err;

	do {
		if (window__size(window) >= HEADER_SIZE) {
			err = load_header(cursor, window, cursor->deflated_offset, record);
			if (err)
				return err;
			if (record->size <= window__size(window)) {
				record->compressed = true;
				window->start += record->size;
				return 1;
			}
		}
		if (!cursor->inflating)
			return 0;
		err = inflate_more(cursor);
	} while (!err);
	return err;
}

static int next_in_part(struct perfdata_cursor *cursor, struct perfdata_record *record)
{
	int ret;

	do {
		ret = next_inflated(cursor, record);
		if (ret)
			return ret;
		ret = next_in_file(cursor, record);
		if (ret <= 0 || (record->type != PERFDATA_RECORD_COMPRESSED &&
				 record->type != PERFDATA_RECORD_COMPRESSED2))
			return ret;
		ret = start_inflating(cursor, record);
	} while (!ret);
	return ret;
}

static void start_next_part(struct perfdata_cursor *cursor)
{
	cursor->part++;
	cursor->offset = current_part(cursor)->start;
	cursor->file.start = cursor->file.end;
	cursor->inflated.start = cursor->inflated.end;
	if (cursor->zstd)
		ZSTD_initDStream(cursor->zstd);
}

int perfdata_cursor__next(struct perfdata_cursor *cursor, struct perfdata_record *record)
{
	int ret;

	while (!(ret = next_in_part(cursor, record)) &&
	       cursor->part + 1 < cursor->recording->parts.nr)
		start_next_part(cursor);
	if (ret > 0)
		cursor->nr_records++;
	return ret;
}
