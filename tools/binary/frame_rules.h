/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a function keeps its caller's registers, at each of its instructions. libdw works that
 * out from the unwind tables, which takes microseconds, so each answer is kept.
 */
#ifndef BRTYPE_TOOLS_BINARY_FRAME_RULES_H
#define BRTYPE_TOOLS_BINARY_FRAME_RULES_H

#include <elfutils/libdw.h>

#include "tools/binary/image.h"

/* By their DWARF numbers, these hold the general registers and the return address. */
#define UNWIND_NR_REGS 32

/* A DWARF expression. For the usual forms @ops is NULL, and it is @offset from some base. */
struct frame_expression {
	Dwarf_Op *ops;
	s32 offset;
	u16 nr_ops;
	u8 reg;
};

enum frame_kind {
	FRAME_UNKNOWN,
	FRAME_ORDINARY,
	FRAME_SIGNAL, /* its caller was interrupted, and may be on another stack */
	FRAME_OUTERMOST,
	FRAME_GO, /* only @cfa.offset is known: the bytes that the function has pushed */
};

/**
 * struct frame_rule - how to get from one instruction to the caller
 * @kind: what the rest means
 * @return_reg: the register that then has the return address
 * @nr_saved: in @saved
 * @cfa: the caller's stack pointer. Its base is the register @cfa.reg.
 * @saved: where the caller's value of each @reg is, if that is not in place. The base is the CFA.
 */
struct frame_rule {
	u8 kind;
	u8 return_reg;
	u8 nr_saved;
	struct frame_expression cfa;
	struct frame_expression saved[];
};

struct frame_rules;

/* @image must outlive it. */
struct frame_rules *frame_rules__new(const struct image *image);
void frame_rules__delete(struct frame_rules *rules);

/* The rule at @offset in the file. It is valid until the next call. */
const struct frame_rule *frame_rules__find(struct frame_rules *rules, u64 offset);

#endif /* BRTYPE_TOOLS_BINARY_FRAME_RULES_H */
