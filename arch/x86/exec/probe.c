// SPDX-License-Identifier: GPL-2.0
#include "arch/x86/exec/cpu.h"
#include "arch/x86/exec/form.h"

#define LEAF_FEATURES	   1
#define LEAF_MORE_FEATURES 7
#define LEAF_XSTATE	   0xd
#define LEAF_AMD_FEATURES  0x80000001

#define OSXSAVE BIT(27)

#define AVX_STATES (BIT(X86_XSTATE_X87) | BIT(X86_XSTATE_SSE) | BIT(X86_XSTATE_YMM))
#define AVX512_STATES \
	(AVX_STATES | BIT(X86_XSTATE_OPMASK) | BIT(X86_XSTATE_ZMM_HIGH) | BIT(X86_XSTATE_ZMM_16))

struct leaf {
	u32 eax, ebx, ecx, edx;
};

/* The words of feature bits. */
enum {
	ECX_1,
	EBX_7,
	ECX_7,
	ECX_AMD,
	EDX_AMD,
	EAX_XSTATE,
	XCR0,
	XCR0_HIGH,
	NR_WORDS,
};

static const u32 requirements[][NR_WORDS] = {
	[X86_ISA_BASE] = {},
	[X86_ISA_SSE42] = { [ECX_1] = BIT(0) | BIT(9) | BIT(19) | BIT(20) },
	[X86_ISA_POPCNT] = { [ECX_1] = BIT(23) },
	[X86_ISA_LZCNT] = { [ECX_AMD] = BIT(5) },
	[X86_ISA_LAHF] = { [ECX_AMD] = BIT(0) },
	[X86_ISA_MOVBE] = { [ECX_1] = BIT(22) },
	[X86_ISA_CX16] = { [ECX_1] = BIT(13) },
	[X86_ISA_BMI1] = { [EBX_7] = BIT(3) },
	[X86_ISA_BMI2] = { [EBX_7] = BIT(8) },
	[X86_ISA_ADX] = { [EBX_7] = BIT(19) },
	[X86_ISA_PCLMUL] = { [ECX_1] = BIT(1) },
	[X86_ISA_AES] = { [ECX_1] = BIT(25) },
	[X86_ISA_SHA] = { [EBX_7] = BIT(29) },
	[X86_ISA_RTM] = { [EBX_7] = BIT(11) },
	[X86_ISA_AVX2] = { [ECX_1] = BIT(28), [EBX_7] = BIT(5), [XCR0] = AVX_STATES },
	[X86_ISA_FMA] = { [ECX_1] = BIT(12) },
	[X86_ISA_AVX512] = { [EBX_7] = BIT(16) | BIT(17) | BIT(28) | BIT(30) | BIT(31),
			     [XCR0] = AVX512_STATES },
	[X86_ISA_VBMI] = { [ECX_7] = BIT(1) },
	[X86_ISA_VBMI2] = { [ECX_7] = BIT(6) },
	[X86_ISA_IFMA] = { [EBX_7] = BIT(21) },
	[X86_ISA_VNNI] = { [ECX_7] = BIT(11) },
	[X86_ISA_BITALG] = { [ECX_7] = BIT(12) },
	[X86_ISA_VPOPCNT] = { [ECX_7] = BIT(14) },
	[X86_ISA_VAES] = { [ECX_7] = BIT(9) },
	[X86_ISA_VPCLMUL] = { [ECX_7] = BIT(10) },
	[X86_ISA_XSAVE] = { [ECX_1] = OSXSAVE },
	[X86_ISA_XSAVEC] = { [EAX_XSTATE] = BIT(1) },
	[X86_ISA_RDTSCP] = { [EDX_AMD] = BIT(27) },
	[X86_ISA_RDPID] = { [ECX_7] = BIT(22) },
};

static struct leaf read_leaf(u32 number, u32 index)
{
	struct leaf leaf;

	asm volatile("cpuid"
		     : "=a"(leaf.eax), "=b"(leaf.ebx), "=c"(leaf.ecx), "=d"(leaf.edx)
		     : "a"(number), "c"(index));
	return leaf;
}

static void read_features(u32 words[NR_WORDS])
{
	struct leaf amd = read_leaf(LEAF_AMD_FEATURES, 0);

	words[ECX_1] = read_leaf(LEAF_FEATURES, 0).ecx;
	words[ECX_AMD] = amd.ecx;
	words[EDX_AMD] = amd.edx;
	/* XSAVE has a leaf that is higher still, which spares a question. */
	if ((words[ECX_1] & OSXSAVE) || read_leaf(0, 0).eax >= LEAF_MORE_FEATURES) {
		struct leaf leaf = read_leaf(LEAF_MORE_FEATURES, 0);

		words[EBX_7] = leaf.ebx;
		words[ECX_7] = leaf.ecx;
	}
	if (words[ECX_1] & OSXSAVE) {
		words[EAX_XSTATE] = read_leaf(LEAF_XSTATE, 1).eax;
		asm volatile("xgetbv" : "=a"(words[XCR0]), "=d"(words[XCR0_HIGH]) : "c"(0));
	}
}

void x86_cpu_probe(struct x86_cpu *cpu)
{
	u32 words[NR_WORDS] = {};
	unsigned int i, word;

	read_features(words);

	cpu->isa = 0;
	for (i = 0; i < ARRAY_SIZE(requirements); i++) {
		u32 missing = 0;

		for (word = 0; word < NR_WORDS; word++)
			missing |= requirements[i][word] & ~words[word];
		if (!missing)
			cpu->isa |= BIT(i);
	}

	cpu->xstates = words[XCR0] & AVX512_STATES;
	cpu->other_xstates = (u64)words[XCR0_HIGH] << 32 | (words[XCR0] & ~cpu->xstates);
	for (i = X86_XSTATE_YMM; i < X86_XSTATE_NR; i++) {
		struct leaf leaf = {};

		if (cpu->xstates & BIT(i))
			leaf = read_leaf(LEAF_XSTATE, i);
		cpu->xstate_offset[i] = leaf.ebx;
		cpu->xstate_size[i] = leaf.eax;
	}

	x86_aes_init(cpu);
	x86_index_forms(cpu);
}
