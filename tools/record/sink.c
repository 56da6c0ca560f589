// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/mman.h>

#include "tools/record/source.h"

void sink__sample(struct sink *sink, const struct writer_sample *sample,
		  const struct perf_branch_entry *entries)
{
	if (sample->nr > sink->deepest) {
		sink->deepest = sample->nr;
		sink->full = 0;
	}
	sink->samples++;
	sink->entries += sample->nr;
	sink->full += sample->nr && sample->nr == sink->deepest;
	writer__sample(&sink->writer, sample, entries);
}

const char *vma__describe(const struct vma *vma, const char *name, struct writer_id id,
			  struct perfdata_mmap2 *map)
{
	*map = (struct perfdata_mmap2){
		.header.misc = PERF_RECORD_MISC_USER,
		.pid = id.pid,
		.tid = id.tid,
		.start = vma->start,
		.len = vma->end - vma->start,
		.pgoff = *name ? vma->offset : vma->start,
		.major = vma->major,
		.minor = vma->minor,
		.inode = vma->inode,
		.prot = (vma->access & BRT_READ ? PROT_READ : 0) |
			(vma->access & BRT_WRITE ? PROT_WRITE : 0) |
			(vma->access & BRT_EXEC ? PROT_EXEC : 0),
		.flags = vma->shared ? MAP_SHARED : MAP_PRIVATE,
	};

	/* By this name perf knows to look for a JIT's symbols in /tmp/perf-PID.map. */
	return *name && strncmp(name, "[anon:", 6) ? name : "//anon";
}
