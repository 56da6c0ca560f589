// SPDX-License-Identifier: GPL-2.0
/*
 * xsave and xsavec, with which the dynamic linker starts each lazy binding. What
 * they write depends on which components the CPU takes to be in use, and it may
 * choose. So the area becomes unknown, and the stack goes on until it is used.
 */
#include "arch/x86/exec/op.h"

#define XSAVE_ALIGNMENT 64
#define FIXED_SIZE	576 /* x87, SSE and the header */

/* Each component that has a model is a whole number of lines. */
static unsigned int area_size(const struct x86_cpu *cpu, u32 components, bool compacted)
{
	unsigned int size = FIXED_SIZE, i;

	for (i = X86_XSTATE_YMM; i < X86_XSTATE_NR; i++)
		if (components & BIT(i))
			size = cpu->xstate_size[i] +
			       (compacted ? size : max(size, (unsigned int)cpu->xstate_offset[i]));
	return size;
}

static void save_state(struct x86_thread *t, const struct x86_op *op)
{
	u64 asked = t->regs.gpr[X86_RDX] << 32 | (u32)t->regs.gpr[X86_RAX];
	unsigned int size = area_size(t->cpu, asked & t->cpu->xstates, op->form->arg);
	u64 addr = x86_address(t, &op->insn);

	if (asked & t->cpu->other_xstates)
		brt_end(&t->base, BRT_STOP_UNMODELLED);
	if (addr % XSAVE_ALIGNMENT)
		brt_end(&t->base, BRT_STOP_EXCEPTION);
	if (brt_charge(&t->base, size / BRT_LINE_SIZE / 4))
		t->base.stop = brt_memory_forget(&t->base.mem, addr, size);
}

const struct x86_form x86_xsave_forms[] = {
	FORM(0x1ae, LEGACY | NP | MEM_ONLY | MEMBER(4), save_state, .isa = X86_ISA_XSAVE),
	FORM(0x1c7, LEGACY | NP | MEM_ONLY | MEMBER(4), save_state, .arg = true,
	     .isa = X86_ISA_XSAVEC),
	{},
};
