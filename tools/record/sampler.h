/* SPDX-License-Identifier: GPL-2.0 */
/* Running the look-ahead for a thread of another process, which stands still meanwhile. */
#ifndef BRTYPE_TOOLS_RECORD_SAMPLER_H
#define BRTYPE_TOOLS_RECORD_SAMPLER_H

#include "tools/record/code_mapping.h"
#include "tools/record/unwinder.h"

/* What a stack that has ended at the system call @call leaves. Otherwise the request has no time. */
struct sample_rest {
	struct brt_request request;
	long call;
	int argument;
};

/**
 * struct sampler - it serves one thread of ours
 * @snapshot: the memory that the last look-ahead saw
 * @lookahead: its workspace
 * @stack: its result
 * @rest: what sampler__keep() has left of the request
 * @chain: the module's call chain, at the end of @stack, if the user has set @wants_chain
 * @unwinder: for samples with the call chain at their tick
 */
struct sampler {
	struct snapshot *snapshot;
	struct brt_lookahead *lookahead;
	struct brt_stack stack;
	struct sample_rest rest;
	struct brt_chain chain;
	bool wants_chain;
	struct unwinder *unwinder;

	const struct trace_cpu *cpu;
	struct brt_request request;
	struct perf_branch_entry entries[BRT_MAX_RECORDED_DEPTH];
};

/**
 * struct computed_sample - all that the file needs, since the process may be gone by then
 * @next: the stack that goes on from this one, which belongs to it
 * @is_continuation: it does not begin at a tick
 * @is_full: it has used up the time or the depth
 * @ends_at_call: it has ended at a system call, before that
 */
struct computed_sample {
	struct computed_sample *next;
	u64 time;
	u64 ip;
	ARRAY_OF(struct code_mapping) code;
	ARRAY_OF(u64) chain;
	unsigned int nr_entries;
	bool is_continuation;
	bool is_full;
	bool ends_at_call;
	struct perf_branch_entry *entries;
};

void sampler__init(struct sampler *sampler, const struct trace_cpu *cpu, bool unwinds);

/* Compute as much as one record holds. It fails if the process's memory is closed to us. */
int sampler__run(struct sampler *sampler, const struct trace_regs *regs, struct maps *maps,
		 const struct keys *keys, struct brt_request request);

/* Warn of such a failure for the thread named @comm, once in a recording. */
void sampler__explain_refusal(int err, const char *comm);

/*
 * Take that stack, and the further ones that the request has time and depth for, and set the rest.
 * Call this while the thread still stands. Return NULL unless snapshot__is_valid().
 */
struct computed_sample *sampler__keep(struct sampler *sampler);
void computed_sample__delete(struct computed_sample *sample);

#endif /* BRTYPE_TOOLS_RECORD_SAMPLER_H */
