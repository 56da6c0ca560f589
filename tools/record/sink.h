/* SPDX-License-Identifier: GPL-2.0 */
/* Where a source puts what it collects. */
#ifndef BRTYPE_TOOLS_RECORD_SINK_H
#define BRTYPE_TOOLS_RECORD_SINK_H

#include "tools/perfdata/write.h"
#include "tools/record/code_mapping.h"

/**
 * struct sink - the writer, and what the closing line tells
 * @start: earlier samples are left out
 * @ticks: the samples that continue no other
 * @full: the stacks that have reached their depth
 * @short_chains: those with one caller at most
 * @deepest: the depth of observed stacks
 * @user_periods: the sum of the periods of samples in user space
 * @remark: a line that the source has for the user, or NULL
 * @has_unwound: the call chains are from unwind tables, and not only from frame pointers
 * @misses_bursts: the source cannot wait for a thread that works in short bursts
 */
struct sink {
	struct writer writer;
	u64 start;
	u64 samples;
	u64 ticks;
	u64 entries;
	u64 full;
	u64 short_chains;
	u64 lost;
	u64 deepest;
	u64 user_periods;
	char *remark;
	bool misses_bursts;
	bool has_unwound;
	bool reader_was_slow;

	/* Lost samples that the file does not count yet, and the last of them */
	u64 unreported;
	struct writer_id last_lost;
};

/* Return false if it is too early, or the output has no room. The @depth is 0 if the hardware decides. */
bool sink__sample(struct sink *sink, const struct perfdata_sample *sample, unsigned int depth);
void sink__lose_samples(struct sink *sink, struct writer_id id, u64 nr);
void sink__mapping(struct sink *sink, const struct code_mapping *code, struct writer_id id);

/* As writer__end_round(). */
void sink__end_round(struct sink *sink);

#endif /* BRTYPE_TOOLS_RECORD_SINK_H */
