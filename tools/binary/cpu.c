// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "arch/arm64/classify.h"
#include "arch/powerpc/bhrb.h"
#include "arch/powerpc/classify.h"
#include "arch/s390/classify.h"
#include "arch/x86/classify.h"
#include "arch/x86/lbr.h"
#include "tools/binary/cpu.h"

#define ANY 0

static const struct {
	u16 machine;
	u8 class;
	u8 data;
	struct cpu cpu;
} cpus[] = {
	/* clang-format off */
	{ EM_X86_64, ANY, ANY,
	  { "i386:x86-64", CPU_X86, false, 1, x86_64_classify, x86_lbr_decode } },
	{ EM_386, ANY, ANY,
	  { "i386", CPU_X86, false, 1, x86_32_classify, x86_lbr_decode } },
	{ EM_AARCH64, ANY, ANY,
	  { "aarch64", CPU_ARM64, false, 4, arm64_classify, brt_decode_entry } },
	{ EM_PPC64, ANY, ELFDATA2LSB,
	  { "powerpc:common64", CPU_POWERPC, false, 4, powerpc_le_classify, powerpc_bhrb_decode } },
	{ EM_PPC64, ANY, ELFDATA2MSB,
	  { "powerpc:common64", CPU_POWERPC, true, 4, powerpc_be_classify, powerpc_bhrb_decode } },
	{ EM_PPC, ANY, ELFDATA2MSB,
	  { "powerpc:common", CPU_POWERPC, true, 4, powerpc_be_classify, powerpc_bhrb_decode } },
	{ EM_S390, ELFCLASS64, ANY,
	  { "s390:64-bit", CPU_S390, true, 2, s390_64_classify, brt_decode_entry } },
	/* 31-bit programs use the instructions of z/Architecture too. */
	{ EM_S390, ELFCLASS32, ANY,
	  { "s390:64-bit", CPU_S390, true, 2, s390_31_classify, brt_decode_entry } },
	/* clang-format on */
};

static const struct {
	const char *pattern;
	enum cpu_family family;
} machines[] = {
	{ "x86*", CPU_X86 },	{ "i?86", CPU_X86 },	 { "aarch64*", CPU_ARM64 },
	{ "arm64", CPU_ARM64 }, { "ppc*", CPU_POWERPC }, { "powerpc*", CPU_POWERPC },
	{ "s390*", CPU_S390 },
};

const struct cpu *cpu__of_elf(const GElf_Ehdr *header)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cpus); i++)
		if (cpus[i].machine == header->e_machine &&
		    (cpus[i].class == ANY || cpus[i].class == header->e_ident[EI_CLASS]) &&
		    (cpus[i].data == ANY || cpus[i].data == header->e_ident[EI_DATA]))
			return &cpus[i].cpu;
	return NULL;
}

enum cpu_family cpu_family__of_machine(const char *machine)
{
	size_t i;

	for (i = 0; machine && i < ARRAY_SIZE(machines); i++)
		if (!fnmatch(machines[i].pattern, machine, 0))
			return machines[i].family;
	return CPU_UNKNOWN;
}
