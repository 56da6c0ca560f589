/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a recording that we write says of itself, and its two layouts: the header and the sections
 * of a file, and the records that stand for them in a pipe.
 */
#ifndef BRTYPE_SECTIONS_H
#define BRTYPE_SECTIONS_H

#include "tools/base/string_table.h"
#include "tools/binary/build_id.h"
#include "tools/perfdata/record.h"

/* A zeroed one is absent, which is not the same as empty. The owner frees @bytes. */
struct blob {
	u8 *bytes;
	size_t size;
};

struct event_section {
	struct blob attr;
	struct blob ids;
};

/**
 * struct sections - all in the recording's byte order. A zeroed one is empty.
 * @big_endian: that order
 * @data_offset: in a file. The events lie before that if they fit, and otherwise after the features.
 * @gap: unused bytes after the table of features, as perf leaves them
 * @events: in their order
 * @features: by number
 * @listed_paths: of sections__list_build_id()
 * @listed_ids: for each of those
 */
struct sections {
	bool big_endian;
	u64 data_offset;
	size_t gap;
	ARRAY_OF(struct event_section) events;
	struct blob features[PERFDATA_FEATURE_BITS];
	struct string_table listed_paths;
	ARRAY_OF(struct build_id) listed_ids;
};

/* Without @bytes, it adds zeros. Return where they are. */
u8 *blob__append(struct blob *blob, const void *bytes, size_t size);

/* Add @text, and NULs up to a multiple of PERFDATA_NAME_ALIGN. Return how much that is. */
size_t blob__append_name(struct blob *blob, const char *text);

void sections__add_event(struct sections *sections, const void *attr, size_t attr_size,
			 const void *ids, size_t ids_size);

/* @level is a PERF_RECORD_MISC_*. Return false if the list already has another id for @path. */
bool sections__list_build_id(struct sections *sections, u16 level, const char *path,
			     const struct build_id *id);

/*
 * Return what a file begins with, for the caller to free. Add what follows its data to @end.
 * Without that, the file has no features.
 */
struct blob sections__file_start(const struct sections *sections, u64 data_end, struct blob *end);

/* Add what a pipe begins with to @out. Return 0, or -EMSGSIZE if an event has too many ids. */
int sections__pipe_start(const struct sections *sections, struct blob *out);

void sections__exit(struct sections *sections);

#endif /* BRTYPE_SECTIONS_H */
