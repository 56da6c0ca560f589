/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The memory that the recorder shares with libbrtype in every process of a recording.
 *
 * A sample is whole or absent, so a process can be killed at any moment. Any process can write
 * anywhere in it, so neither side trusts what it reads there.
 */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_CHANNEL_H
#define BRTYPE_TOOLS_LIBBRTYPE_CHANNEL_H

#include <stdatomic.h>

#include "lib/lookahead.h"
#include "tools/live/proc.h"
#include "tools/live/vma.h"

/* It holds a path that leads to the channel, which is a memfd. */
#define CHANNEL_VARIABLE "BRTYPE_CHANNEL"
#define CHANNEL_NAME	 "brtype-channel-1"

#define CHANNEL_MAX_SLOTS    4096
#define CHANNEL_MAX_MAPPINGS 48
#define CHANNEL_THREADS	     65536

/* Otherwise a slot's state is the id of the thread that is filling it. */
#define SLOT_FREE  0
#define SLOT_READY (~0U)

/**
 * struct channel_settings - what the recorder asks for
 * @period: of user CPU time, in nanoseconds
 * @branch_sample_type: the filter
 * @depth: of a stack
 * @nr_slots: for samples
 * @recorder: the process that traces the threads which the library does not sample
 * @seccomp_filters: how many the recorder itself runs under
 * @pid_levels: how many PID namespaces it is in
 * @call_chains: samples have them
 * @is_fast: the period is below the kernel's tick, so it takes a perf event
 */
struct channel_settings {
	u64 period;
	u64 branch_sample_type;
	u32 depth;
	u32 nr_slots;
	s32 recorder;
	u32 seccomp_filters;
	u32 pid_levels;
	u8 call_chains;
	u8 is_fast;
};

/* @name is an offset in the sample's names. */
struct channel_mapping {
	struct vma vma;
	u32 name;
};

/**
 * struct channel_sample - it has all that the recorder needs, since the process may be gone
 * @pid: the process
 * @tid: the thread
 * @time: by CLOCK_MONOTONIC
 * @program: a number that changes with each exec and fork
 * @has_exec: the process has made an exec since it was forked
 * @comm: the thread's name
 * @ip: the sample's
 * @nr_entries: of @entries
 * @nr_mappings: of @mappings
 * @mappings: those of the code that the sample touches
 * @names: their paths, as the kernel gives them
 * @chain: if call chains were asked for
 * @entries: newest first
 */
struct channel_sample {
	u32 pid, tid;
	u64 time;
	u64 program;
	u8 has_exec;
	char comm[PROC_COMM_SIZE];
	u64 ip;
	u32 nr_entries;
	u32 nr_mappings;
	struct channel_mapping mappings[CHANNEL_MAX_MAPPINGS];
	char names[8192];
	struct brt_chain chain;
	struct perf_branch_entry entries[];
};

/**
 * struct channel - the slots follow it
 * @settings: fixed
 * @is_open: the recorder still reads
 * @lost: samples that found no free slot
 * @states: of the slots
 * @threads: the channel__mark() of each thread that samples itself, by its id
 */
struct channel {
	struct channel_settings settings;
	atomic_uint is_open;
	atomic_uint lost;
	atomic_uint states[CHANNEL_MAX_SLOTS];
	_Atomic u64 threads[CHANNEL_THREADS];
};

static inline size_t channel__slot_offset(const struct channel_settings *settings, size_t slot)
{
	return sizeof(struct channel) + slot * (sizeof(struct channel_sample) +
						settings->depth * sizeof(struct perf_branch_entry));
}

static inline struct channel_sample *
channel__slot(struct channel *channel, const struct channel_settings *settings, size_t slot)
{
	return (struct channel_sample *)((u8 *)channel + channel__slot_offset(settings, slot));
}

/* A mark outlives an exec, but the start of the stack, which /proc shows, does not. */
static inline u64 channel__mark(u32 tid, u64 start_stack)
{
	return start_stack << 22 ^ tid;
}

#endif /* BRTYPE_TOOLS_LIBBRTYPE_CHANNEL_H */
