/* SPDX-License-Identifier: GPL-2.0 */
/* What this machine's CPU can run, and where XSAVE puts its registers. */
#ifndef BRTYPE_ARCH_X86_EXEC_CPU_H
#define BRTYPE_ARCH_X86_EXEC_CPU_H

#include "lib/base.h"

enum x86_isa {
	X86_ISA_BASE,
	X86_ISA_SSE42, /* with SSE3, SSSE3 and SSE4.1 */
	X86_ISA_POPCNT,
	X86_ISA_LZCNT,
	X86_ISA_LAHF,
	X86_ISA_MOVBE,
	X86_ISA_CX16,
	X86_ISA_BMI1,
	X86_ISA_BMI2,
	X86_ISA_ADX,
	X86_ISA_PCLMUL,
	X86_ISA_AES,
	X86_ISA_SHA,
	X86_ISA_RTM,
	X86_ISA_AVX2, /* with AVX; every VEX instruction waits for it */
	X86_ISA_FMA,
	X86_ISA_AVX512, /* F, CD, BW, DQ and VL together; likewise for EVEX */
	X86_ISA_VBMI,
	X86_ISA_VBMI2,
	X86_ISA_IFMA,
	X86_ISA_VNNI,
	X86_ISA_BITALG,
	X86_ISA_VPOPCNT,
	X86_ISA_VAES,
	X86_ISA_VPCLMUL,
	X86_ISA_XSAVE,
	X86_ISA_XSAVEC,
	X86_ISA_RDTSCP,
	X86_ISA_RDPID,
};

/* XSAVE state components */
enum x86_xstate {
	X86_XSTATE_X87,
	X86_XSTATE_SSE,
	X86_XSTATE_YMM,
	X86_XSTATE_OPMASK = 5,
	X86_XSTATE_ZMM_HIGH,
	X86_XSTATE_ZMM_16,
	X86_XSTATE_NR,
};

#define X86_NR_OPCODES (4 * 256) /* in all the maps that have models */
#define X86_MAX_FORMS  1536

/**
 * struct x86_cpu - the properties of the CPU that the thread runs on, without a pointer
 * @isa: a bit for each enum x86_isa
 * @xstates: the enabled components among enum x86_xstate, as a mask for XSAVE.
 *	It is 0 if the CPU has only FXSAVE.
 * @other_xstates: the other enabled components
 * @xstate_offset: each component's place in a standard-format image
 * @xstate_size: and its size
 * @aes_boxes: AES's S-box and its inverse
 * @first_form: for each opcode, where its forms start in @forms; they end at the next one's
 * @forms: the modelled instructions that this CPU has, by opcode, for x86_form_at()
 */
struct x86_cpu {
	u32 isa;
	u32 xstates;
	u64 other_xstates;
	u16 xstate_offset[X86_XSTATE_NR];
	u16 xstate_size[X86_XSTATE_NR];
	u8 aes_boxes[2][256];
	u16 first_form[X86_NR_OPCODES + 1];
	u16 forms[X86_MAX_FORMS];
};

/* Ask the CPU. CPUID is slow in a virtual machine: call this once. */
void x86_cpu_probe(struct x86_cpu *cpu);

#endif /* BRTYPE_ARCH_X86_EXEC_CPU_H */
