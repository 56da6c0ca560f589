/* SPDX-License-Identifier: GPL-2.0 */
/* Running the look-ahead for a thread of another process, which stands still meanwhile. */
#ifndef BRTYPE_TOOLS_RECORD_SAMPLER_H
#define BRTYPE_TOOLS_RECORD_SAMPLER_H

#include "tools/record/code_mapping.h"
#include "tools/record/unwinder.h"

/**
 * struct sampler - it serves one thread of ours
 * @snapshot: the memory that the last look-ahead saw
 * @lookahead: its workspace
 * @stack: its result
 * @chain: the module's call chain, at the end of @stack, if the user has set @wants_chain
 * @unwinder: set by the user, for samples with the call chain at their tick
 */
struct sampler {
	struct snapshot *snapshot;
	struct brt_lookahead *lookahead;
	struct brt_stack stack;
	struct brt_chain chain;
	bool wants_chain;
	struct unwinder *unwinder;

	size_t lookahead_size;
	struct perf_branch_entry entries[BRT_MAX_RECORDED_DEPTH];
};

/* All that the file needs of a sample, since the process may be gone before that is written */
struct computed_sample {
	u64 time;
	u64 ip;
	ARRAY_OF(struct code_mapping) code;
	ARRAY_OF(u64) chain;
	unsigned int nr_entries;
	struct perf_branch_entry entries[];
};

void sampler__init(struct sampler *sampler, const struct trace_cpu *cpu);

/* Compute a stack. It fails if the process's memory is closed to us. */
int sampler__run(struct sampler *sampler, const struct trace_regs *regs, struct maps *maps,
		 const struct keys *keys, const struct brt_filter *filter, unsigned int depth);

/* Warn of such a failure for the thread named @comm, once in a recording. */
void sampler__explain_refusal(int err, const char *comm);

/* Call this while the thread still stands. */
struct computed_sample *sampler__keep(struct sampler *sampler);
void computed_sample__delete(struct computed_sample *sample);

/* Our caches have gone cold since the last sample, and the thread need not wait while they fill. */
void sampler__warm_up(struct sampler *sampler, pid_t tid, struct maps *maps);

#endif /* BRTYPE_TOOLS_RECORD_SAMPLER_H */
