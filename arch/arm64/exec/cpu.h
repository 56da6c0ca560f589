/* SPDX-License-Identifier: GPL-2.0 */
/* What this machine's CPU can run. */
#ifndef BRTYPE_ARCH_ARM64_EXEC_CPU_H
#define BRTYPE_ARCH_ARM64_EXEC_CPU_H

#include "lib/base.h"

#define ARM64_NR_GROUPS 64 /* by bits 29:24 of an instruction */
#define ARM64_MAX_FORMS 768

/**
 * struct arm64_cpu - the properties of the CPU that the thread runs on
 * @signature: the bits of a user pointer that pointer authentication uses, or 0
 * @dczid: the value of DCZID_EL0
 * @bti: pages can be guarded against stray indirect branches
 * @mops: it has the instructions that copy and fill memory
 * @ecv: it has the counter that synchronises itself
 * @first_form: for each group, where its forms start in @forms; they end at the next one's
 * @forms: the modelled instructions that this CPU has, by group, for arm64_form_at()
 */
struct arm64_cpu {
	u64 signature;
	u32 dczid;
	bool bti;
	bool mops;
	bool ecv;
	u16 first_form[ARM64_NR_GROUPS + 1];
	u16 forms[ARM64_MAX_FORMS];
};

/* @hwcap and @hwcap2 are as in a program's auxiliary vector. */
void arm64_cpu_probe(struct arm64_cpu *cpu, u64 hwcap, u64 hwcap2);

#endif /* BRTYPE_ARCH_ARM64_EXEC_CPU_H */
