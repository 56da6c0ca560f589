// SPDX-License-Identifier: GPL-2.0
#include "arch/arm64/exec/form.h"

/* HWCAP2_ECV and HWCAP2_MOPS, which older kernels lack. */
#define HAS_ECV	 BIT_ULL(19)
#define HAS_MOPS BIT_ULL(43)

/* xpaclri clears the signature's bits at any privilege, and is a no-op where there are none. */
static u64 read_signature_mask(void)
{
	u64 pointer = GENMASK_ULL(54, 0), stripped;

	asm("mov x30, %1; hint #7; mov %0, x30" : "=r"(stripped) : "r"(pointer) : "x30");
	return pointer ^ stripped;
}

static u32 read_dczid(void)
{
	u64 value;

	asm("mrs %0, dczid_el0" : "=r"(value));
	return value;
}

void arm64_cpu_probe(struct arm64_cpu *cpu, u64 hwcap, u64 hwcap2)
{
	cpu->signature = read_signature_mask();
	cpu->dczid = read_dczid();
	cpu->bti = hwcap2 & HWCAP2_BTI;
	cpu->mops = hwcap2 & HAS_MOPS;
	cpu->ecv = hwcap2 & HAS_ECV;
	arm64_index_forms(cpu, hwcap);
}
