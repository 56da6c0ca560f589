/* SPDX-License-Identifier: GPL-2.0 */
/* The records that tell of a mapping. */
#ifndef BRTYPE_TOOLS_PERFDATA_MMAP_H
#define BRTYPE_TOOLS_PERFDATA_MMAP_H

#include "tools/binary/build_id.h"
#include "tools/perfdata/record.h"

/*
 * Read a PERF_RECORD_MMAP or MMAP2 into @map, in this machine's byte order. What it lacks is 0,
 * and it has either the file's numbers or its @id. Return the rest, which begins with the path.
 */
struct parser perfdata_mmap__parse(const struct perfdata_record *record, struct perfdata_mmap2 *map,
				   struct build_id *id);

#endif /* BRTYPE_TOOLS_PERFDATA_MMAP_H */
