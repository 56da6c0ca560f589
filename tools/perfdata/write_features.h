/* SPDX-License-Identifier: GPL-2.0 */
/* The sections that describe a recording that we write. */
#ifndef BRTYPE_TOOLS_PERFDATA_WRITE_FEATURES_H
#define BRTYPE_TOOLS_PERFDATA_WRITE_FEATURES_H

#include "tools/binary/build_id.h"
#include "tools/perfdata/format.h"

/* It holds every field that we set, and old readers refuse longer ones. */
#define WRITER_ATTR_SIZE PERF_ATTR_SIZE_VER5

/* @name is the event's, and @argv our command line. @compression is zstd's level, or 0. */
struct features {
	struct perf_event_attr attr;
	const char *name;
	char *const *argv;
	int compression;
	unsigned int compression_ratio;
	struct listed_file *files;
};

/* List the file at @path. Return false if the list already has another id for that path. */
bool features__add_file(struct features *features, const char *path, const struct build_id *id,
			bool kernel);

/* Return false if we do not write @feature. Otherwise the caller frees @data. */
bool features__section(const struct features *features, unsigned int feature, void **data,
		       size_t *size);

void features__exit(struct features *features);

#endif /* BRTYPE_TOOLS_PERFDATA_WRITE_FEATURES_H */
