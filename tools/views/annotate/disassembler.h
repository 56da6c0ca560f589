/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Instruction text, from GNU objdump. It runs as a program of its own, which
 * its licence requires, and is given bare bytes. The text is only ever shown.
 */
#ifndef BRTYPE_TOOLS_VIEWS_ANNOTATE_DISASSEMBLER_H
#define BRTYPE_TOOLS_VIEWS_ANNOTATE_DISASSEMBLER_H

#include "tools/binary/image.h"

struct insn_text {
	u64 address;
	char *text;
};

DEFINE_ARRAY(disassembly, struct insn_text);

/*
 * Fill @result for @code, in the order of addresses. Return NULL, or what went
 * wrong and what to do, for the caller to free.
 */
char *disassemble(struct disassembly *result, const char *objdump, const struct image *image,
		  const struct extent *code);

void disassembly__exit(struct disassembly *disassembly);

#endif /* BRTYPE_TOOLS_VIEWS_ANNOTATE_DISASSEMBLER_H */
