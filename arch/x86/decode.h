/* SPDX-License-Identifier: GPL-2.0 */
/* Splitting an x86 instruction into its fields. */
#ifndef BRTYPE_ARCH_X86_DECODE_H
#define BRTYPE_ARCH_X86_DECODE_H

#include "lib/sized.h"

#define X86_MAX_INSN_LEN 15

/* The decoder may read this many bytes before it finds that an instruction is too long. */
#define X86_DECODE_WINDOW 40

enum x86_encoding {
	X86_LEGACY,
	X86_VEX,
	X86_EVEX,
	X86_REX2,
	X86_XOP,
};

enum x86_map {
	X86_MAP_ONE_BYTE,
	X86_MAP_0F,
	X86_MAP_0F38,
	X86_MAP_0F3A,
};

/* The prefix that selects among instructions with one opcode, numbered as in VEX.pp. */
enum x86_selector {
	X86_SEL_NONE,
	X86_SEL_66,
	X86_SEL_F3,
	X86_SEL_F2,
};

/* x86_insn.flags. The low four bits are REX's, from whichever prefix holds them. */
#define X86_INSN_B	   BIT(0)
#define X86_INSN_X	   BIT(1)
#define X86_INSN_R	   BIT(2)
#define X86_INSN_W	   BIT(3)
#define X86_INSN_REX	   BIT(4)
#define X86_INSN_OPSIZE	   BIT(5)
#define X86_INSN_ADDRSIZE  BIT(6)
#define X86_INSN_LOCK	   BIT(7)
#define X86_INSN_MEMORY	   BIT(8) /* ModRM names memory */
#define X86_INSN_ZEROING   BIT(9) /* EVEX.z */
#define X86_INSN_BROADCAST BIT(10) /* EVEX.b */
#define X86_INSN_APX	   BIT(11) /* EVEX names one of R16-R31 */

/* The terms of an address, after the 16 general registers. */
enum {
	X86_TERM_RIP = 16,
	X86_TERM_FS,
	X86_TERM_GS,
	X86_TERM_NONE,
};

/**
 * struct x86_insn - what an instruction's head says: all but its displacement and immediate
 * @flags: X86_INSN_*
 * @len: length in bytes
 * @head_len: of these, how many precede the displacement and the immediate
 * @disp_size: the displacement's
 * @imm_size: the immediate's
 * @encoding: enum x86_encoding
 * @map: enum x86_map, or a higher map's number
 * @opcode: the opcode byte within @map
 * @selector: enum x86_selector
 * @reg: ModRM.reg, with its extensions
 * @rm: ModRM.rm as a register, with its extensions
 * @segment: X86_TERM_FS, X86_TERM_GS or X86_TERM_NONE
 * @base: a register or X86_TERM_*
 * @index: a register or X86_TERM_NONE
 * @scale: log2 of the index's factor
 * @vvvv: the extra register of VEX and EVEX
 * @vector_len: VEX.L or EVEX.L'L
 * @opmask: EVEX.aaa
 *
 * The length and the opcode are right for every encoding. The operands are
 * right for 64-bit code without APX, which is all that the look-ahead runs.
 */
struct x86_insn {
	u16 flags;
	u8 len;
	u8 head_len;
	u8 disp_size;
	u8 imm_size;
	u8 encoding;
	u8 map;
	u8 opcode;
	u8 selector;
	u8 reg;
	u8 rm;
	u8 segment;
	u8 base;
	u8 index;
	u8 scale;
	u8 vvvv;
	u8 vector_len;
	u8 opmask;
};

/**
 * x86_decode() - decode one instruction
 * @code: X86_DECODE_WINDOW bytes. The result depends on the first @insn->len only.
 * @long_mode: 64-bit code, rather than 32-bit
 * @insn: the result. On failure @insn->len is the number of bytes that were needed to tell.
 *
 * Return: false for what can be no instruction. Within a defined opcode map,
 * an unassigned opcode may pass, so that new instructions get their lengths.
 */
bool x86_decode(const u8 *code, bool long_mode, struct x86_insn *insn);

/* Both are sign-extended, and 0 if there is none. A relative branch's offset is its immediate. */
static inline s64 x86_displacement(const struct x86_insn *insn, const u8 *code)
{
	return brt_get_signed_le(code + insn->head_len, insn->disp_size);
}

static inline s64 x86_immediate(const struct x86_insn *insn, const u8 *code)
{
	return brt_get_signed_le(code + insn->head_len + insn->disp_size, insn->imm_size);
}

#endif /* BRTYPE_ARCH_X86_DECODE_H */
