/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Single-stepping a thread that is held for a sample, and leaving no trace of it.
 * These calls are for the thread that traces it: see hold__release().
 */
#ifndef BRTYPE_TOOLS_CHECK_VERIFY_STEPPER_H
#define BRTYPE_TOOLS_CHECK_VERIFY_STEPPER_H

#include <sched.h>

#include "tools/record/ptrace/tracer.h"

/* @ip is the thread's next instruction. */
struct stepper {
	u64 ip;

	struct tracer *tracer;
	struct traced_thread *thread;
	u64 blocked;
	cpu_set_t thread_cpus;
	cpu_set_t own_cpus;
	bool pinned;
};

/* Fails with -EOPNOTSUPP if stepping would change how the program treats SIGTRAP. */
int stepper__begin(struct stepper *stepper, struct tracer *tracer, struct traced_thread *thread);

/*
 * Run the instruction at @stepper->ip, which must be no system call. Return 0,
 * -EOPNOTSUPP if that cannot be done safely, -EFAULT if it raised an exception,
 * or -EINTR if a signal or the thread's end came first.
 */
int stepper__step(struct stepper *stepper, const u8 *code, const struct brt_insn *insn);

void stepper__end(struct stepper *stepper);

#endif /* BRTYPE_TOOLS_CHECK_VERIFY_STEPPER_H */
