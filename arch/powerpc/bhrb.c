// SPDX-License-Identifier: GPL-2.0
#include "arch/powerpc/bhrb.h"

/*
 * The buffer holds no target for a direct branch. The driver takes it from the
 * instruction, and leaves 0 if it could not read that.
 */
static void restore_target(struct brt_entry *entry, const struct brt_code *code)
{
	struct brt_insn insn;

	if (code->classify(code->bytes, code->size, entry->from, &insn) || !insn.direct)
		return;
	entry->to = insn.target;
	entry->to_kernel = entry->from_kernel;
}

/*
 * The buffer logs no interrupts. A source that cannot reach its target is
 * therefore two halves of different branches, and stays untyped.
 */
void powerpc_bhrb_decode(struct brt_entry *entry, const struct brt_code *code)
{
	if (!entry->to)
		restore_target(entry, code);
	brt_decode_entry(entry, code);
}
