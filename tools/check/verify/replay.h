/* SPDX-License-Identifier: GPL-2.0 */
/* Comparing a look-ahead with what the CPU then does. */
#ifndef BRTYPE_TOOLS_CHECK_VERIFY_REPLAY_H
#define BRTYPE_TOOLS_CHECK_VERIFY_REPLAY_H

#include "tools/check/verify/callers.h"
#include "tools/check/verify/clock_watch.h"
#include "tools/check/verify/rseq.h"
#include "tools/check/verify/stepper.h"

enum replay_result {
	REPLAY_MATCH,
	REPLAY_MISMATCH,
	REPLAY_INTERRUPTED, /* by a signal, a move to another CPU, or the end of the thread */
	REPLAY_UNSAFE, /* stepping would have harmed the program */
};

/**
 * struct replay - one comparison
 * @nr_entries: those that the CPU confirmed, in all parts of the stack
 * @nr_insns: those that it ran
 * @nr_matched: the entries of the last part that it confirmed, oldest first
 * @nr_steps: the instructions of that part that it ran
 * @trail: their addresses; step N is at N modulo the size
 * @difference: the first mismatch, in words
 * @chain: the verdict on the call chain, or CHAIN_NOT_COMPARED
 */
struct replay {
	unsigned int nr_entries;
	unsigned int nr_insns;
	unsigned int nr_matched;
	unsigned int nr_steps;
	u64 trail[1024];
	char difference[256];
	enum chain_verdict chain;

	struct stepper *stepper;
	const struct brt_stack *stack;
	struct clock_watch clocks;
	struct rseq_watch rseq;
	struct callers callers;
};

/*
 * Step through as many instructions as the tracer's last look-ahead completed.
 * Its stack has the type of every branch. Where the thread reads a clock, the rest of the
 * stack is computed again from what it has read, with the same @filter and in all @depth.
 */
enum replay_result replay__run(struct replay *replay, struct stepper *stepper,
			       const struct brt_filter *filter, unsigned int depth);

/* Fill @code with the instruction at @ip as the look-ahead sees it, and return how much there is. */
unsigned int replay__fetch(struct tracer *tracer, u64 ip, u8 code[BRT_INSN_MAX_LEN]);

#endif /* BRTYPE_TOOLS_CHECK_VERIFY_REPLAY_H */
