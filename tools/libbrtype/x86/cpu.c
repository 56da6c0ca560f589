// SPDX-License-Identifier: GPL-2.0
#include <asm/prctl.h>

#include "tools/libbrtype/cpu.h"

#define USER64_CS 0x33
#define RED_ZONE  128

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
    ".globl cpu__sigreturn\n"
    ".hidden cpu__sigreturn\n"
    "	nop\n"
    "cpu__sigreturn:\n"
    "	movq $15, %rax\n"
    "	syscall\n"
    ".popsection");

bool cpu__init(void)
{
	u64 shadow_stack = 0;

	asm volatile("rdsspq %0" : "+r"(shadow_stack));
	return !shadow_stack;
}

int cpu__with_tick(const ucontext_t *context, int (*ask)(const struct tick *tick, void *arg),
		   void *arg)
{
	const greg_t *r = context->uc_mcontext.gregs;
	struct tick tick = {
		.regs = {
			.base.ip = r[REG_RIP],
			.base.gpr = { r[REG_RAX], r[REG_RCX], r[REG_RDX], r[REG_RBX], r[REG_RSP],
				      r[REG_RBP], r[REG_RSI], r[REG_RDI], r[REG_R8], r[REG_R9],
				      r[REG_R10], r[REG_R11], r[REG_R12], r[REG_R13], r[REG_R14],
				      r[REG_R15] },
			.flags = r[REG_EFL],
			.is_64bit = (u16)r[REG_CSGSFS] == USER64_CS,
		},
		.vectors = (u64)context->uc_mcontext.fpregs,
	};

	sys(arch_prctl, ARCH_GET_FS, &tick.regs.fs_base);
	sys(arch_prctl, ARCH_GET_GS, &tick.regs.gs_base);
	return ask(&tick, arg);
}

u8 *cpu__free_stack(const ucontext_t *context)
{
	return (u8 *)context->uc_mcontext.gregs[REG_RSP] - RED_ZONE;
}

/* The return address lies just below the context. */
u8 *cpu__frame_start(const struct signal_frame *frame)
{
	return (u8 *)frame->context - sizeof(u64);
}

void cpu__enter_copy(const struct signal_frame *frame, long distance, u8 *top, handler_fn *handler)
{
	mcontext_t *registers = &frame->context->uc_mcontext;

	registers->fpregs = (void *)((u8 *)registers->fpregs + distance);
	asm volatile("mov %0, %%rsp\n"
		     "jmp *%1"
		     :
		     : "c"(cpu__frame_start(frame)), "a"(handler), "D"(frame->signal),
		       "S"(frame->info), "d"(frame->context)
		     : "memory");
	__builtin_unreachable();
}
