// SPDX-License-Identifier: GPL-2.0
#include "arch/x86/classify.h"
#include "arch/x86/exec/flags.h"

static bool start(void *thread, const void *tables, const struct brt_regs *regs,
		  struct brt_reader *reader)
{
	const struct x86_user_regs *user = container_of(regs, struct x86_user_regs, base);
	struct x86_thread *t = thread;
	struct x86_regs first;

	/* The trap flag raises a signal after each instruction, and alignment checks at any access. */
	if (!user->is_64bit || (user->flags & (FLAG_TF | (regs->kernel_stack_size ? 0 : FLAG_AC))))
		return false;
	__builtin_memcpy(first.gpr, regs->gpr, sizeof(first.gpr));
	first.ip = regs->ip;
	first.flags = user->flags;
	first.fs_base = user->fs_base;
	first.gs_base = user->gs_base;
	x86_thread_init(t, tables, &first, reader);
	t->stack_mask = -regs->kernel_stack_size;
	t->stack = first.gpr[X86_RSP] & t->stack_mask;
	return true;
}

static void end_regs(const void *thread, u64 *gpr, u64 *unknown)
{
	const struct x86_thread *t = thread;

	__builtin_memcpy(gpr, t->regs.gpr, sizeof(t->regs.gpr));
	__builtin_memset(unknown, 0, sizeof(t->regs.gpr));
}

static struct brt_frame end_frame(const void *thread)
{
	const struct x86_thread *t = thread;

	return (struct brt_frame){ t->regs.gpr[X86_RBP], t->regs.gpr[X86_RSP], 0 };
}

const struct brt_interpreter x86_interpreter = {
	.size = sizeof(struct x86_thread),
	.base = offsetof(struct x86_thread, base),
	.start = start,
	.end_regs = end_regs,
	.end_frame = end_frame,
	.classify = x86_64_classify,
};

u32 x86_describe_cpu(struct brt_cpu *cpu)
{
	struct x86_cpu *tables = (struct x86_cpu *)cpu->tables;

	_Static_assert(sizeof(*tables) <= sizeof(cpu->tables), "the tables must fit");
	cpu->interpreter = &x86_interpreter;
	x86_cpu_probe(tables);
	return tables->xstates;
}
