/* SPDX-License-Identifier: GPL-2.0 */
/* The instruction sets that brtype knows. Every build has them all. */
#ifndef BRTYPE_TOOLS_BINARY_CPU_H
#define BRTYPE_TOOLS_BINARY_CPU_H

#include <gelf.h>

#include "lib/entry.h"

enum cpu_family {
	CPU_UNKNOWN,
	CPU_X86,
	CPU_ARM64,
	CPU_POWERPC,
	CPU_S390,
};

/**
 * struct cpu - an instruction set, in one word size and byte order
 * @bfd_name: what binutils calls it
 * @family: the kernels that run it
 * @big_endian: the byte order of instructions
 * @alignment: of instructions
 * @classify: for an instruction
 * @decode_entry: for a branch entry, with the quirks of the family's hardware
 */
struct cpu {
	const char *bfd_name;
	enum cpu_family family;
	bool big_endian;
	unsigned int alignment;
	brt_classify_fn *classify;
	brt_decode_entry_fn *decode_entry;
};

/* Return NULL for any other CPU. */
const struct cpu *cpu__of_elf(const GElf_Ehdr *header);

/* @machine is as from uname -m, or NULL. */
enum cpu_family cpu_family__of_machine(const char *machine);

#endif /* BRTYPE_TOOLS_BINARY_CPU_H */
