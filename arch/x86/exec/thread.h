/* SPDX-License-Identifier: GPL-2.0 */
/* An interpreted x86-64 thread. */
#ifndef BRTYPE_ARCH_X86_EXEC_THREAD_H
#define BRTYPE_ARCH_X86_EXEC_THREAD_H

#include "arch/x86/exec/cpu.h"
#include "lib/lookahead.h"

/* In the order of their encoding. R8 to R15 follow. */
enum x86_gpr {
	X86_RAX,
	X86_RCX,
	X86_RDX,
	X86_RBX,
	X86_RSP,
	X86_RBP,
	X86_RSI,
	X86_RDI,
	X86_NR_GPRS = 16,
};

struct x86_regs {
	u64 gpr[X86_NR_GPRS];
	u64 ip;
	u64 flags;
	u64 fs_base;
	u64 gs_base;
};

struct x86_thread {
	struct x86_regs regs;
	const struct x86_cpu *cpu;
	struct brt_thread base;
};

/**
 * x86_thread_init() - prepare a thread for brt_lookahead(&thread->base, ...)
 * @thread: zeroed before its first use; it may be used again for any other thread
 * @cpu: from x86_cpu_probe()
 * @regs: the user registers of a thread that is in 64-bit mode and not in a system call
 * @reader: its vector_state() returns a standard-format XSAVE image that holds
 *	@cpu->xstates, or an FXSAVE image if there are none
 */
void x86_thread_init(struct x86_thread *thread, const struct x86_cpu *cpu,
		     const struct x86_regs *regs, struct brt_reader *reader);

#endif /* BRTYPE_ARCH_X86_EXEC_THREAD_H */
