// SPDX-License-Identifier: GPL-2.0
#include <linux/pgtable.h>

#include "arch/x86/classify.h"
#include "arch/x86/lbr.h"
#include "kernel/branch.h"

/* Retired taken branches, the only event that AMD's BRS works with. */
const u64 brt_arch_branch_event = 0xc4;

bool brt_arch_may_be_text(unsigned long addr)
{
	return addr >= __START_KERNEL_map && addr < MODULES_END;
}

brt_classify_fn *brt_arch_classifier(bool kernel, struct pt_regs *user_regs)
{
	return kernel || user_64bit_mode(user_regs) ? x86_64_classify : x86_32_classify;
}

void brt_arch_decode_entry(struct brt_entry *entry, const struct brt_code *code)
{
	x86_lbr_decode(entry, code);
}
