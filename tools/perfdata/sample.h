/* SPDX-License-Identifier: GPL-2.0 */
/* Sample records and their branch entries. */
#ifndef BRTYPE_TOOLS_PERFDATA_SAMPLE_H
#define BRTYPE_TOOLS_PERFDATA_SAMPLE_H

#include "tools/perfdata/event.h"
#include "tools/perfdata/record.h"

#define PERFDATA_ENTRY_SIZE (3 * sizeof(u64))

/**
 * struct perfdata_sample - the fields of a sample that brtype uses
 * @event: what was sampled
 * @misc: from the record's header
 * @ip: 0 if it was not recorded
 * @time: 0 if it was not recorded
 * @period: the sample's own, or else the event's
 * @pid: 0 if it was not recorded
 * @tid: 0 if it was not recorded
 * @cpu: 0 if it was not recorded
 * @chain_size: the words of the call chain, with its PERF_CONTEXT_* marks
 * @chain: those words, innermost first, inside the record
 * @nr_entries: the depth of the branch stack
 * @entries: the stack, newest first, inside the record
 * @user_regs: those of the event's mask, inside the record; NULL unless the thread is a 64-bit one
 * @user_stack: a copy of the memory from the stack pointer on, inside the record
 * @user_stack_size: how much of that is valid
 * @big_endian: the byte order of all those
 * @surplus: how many bytes follow the last field
 */
struct perfdata_sample {
	const struct perfdata_event *event;
	u16 misc;
	u64 ip;
	u64 time;
	u64 period;
	u32 pid;
	u32 tid;
	u32 cpu;
	u32 chain_size;
	const u8 *chain;
	u32 nr_entries;
	const u8 *entries;
	const u8 *user_regs;
	const u8 *user_stack;
	u64 user_stack_size;
	bool big_endian;
	size_t surplus;
};

static inline u64 perfdata_sample__chain_word(const struct perfdata_sample *sample,
					      unsigned int index)
{
	return load64(sample->chain + index * sizeof(u64), sample->big_endian);
}

/* In a sample's misc, where perf has no use for the bit: the stack has left time at a system call. */
#define PERFDATA_MISC_ENDS_AT_CALL BIT(13)

/* A further record of a computed sample. Its entries count, but it is no tick. */
static inline bool perfdata_sample__is_continuation(const struct perfdata_sample *sample)
{
	return !sample->period && (sample->event->is_named_computed || sample->event->stack_time);
}

/* The bit-fields of an entry's flags: how many bits come before each, and its width */
#define ENTRY_MISPRED	 0, 1
#define ENTRY_PREDICTED	 1, 1
#define ENTRY_PREDICTION 0, 2 /* both of those */
#define ENTRY_IN_TX	 2, 1
#define ENTRY_ABORT	 3, 1
#define ENTRY_CYCLES	 4, 16
#define ENTRY_TYPE	 20, 4
#define ENTRY_SPEC	 24, 2
#define ENTRY_NEW_TYPE	 26, 4
#define ENTRY_PRIV	 30, 3
#define ENTRY_NOT_TAKEN	 33, 1 /* perf's own, in stacks that it makes from a trace */
#define ENTRY_RESERVED	 34, 30

struct perfdata_entry {
	u64 from;
	u64 to;
	u64 flags;
	bool big_endian;
};

static inline struct perfdata_entry perfdata_sample__entry(const struct perfdata_sample *sample,
							   unsigned int index)
{
	const u8 *at = sample->entries + index * PERFDATA_ENTRY_SIZE;
	bool big_endian = sample->big_endian;

	return (struct perfdata_entry){ load64(at, big_endian), load64(at + 8, big_endian),
					load64(at + 16, big_endian), big_endian };
}

/* Call it with one of the ENTRY_* pairs. */
static inline unsigned int perfdata_entry__field(const struct perfdata_entry *entry,
						 unsigned int before, unsigned int width)
{
	return bitfield(entry->flags, before, width, entry->big_endian);
}

/* Whether hardware has said how the branch was predicted, or how long it took to get there */
static inline bool perfdata_entry__is_timed(const struct perfdata_entry *entry)
{
	return perfdata_entry__field(entry, ENTRY_PREDICTION) |
	       perfdata_entry__field(entry, ENTRY_CYCLES);
}

/* Give a type to the untyped entry whose bytes are at @entry. */
void perfdata_entry__set_type(u8 *entry, unsigned int type, bool big_endian);

/* Before Linux 6.1, struct perf_branch_entry has no names for the fields after the type. */
struct perfdata_entry perfdata_entry__from_native(const struct perf_branch_entry *entry);

/* Return NULL, or what is wrong with the record. */
const char *perfdata_sample__parse(struct perfdata_sample *sample,
				   const struct perfdata_events *events,
				   const struct perfdata_record *record);

/* The time in the sample_id at the end of any other record of the kernel's, or 0. */
u64 perfdata_sample_id__time(const struct perfdata_events *events,
			     const struct perfdata_record *record);

#endif /* BRTYPE_TOOLS_PERFDATA_SAMPLE_H */
