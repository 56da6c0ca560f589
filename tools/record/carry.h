/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Carrying a sample across system calls. A stack ends at a call, so the code after calls would
 * hardly be seen. The thread therefore makes the call itself, and what is left of the sample's
 * time goes to a further stack from where the call returns.
 */
#ifndef BRTYPE_TOOLS_RECORD_CARRY_H
#define BRTYPE_TOOLS_RECORD_CARRY_H

#include "tools/record/ptrace/call_pass.h"
#include "tools/record/sampler.h"

/**
 * struct carry - the rest of one sample
 * @rest: as the sampler has left it
 * @program: as for maps_cache__get()
 * @wants_chains: each stack gets its call chain
 */
struct carry {
	struct sample_rest rest;
	u64 program;
	bool wants_chains;
};

/* Take the rest from the @sampler of a thread that has this @status. Return whether it can be run. */
bool carry__init(struct carry *carry, const struct sampler *sampler,
		 const struct proc_status *status, u64 program);

/*
 * The calling thread traces the other, which has stopped at its tick. Return the further stacks,
 * oldest first, or NULL. stopper__let_go() must follow.
 */
struct computed_sample *carry__run(const struct carry *carry, struct stopper *stopper);

#endif /* BRTYPE_TOOLS_RECORD_CARRY_H */
