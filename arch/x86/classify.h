/* SPDX-License-Identifier: GPL-2.0 */
/* x86 branch classes, and their perf types. */
#ifndef BRTYPE_ARCH_X86_CLASSIFY_H
#define BRTYPE_ARCH_X86_CLASSIFY_H

#include "lib/classify.h"

struct x86_insn;

/* The positions are those of the kernel's LBR drivers. */
enum x86_br_bit {
	X86_BR_USER_BIT,
	X86_BR_KERNEL_BIT,
	X86_BR_CALL_BIT,
	X86_BR_RET_BIT,
	X86_BR_SYSCALL_BIT,
	X86_BR_SYSRET_BIT,
	X86_BR_INT_BIT,
	X86_BR_IRET_BIT,
	X86_BR_JCC_BIT,
	X86_BR_JMP_BIT,
	X86_BR_IRQ_BIT,
	X86_BR_IND_CALL_BIT,
	X86_BR_ABORT_BIT,
	X86_BR_IN_TX_BIT,
	X86_BR_NO_TX_BIT,
	X86_BR_ZERO_CALL_BIT,
	X86_BR_CALL_STACK_BIT,
	X86_BR_IND_JMP_BIT,
	X86_BR_NR_BITS,
};

enum {
	X86_BR_NONE = 0, /* no branch */
	X86_BR_USER = 1 << X86_BR_USER_BIT, /* the target's level */
	X86_BR_KERNEL = 1 << X86_BR_KERNEL_BIT,
	X86_BR_CALL = 1 << X86_BR_CALL_BIT,
	X86_BR_RET = 1 << X86_BR_RET_BIT,
	X86_BR_SYSCALL = 1 << X86_BR_SYSCALL_BIT,
	X86_BR_SYSRET = 1 << X86_BR_SYSRET_BIT,
	X86_BR_INT = 1 << X86_BR_INT_BIT, /* software interrupt */
	X86_BR_IRET = 1 << X86_BR_IRET_BIT,
	X86_BR_JCC = 1 << X86_BR_JCC_BIT,
	X86_BR_JMP = 1 << X86_BR_JMP_BIT,
	X86_BR_IRQ = 1 << X86_BR_IRQ_BIT, /* hardware interrupt or fault */
	X86_BR_IND_CALL = 1 << X86_BR_IND_CALL_BIT,
	X86_BR_ABORT = 1 << X86_BR_ABORT_BIT, /* transaction abort */
	X86_BR_IN_TX = 1 << X86_BR_IN_TX_BIT,
	X86_BR_NO_TX = 1 << X86_BR_NO_TX_BIT,
	X86_BR_ZERO_CALL = 1 << X86_BR_ZERO_CALL_BIT, /* call to the next instruction */
	X86_BR_CALL_STACK = 1 << X86_BR_CALL_STACK_BIT,
	X86_BR_IND_JMP = 1 << X86_BR_IND_JMP_BIT,
};

/* The X86_BR_* class of the instruction that was decoded from @code. */
unsigned int x86_branch_class(const struct x86_insn *insn, const u8 *code);

/* The PERF_BR_* type of a class. Privilege and transaction bits beside it are ignored. */
unsigned int common_branch_type(unsigned int class);

brt_classify_fn x86_64_classify;
brt_classify_fn x86_32_classify;

#endif /* BRTYPE_ARCH_X86_CLASSIFY_H */
