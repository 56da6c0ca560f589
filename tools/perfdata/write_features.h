/* SPDX-License-Identifier: GPL-2.0 */
/* The sections that describe a recording that we write. */
#ifndef BRTYPE_TOOLS_PERFDATA_WRITE_FEATURES_H
#define BRTYPE_TOOLS_PERFDATA_WRITE_FEATURES_H

#include "tools/perfdata/sections.h"

/* It holds every field that we set, and old readers refuse longer ones. */
#define WRITER_ATTR_SIZE PERF_ATTR_SIZE_VER5

/* @name is the event's, and @argv our command line. @compression is zstd's level, or 0. */
struct features {
	struct perf_event_attr attr;
	const char *name;
	char *const *argv;
	int compression;
};

/* Fill in empty @sections. */
void features__describe(const struct features *features, struct sections *sections);

void features__set_compression(const struct features *features, struct sections *sections,
			       u32 ratio);

#endif /* BRTYPE_TOOLS_PERFDATA_WRITE_FEATURES_H */
