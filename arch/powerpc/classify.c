// SPDX-License-Identifier: GPL-2.0
#include "arch/powerpc/classify.h"
#include "lib/bytes.h"

/* Fields, with bit 0 as the least significant; the ISA counts from the other end. */
#define PRIMARY(word)  ((word) >> 26)
#define BO(word)       ((word) >> 21 & 0x1f)
#define BH(word)       ((word) >> 11 & 0x3)
#define EXTENDED(word) ((word) >> 1 & 0x3ff)
#define AA	       0x2 /* the target is absolute */
#define LK	       0x1 /* the return address is saved */

#define BO_ALWAYS     0x14 /* tests neither a condition bit nor the count register */
#define BH_NOT_RETURN 1

enum primary_opcode {
	PO_PREFIX = 1,
	PO_BC = 16,
	PO_SC = 17,
	PO_B = 18,
	PO_XL_FORM = 19,
};

enum extended_opcode {
	XO_BCLR = 16,
	XO_RFID = 18,
	XO_RFI = 50,
	XO_RFSCV = 82,
	XO_RFEBB = 146,
	XO_HRFID = 274,
	XO_URFID = 306,
	XO_BCCTR = 528,
	XO_BCTAR = 560,
};

static bool is_conditional(u32 word)
{
	return PRIMARY(word) != PO_B && (BO(word) & BO_ALWAYS) != BO_ALWAYS;
}

static void set_type(struct brt_insn *insn, unsigned int type)
{
	insn->branch = true;
	insn->type = type;
}

static void set_jump_or_call(struct brt_insn *insn, u32 word, unsigned int jump, unsigned int call)
{
	insn->conditional = is_conditional(word);
	if (word & LK)
		set_type(insn, insn->conditional ? PERF_BR_COND_CALL : call);
	else
		set_type(insn, insn->conditional ? PERF_BR_COND : jump);
}

static void classify_direct(u32 word, u64 ip, int sign_bit, struct brt_insn *insn)
{
	set_jump_or_call(insn, word, PERF_BR_UNCOND, PERF_BR_CALL);
	insn->direct = true;
	insn->target = (word & AA ? 0 : ip) + sign_extend64(word & ~(AA | LK), sign_bit);
}

static void classify_xl_form(u32 word, struct brt_insn *insn)
{
	switch (EXTENDED(word)) {
	case XO_BCLR:
		set_jump_or_call(insn, word, PERF_BR_IND, PERF_BR_IND_CALL);
		if (!(word & LK) && BH(word) != BH_NOT_RETURN)
			insn->type = insn->conditional ? PERF_BR_COND_RET : PERF_BR_RET;
		break;
	case XO_BCCTR:
	case XO_BCTAR:
		set_jump_or_call(insn, word, PERF_BR_IND, PERF_BR_IND_CALL);
		break;
	case XO_RFSCV:
		set_type(insn, PERF_BR_SYSRET);
		break;
	case XO_RFI:
	case XO_RFID:
	case XO_RFEBB:
	case XO_HRFID:
	case XO_URFID:
		set_type(insn, PERF_BR_ERET);
		break;
	}
}

/* The first word decides. Every word that is no branch is accepted. */
static void classify_word(u32 word, u64 ip, struct brt_insn *insn)
{
	*insn = (struct brt_insn){ .len = POWERPC_WORD_LEN };

	switch (PRIMARY(word)) {
	case PO_PREFIX:
		insn->len = 2 * POWERPC_WORD_LEN;
		break;
	case PO_B:
		classify_direct(word, ip, 25, insn);
		break;
	case PO_BC:
		classify_direct(word, ip, 15, insn);
		break;
	case PO_SC:
		/* The low bits are 10 in sc and 01 in scv. */
		if (word & 0x3)
			set_type(insn, PERF_BR_SYSCALL);
		break;
	case PO_XL_FORM:
		classify_xl_form(word, insn);
		break;
	}
}

static int classify(u32 (*load)(const u8 *), const u8 *code, size_t size, u64 ip,
		    struct brt_insn *insn)
{
	if (size < POWERPC_WORD_LEN)
		return -ENODATA;
	classify_word(load(code), ip, insn);
	return insn->len > size ? -ENODATA : 0;
}

int powerpc_be_classify(const u8 *code, size_t size, u64 ip, struct brt_insn *insn)
{
	return classify(brt_load_be32, code, size, ip, insn);
}

int powerpc_le_classify(const u8 *code, size_t size, u64 ip, struct brt_insn *insn)
{
	return classify(brt_load_le32, code, size, ip, insn);
}
