/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The true callers of a stepped thread, to judge a computed call chain by. They come from the calls
 * that the CPU made, from its frame pointers in real memory, and from libdw's unwinder.
 */
#ifndef BRTYPE_TOOLS_CHECK_VERIFY_CALLERS_H
#define BRTYPE_TOOLS_CHECK_VERIFY_CALLERS_H

#include "tools/base/array.h"
#include "tools/check/verify/stepper.h"

enum chain_verdict {
	CHAIN_NOT_COMPARED,
	CHAIN_WRONG,
	/* The rest have only what the frame pointers and the stepped calls give. */
	CHAIN_CUT_SHORT, /* the look-ahead could not read a frame */
	CHAIN_HAS_GAP, /* the unwind tables give other callers */
	CHAIN_CONFIRMED, /* they give the same, as far as both go */
	NR_CHAIN_VERDICTS,
};

/* @sp is the stack pointer just after the call. */
struct open_call {
	u64 return_address;
	u64 sp;
};

/* @open has the stepped calls that have not ended, outermost first. */
struct callers {
	struct stepper *stepper;
	ARRAY_OF(struct open_call) open;
	bool has_just_called;
};

/* Call this before the first step. @callers is zeroed, or has been used before. */
void callers__begin(struct callers *callers, struct stepper *stepper);

/* The thread has run @insn at @from. Fail if it is gone. */
int callers__step(struct callers *callers, const struct brt_insn *insn, u64 from);

/* The thread is at the end of the stack. For CHAIN_WRONG, @frame is the first such; 0 is the ip. */
enum chain_verdict callers__judge(struct callers *callers, const struct brt_chain *chain,
				  unsigned int *frame);

#endif /* BRTYPE_TOOLS_CHECK_VERIFY_CALLERS_H */
