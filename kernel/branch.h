/* SPDX-License-Identifier: GPL-2.0 */
/* What the hardware source needs of a CPU. kernel/CPU/branch.c provides it, safe in NMI. */
#ifndef BRTYPE_KERNEL_BRANCH_H
#define BRTYPE_KERNEL_BRANCH_H

#include <linux/ptrace.h>

#include "lib/entry.h"

/* A raw event to try where cycles cannot carry a branch stack, or 0. */
extern const u64 brt_arch_branch_event;

/*
 * Whether a kernel address is in a region that holds code and no devices. A
 * user can plant any address in the hardware's stack by jumping to it.
 */
bool brt_arch_may_be_text(unsigned long addr);

/* The classifier for the kernel's code, or for the code of the user who has @user_regs. */
brt_classify_fn *brt_arch_classifier(bool kernel, struct pt_regs *user_regs);

brt_decode_entry_fn brt_arch_decode_entry;

#endif /* BRTYPE_KERNEL_BRANCH_H */
