/* SPDX-License-Identifier: GPL-2.0 */
/* Running code on the real CPU from any register state, by way of signal frames. */
#ifndef BRTYPE_SELFTESTS_HARNESS_X86_NATIVE_H
#define BRTYPE_SELFTESTS_HARNESS_X86_NATIVE_H

#include <signal.h>

#include "arch/x86/exec/thread.h"

struct machine {
	struct x86_regs regs;
	union {
		struct _fpstate legacy;
		u8 image[X86_XSAVE_MAX_SIZE];
	};
};

#define XSAVE_HEADER 512

void native_init(const struct x86_cpu *cpu);

/* Take all but the segment bases from a signal frame. */
void native_read_frame(const mcontext_t *frame, struct x86_regs *regs);

/*
 * Run until a signal, which @step raises after one instruction. Return the
 * signal, and leave the state at that point in @machine.
 */
int native_run(struct machine *machine, bool step);

#endif /* BRTYPE_SELFTESTS_HARNESS_X86_NATIVE_H */
