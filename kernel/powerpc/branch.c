// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>

#include "arch/powerpc/bhrb.h"
#include "arch/powerpc/classify.h"
#include "kernel/branch.h"

const u64 brt_arch_branch_event = 0;

/* The kernel is in the linear mapping and modules are in vmalloc space. I/O has a third region. */
bool brt_arch_may_be_text(unsigned long addr)
{
	return virt_addr_valid((void *)addr) || is_vmalloc_addr((void *)addr);
}

brt_classify_fn *brt_arch_classifier(bool kernel, struct pt_regs *user_regs)
{
	bool little = kernel ? IS_ENABLED(CONFIG_CPU_LITTLE_ENDIAN) : user_regs->msr & MSR_LE;

	return little ? powerpc_le_classify : powerpc_be_classify;
}

void brt_arch_decode_entry(struct brt_entry *entry, const struct brt_code *code)
{
	powerpc_bhrb_decode(entry, code);
}
