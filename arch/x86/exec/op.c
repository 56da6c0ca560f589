// SPDX-License-Identifier: GPL-2.0
/* These are out of line so that the models stay small: a tick finds the instruction cache cold. */
#include "arch/x86/exec/op.h"

u64 x86_load_operand(struct x86_thread *t, const struct x86_op *op, unsigned int size)
{
	return brt_load(&t->base, x86_address(t, &op->insn), size);
}

void x86_store_operand(struct x86_thread *t, const struct x86_op *op, unsigned int size, u64 value)
{
	brt_store(&t->base, x86_address(t, &op->insn), size, value);
}
