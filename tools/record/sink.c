// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "tools/record/sink.h"

/* The mark, the ip and one caller, which the look-ahead finds without a frame pointer */
#define SHORT_CHAIN 3

bool sink__sample(struct sink *sink, const struct perfdata_sample *sample, unsigned int depth)
{
	/* Only a computed stack goes on from another. */
	bool is_tick = sample->period || !depth;

	if (sample->time < sink->start)
		return false;
	if (!writer__has_room(&sink->writer)) {
		sink->reader_was_slow = true;
		sink__lose_samples(sink,
				   (struct writer_id){ sample->pid, sample->tid, sample->time }, 1);
		return false;
	}
	if (!depth && sample->nr_entries > sink->deepest) {
		sink->deepest = sample->nr_entries;
		sink->full = 0;
	}
	sink->samples++;
	sink->ticks += is_tick;
	sink->entries += sample->nr_entries;
	sink->full += sample->nr_entries && sample->nr_entries == (depth ?: sink->deepest);
	sink->user_periods += perfdata_misc__is_kernel(sample->misc) ? 0 : sample->period;
	sink->short_chains += is_tick && sample->chain && sample->chain_size <= SHORT_CHAIN;
	writer__sample(&sink->writer, sample);
	return true;
}

static void report_losses(struct sink *sink)
{
	if (sink->unreported)
		writer__lost_samples(&sink->writer, sink->last_lost, sink->unreported);
	sink->unreported = 0;
}

void sink__lose_samples(struct sink *sink, struct writer_id id, u64 nr)
{
	sink->lost += nr;
	sink->unreported += nr;
	sink->last_lost = id;
	if (writer__has_room(&sink->writer))
		report_losses(sink);
}

void sink__mapping(struct sink *sink, const struct code_mapping *code, struct writer_id id)
{
	const struct vma *vma = &code->vma;
	struct perfdata_mmap2 map = {
		.header.misc = PERF_RECORD_MISC_USER,
		.pid = id.pid,
		.tid = id.tid,
		.start = vma->start,
		.len = vma->end - vma->start,
		.pgoff = vma->offset,
		.major = vma->major,
		.minor = vma->minor,
		.inode = vma->inode,
		.prot = (vma->access & BRT_READ ? PROT_READ : 0) |
			(vma->access & BRT_WRITE ? PROT_WRITE : 0) |
			(vma->access & BRT_EXEC ? PROT_EXEC : 0),
		.flags = vma->shared ? MAP_SHARED : MAP_PRIVATE,
	};

	writer__mmap(&sink->writer, &map, code->path, &code->id, id.time);
}

void sink__end_round(struct sink *sink)
{
	report_losses(sink);
	writer__end_round(&sink->writer);
}
