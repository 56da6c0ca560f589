/* SPDX-License-Identifier: GPL-2.0 */
/* Random x86 instructions and machine states. */
#ifndef BRTYPE_SELFTESTS_HARNESS_X86_GENERATE_H
#define BRTYPE_SELFTESTS_HARNESS_X86_GENERATE_H

#include "selftests/brtype/harness/x86/native.h"

/* Fill X86_DECODE_WINDOW bytes with some encoding, valid or not, of @opcode as in struct x86_form. */
void random_encoding(u8 *code, unsigned int opcode);

/* Fill most of @code with whole instructions that have a model. */
void random_code(const struct x86_cpu *cpu, u8 *code, size_t size);

/* Set everything but the ip and the segment bases. Vectors hold elements of the given kind. */
void random_machine(struct machine *machine, const struct x86_cpu *cpu, unsigned int elem,
		    bool floating);

#endif /* BRTYPE_SELFTESTS_HARNESS_X86_GENERATE_H */
