// SPDX-License-Identifier: GPL-2.0
#include "arch/x86/classify.h"
#include "arch/x86/lbr.h"

/*
 * An interrupt or a fault can strike at any instruction, an invalid one too.
 * Only a system call or a software interrupt enters the kernel by itself.
 */
static unsigned int kernel_entry_class(const struct brt_entry *entry, const struct brt_code *code)
{
	struct brt_insn insn;
	int err = code->classify(code->bytes, code->size, entry->from, &insn);

	if (err)
		return err == -EILSEQ ? X86_BR_IRQ : X86_BR_NONE;
	if (insn.type == PERF_BR_SYSCALL)
		return X86_BR_SYSCALL;
	return insn.branch && insn.type == PERF_BR_UNKNOWN ? X86_BR_INT : X86_BR_IRQ;
}

/*
 * AMD fuses a compare or the like with the conditional jump after it, and may
 * report the pair's address. The jump must go to the entry's target.
 */
static void skip_fused_half(struct brt_entry *entry, const struct brt_code *code)
{
	struct brt_insn first, second;

	if (code->classify(code->bytes, code->size, entry->from, &first) || first.branch ||
	    code->classify(code->bytes + first.len, code->size - first.len, entry->from + first.len,
			   &second))
		return;
	if (second.type == PERF_BR_COND && second.target == entry->to) {
		entry->from += first.len;
		entry->type = common_branch_type(X86_BR_JCC);
	}
}

void x86_lbr_decode(struct brt_entry *entry, const struct brt_code *code)
{
	/* A slot that has not been filled since the last reset. */
	if (!entry->to)
		return;

	if (entry->abort) {
		entry->type = common_branch_type(X86_BR_ABORT);
	} else if (entry->to_kernel && !entry->from_kernel) {
		entry->type = common_branch_type(kernel_entry_class(entry, code));
	} else {
		brt_decode_entry(entry, code);
		if (entry->type == PERF_BR_UNKNOWN)
			skip_fused_half(entry, code);
	}
}
