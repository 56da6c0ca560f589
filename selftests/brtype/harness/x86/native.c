// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <string.h>
#include <ucontext.h>

#include "selftests/brtype/harness/x86/native.h"

#define TRAP_FLAG 0x100
/* The kernel keeps its own description of the frame from here to the XSAVE header. */
#define LEGACY_SIZE 464

static const int greg_of[X86_NR_GPRS] = {
	REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
	REG_R8,	 REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
};

static const struct x86_cpu *this_cpu;
static struct machine *current;
static sigjmp_buf caller;

static void copy_image(u8 *to, const u8 *from)
{
	memcpy(to, from, LEGACY_SIZE);
	if (!this_cpu->xstates)
		return;
	to[XSAVE_HEADER] = from[XSAVE_HEADER] & this_cpu->xstates;
	for (unsigned int i = X86_XSTATE_YMM; i < X86_XSTATE_NR; i++)
		if (this_cpu->xstates & BIT(i))
			memcpy(to + this_cpu->xstate_offset[i], from + this_cpu->xstate_offset[i],
			       this_cpu->xstate_size[i]);
}

static void enter(int signal, siginfo_t *info, void *context)
{
	mcontext_t *frame = &((ucontext_t *)context)->uc_mcontext;

	for (int i = 0; i < X86_NR_GPRS; i++)
		frame->gregs[greg_of[i]] = current->regs.gpr[i];
	frame->gregs[REG_RIP] = current->regs.ip;
	frame->gregs[REG_EFL] = current->regs.flags;
	copy_image((u8 *)frame->fpregs, current->image);
}

void native_read_frame(const mcontext_t *frame, struct x86_regs *regs)
{
	for (int i = 0; i < X86_NR_GPRS; i++)
		regs->gpr[i] = frame->gregs[greg_of[i]];
	regs->ip = frame->gregs[REG_RIP];
	regs->flags = frame->gregs[REG_EFL] & ~TRAP_FLAG;
}

static void leave(int signal, siginfo_t *info, void *context)
{
	const mcontext_t *frame = &((ucontext_t *)context)->uc_mcontext;

	/* A fault of the test itself. */
	if (!current)
		__builtin_abort();
	native_read_frame(frame, &current->regs);
	copy_image(current->image, (u8 *)frame->fpregs);
	current = NULL;
	siglongjmp(caller, signal);
}

void native_init(const struct x86_cpu *cpu)
{
	static const int endings[] = { SIGTRAP, SIGSEGV, SIGBUS, SIGILL, SIGFPE };
	static u8 stack[1 << 17];
	struct sigaction action = { .sa_sigaction = enter,
				    .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER };

	this_cpu = cpu;
	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGUSR1, &action, NULL);
	action.sa_sigaction = leave;
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		sigaction(endings[i], &action, NULL);
}

int native_run(struct machine *machine, bool step)
{
	int signal = sigsetjmp(caller, false);

	if (signal)
		return signal;
	current = machine;
	machine->regs.flags |= step ? TRAP_FLAG : 0;
	raise(SIGUSR1);
	__builtin_abort();
}
