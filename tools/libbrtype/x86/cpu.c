// SPDX-License-Identifier: GPL-2.0
#include <asm/prctl.h>

#include "tools/libbrtype/cpu.h"

#define USER64_CS 0x33

long cpu__syscall(long nr, long a, long b, long c, long d, long e, long f)
{
	register long r10 asm("r10") = d, r8 asm("r8") = e, r9 asm("r9") = f;

	asm volatile("syscall"
		     : "+a"(nr)
		     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
		     : "rcx", "r11", "memory");
	return nr;
}

/* Unwinders know a signal's frame by these very instructions, if nothing describes them. */
asm(".pushsection .text\n"
    ".globl cpu__sigreturn, cpu__call_on_stack\n"
    ".hidden cpu__sigreturn, cpu__call_on_stack\n"
    "	nop\n"
    "cpu__sigreturn:\n"
    "	movq $15, %rax\n"
    "	syscall\n"
    "cpu__call_on_stack:\n"
    "	push %rbp\n"
    "	mov %rsp, %rbp\n"
    "	mov %rdx, %rsp\n"
    "	xchg %rdi, %rsi\n"
    "	call *%rsi\n"
    "	leave\n"
    "	ret\n"
    ".popsection");

bool cpu__init(void)
{
	u64 shadow_stack = 0;

	asm volatile("rdsspq %0" : "+r"(shadow_stack));
	return !shadow_stack;
}

void cpu__describe(struct brt_cpu *cpu)
{
	x86_describe_cpu(cpu);
}

void cpu__copy_state(struct interrupted *state, const ucontext_t *context)
{
	const greg_t *r = context->uc_mcontext.gregs;

	state->regs = (struct x86_user_regs){
		.base.ip = r[REG_RIP],
		.base.gpr = { r[REG_RAX], r[REG_RCX], r[REG_RDX], r[REG_RBX], r[REG_RSP],
			      r[REG_RBP], r[REG_RSI], r[REG_RDI], r[REG_R8], r[REG_R9], r[REG_R10],
			      r[REG_R11], r[REG_R12], r[REG_R13], r[REG_R14], r[REG_R15] },
		.flags = r[REG_EFL],
		.is_64bit = (u16)r[REG_CSGSFS] == USER64_CS,
	};
	sys(arch_prctl, ARCH_GET_FS, &state->regs.fs_base);
	sys(arch_prctl, ARCH_GET_GS, &state->regs.gs_base);
	state->vectors = context->uc_mcontext.fpregs;
}
