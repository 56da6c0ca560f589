// SPDX-License-Identifier: GPL-2.0
#include "arch/x86/decode.h"

/* What follows an opcode. */
enum {
	NO, /* nothing */
	IB, /* an 8-bit immediate */
	IW, /* 16-bit */
	IE, /* 16-bit and 8-bit, for enter */
	ID, /* 32-bit */
	IZ, /* 16- or 32-bit, by operand size */
	IV, /* 16-, 32- or 64-bit, by operand size */
	JZ, /* a near branch's offset */
	OA, /* an offset of the address size */
	FP, /* a far pointer */
	IMMEDIATE = 0x0f,

	MR = 0x10, /* ModRM */
	MB = MR | IB,
	MZ = MR | IZ,
	SPECIAL = 0x20, /* has a case in decode_opcode() or special_layout() */
	S_ = SPECIAL,
	SM = SPECIAL | MR,
	NOT_64 = 0x40, /* invalid in 64-bit mode */
	L_ = NOT_64,
	LB = NOT_64 | IB,
	LM = NOT_64 | MB,
	LF = NOT_64 | FP,
	PX = 0x80, /* a legacy prefix */
	XX = 0xff, /* invalid */
};

/* clang-format off */
static const u8 one_byte_layout[256] = {
/*	 0   1   2   3   4   5   6   7   8   9   a   b   c   d   e   f */
	MR, MR, MR, MR, IB, IZ, L_, L_, MR, MR, MR, MR, IB, IZ, L_, S_, /* 0 */
	MR, MR, MR, MR, IB, IZ, L_, L_, MR, MR, MR, MR, IB, IZ, L_, L_, /* 1 */
	MR, MR, MR, MR, IB, IZ, PX, L_, MR, MR, MR, MR, IB, IZ, PX, L_, /* 2 */
	MR, MR, MR, MR, IB, IZ, PX, L_, MR, MR, MR, MR, IB, IZ, PX, L_, /* 3 */
	NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, /* 4 */
	NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, /* 5 */
	L_, L_, SM, MR, PX, PX, PX, PX, IZ, MZ, IB, MB, NO, NO, NO, NO, /* 6 */
	IB, IB, IB, IB, IB, IB, IB, IB, IB, IB, IB, IB, IB, IB, IB, IB, /* 7 */
	MB, MZ, LM, MB, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, SM, /* 8 */
	NO, NO, NO, NO, NO, NO, NO, NO, NO, NO, LF, NO, NO, NO, NO, NO, /* 9 */
	OA, OA, OA, OA, NO, NO, NO, NO, IB, IZ, NO, NO, NO, NO, NO, NO, /* a */
	IB, IB, IB, IB, IB, IB, IB, IB, IV, IV, IV, IV, IV, IV, IV, IV, /* b */
	MB, MB, IW, NO, SM, SM, MB, MZ, IE, NO, IW, NO, NO, IB, L_, NO, /* c */
	MR, MR, MR, MR, LB, S_, L_, NO, MR, MR, MR, MR, MR, MR, MR, MR, /* d */
	IB, IB, IB, IB, IB, IB, IB, IB, JZ, JZ, LF, IB, NO, NO, NO, NO, /* e */
	PX, NO, PX, PX, NO, NO, SM, SM, NO, NO, NO, NO, NO, NO, SM, SM, /* f */
};

static const u8 two_byte_layout[256] = {
/*	 0   1   2   3   4   5   6   7   8   9   a   b   c   d   e   f */
	MR, MR, MR, MR, XX, NO, NO, NO, NO, NO, XX, NO, XX, MR, NO, MB, /* 0 */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, /* 1 */
	IB, IB, IB, IB, XX, XX, XX, XX, MR, MR, MR, MR, MR, MR, MR, MR, /* 2 */
	NO, NO, NO, NO, NO, NO, XX, NO, XX, XX, XX, XX, XX, XX, XX, XX, /* 3 */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, /* 4 */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, /* 5 */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, /* 6 */
	MB, MB, MB, MB, MR, MR, MR, NO, SM, MR, XX, XX, MR, MR, MR, MR, /* 7 */
	JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, JZ, /* 8 */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, /* 9 */
	NO, NO, NO, MR, MB, MR, MR, MR, NO, NO, NO, MR, MB, MR, MR, MR, /* a */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MB, MR, MR, MR, MR, MR, /* b */
	MR, MR, MB, MR, MB, MB, MB, MR, NO, NO, NO, NO, NO, NO, NO, NO, /* c */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, /* d */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, /* e */
	MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, MR, /* f */
};
/* clang-format on */
/* The ModRM of 0f 20-23 (mov cr, mov dr) always names registers, so it counts as an immediate. */

#define REX_BITS (X86_INSN_B | X86_INSN_X | X86_INSN_R | X86_INSN_W)

/* Opcode maps that only some encodings have. */
enum {
	EVEX_MAP_APX = 4,
	EVEX_MAP_FP16_0F = 5,
	EVEX_MAP_FP16_0F38 = 6,
	MAP_MSR = 7,
	XOP_MAP_IMM8 = 8,
	XOP_MAP_PLAIN = 9,
	XOP_MAP_IMM32 = 10,
};

struct decoder {
	const u8 *next;
	struct x86_insn *insn;
	bool long_mode;
};

static void take_legacy_prefix(struct x86_insn *insn, u8 byte)
{
	switch (byte) {
	case 0x66:
		insn->flags |= X86_INSN_OPSIZE;
		if (!insn->selector)
			insn->selector = X86_SEL_66;
		break;
	case 0xf3:
		insn->selector = X86_SEL_F3;
		break;
	case 0xf2:
		insn->selector = X86_SEL_F2;
		break;
	case 0x64:
		insn->segment = X86_TERM_FS;
		break;
	case 0x65:
		insn->segment = X86_TERM_GS;
		break;
	case 0x67:
		insn->flags |= X86_INSN_ADDRSIZE;
		break;
	case 0xf0:
		insn->flags |= X86_INSN_LOCK;
		break;
	}
}

/* A REX prefix counts only if no other prefix follows it. */
static void decode_prefixes(struct decoder *d)
{
	const u8 *limit = d->next + X86_MAX_INSN_LEN;
	unsigned int rex = 0;

	do {
		u8 byte = *d->next;

		if (d->long_mode && (byte & 0xf0) == 0x40) {
			rex = X86_INSN_REX | (byte & REX_BITS);
		} else if (one_byte_layout[byte] == PX) {
			take_legacy_prefix(d->insn, byte);
			rex = 0;
		} else {
			break;
		}
	} while (++d->next < limit);
	d->insn->flags |= rex;
}

/* The immediates of the legacy instructions that APX promotes to EVEX. */
static unsigned int apx_layout(u8 opcode)
{
	switch (opcode) {
	case 0x24: /* shld */
	case 0x2c: /* shrd */
	case 0x6b:
	case 0x80:
	case 0x83:
	case 0xc0:
	case 0xc1:
		return MB;
	case 0x69:
	case 0x81:
		return MZ;
	case 0xf6:
	case 0xf7:
		return SM;
	}
	return MR;
}

static unsigned int vector_layout(const struct x86_insn *insn)
{
	bool evex = insn->encoding == X86_EVEX;
	u8 opcode = insn->opcode;

	switch (insn->map) {
	case X86_MAP_0F:
		if (opcode == 0x77) /* vzeroupper, vzeroall */
			return evex ? XX : NO;
		return (opcode & 0xfc) == 0x70 ||
				       (opcode >= 0xc2 && two_byte_layout[opcode] == MB) ?
			       MB :
			       MR;
	case X86_MAP_0F38:
	case EVEX_MAP_FP16_0F:
		return MR;
	case X86_MAP_0F3A:
		return MB;
	case EVEX_MAP_APX:
		return evex ? apx_layout(opcode) : XX;
	case EVEX_MAP_FP16_0F38:
		return evex ? MR : XX;
	case MAP_MSR:
		return MR | ID;
	}
	return XX;
}

static unsigned int xop_layout(const struct x86_insn *insn)
{
	switch (insn->map) {
	case XOP_MAP_IMM8:
		return MB;
	case XOP_MAP_PLAIN:
		return MR;
	case XOP_MAP_IMM32:
		return MR | ID;
	}
	return XX;
}

/*
 * VEX, XOP and EVEX start alike: @first is R X B and the map, and @second is
 * W vvvv L pp. The register bits are stored inverted.
 */
static bool take_vector_prefix(struct x86_insn *insn, u8 encoding, u8 first, u8 second)
{
	bool clash = insn->selector || (insn->flags & (X86_INSN_REX | X86_INSN_LOCK));

	insn->encoding = encoding;
	insn->flags |= (u8)~first >> 5 | (second & 0x80 ? X86_INSN_W : 0);
	insn->map = first & 0x1f;
	insn->vvvv = ~second >> 3 & 15;
	insn->vector_len = second >> 2 & 1;
	insn->selector = second & 3;
	return !clash;
}

static unsigned int decode_vex(struct decoder *d, u8 escape)
{
	struct x86_insn *insn = d->insn;
	u8 first = *d->next++;
	u8 second;

	if (escape == 0xc5) {
		second = first & 0x7f;
		first = (first & 0x80) | 0x60 | X86_MAP_0F;
	} else {
		second = *d->next++;
	}
	if (!take_vector_prefix(insn, escape == 0x8f ? X86_XOP : X86_VEX, first, second))
		return XX;
	insn->opcode = *d->next++;
	return escape == 0x8f ? xop_layout(insn) : vector_layout(insn);
}

static unsigned int decode_evex(struct decoder *d)
{
	struct x86_insn *insn = d->insn;
	u8 first = *d->next++;
	u8 second = *d->next++;
	u8 third = *d->next++;

	if (!take_vector_prefix(insn, X86_EVEX, first, second))
		return XX;
	insn->map = first & 7;
	insn->reg = ~first & 0x10;
	insn->rm = insn->flags & X86_INSN_X ? 0x10 : 0;
	insn->vvvv |= (~third & 8) << 1;
	insn->vector_len = third >> 5 & 3;
	insn->opmask = third & 7;
	if (third & 0x80)
		insn->flags |= X86_INSN_ZEROING;
	if (third & 0x10)
		insn->flags |= X86_INSN_BROADCAST;
	if ((first & 8) || !(second & 4))
		insn->flags |= X86_INSN_APX;
	if (insn->map == EVEX_MAP_APX && insn->selector == X86_SEL_66)
		insn->flags |= X86_INSN_OPSIZE;
	insn->opcode = *d->next++;
	return vector_layout(insn);
}

static unsigned int decode_rex2(struct decoder *d)
{
	/* The rows of 16 opcodes that REX2 may not precede, in maps 0 and 1. */
	static const u16 reserved_rows[] = { BIT(0x4) | BIT(0x7) | BIT(0xa) | BIT(0xe),
					     BIT(0x3) | BIT(0x8) };
	struct x86_insn *insn = d->insn;
	bool after_rex = insn->flags & X86_INSN_REX;
	u8 payload = *d->next++;
	unsigned int layout;

	insn->encoding = X86_REX2;
	insn->flags |= payload & REX_BITS;
	insn->map = payload >> 7;
	insn->opcode = *d->next++;
	if (after_rex)
		return XX;
	if (!insn->map && insn->opcode == 0xa1) /* jmpabs */
		return insn->selector || (insn->flags & (X86_INSN_W | X86_INSN_ADDRSIZE)) ? XX : OA;
	if (reserved_rows[insn->map] >> (insn->opcode >> 4) & 1)
		return XX;
	if (insn->map)
		return two_byte_layout[insn->opcode];

	/* Neither a prefix nor an escape may follow. */
	layout = one_byte_layout[insn->opcode];
	if (layout == PX || ((layout & SPECIAL) && insn->opcode < 0xf6 && insn->opcode != 0x8f))
		return XX;
	return layout;
}

static unsigned int decode_escape(struct decoder *d)
{
	struct x86_insn *insn = d->insn;
	u8 byte = *d->next++;

	if (byte == 0x38 || byte == 0x3a) {
		insn->map = byte == 0x38 ? X86_MAP_0F38 : X86_MAP_0F3A;
		insn->opcode = *d->next++;
		return byte == 0x38 ? MR : MB;
	}
	insn->map = X86_MAP_0F;
	insn->opcode = byte;
	return two_byte_layout[byte];
}

/* Return the layout of what follows the opcode. */
static unsigned int decode_opcode(struct decoder *d)
{
	u8 byte = *d->next++;
	unsigned int layout = one_byte_layout[byte];
	/* In 32-bit code, bound, les and lds have the forms with a memory operand. */
	bool vector = d->long_mode || *d->next >= 0xc0;

	d->insn->opcode = byte;
	if (!(layout & SPECIAL))
		return layout;
	if (byte == 0x0f)
		return decode_escape(d);

	switch (byte) {
	case 0xc4:
	case 0xc5:
		return vector ? decode_vex(d, byte) : MR;
	case 0x62:
		return vector ? decode_evex(d) : MR;
	case 0x8f:
		return (*d->next & 0x1f) >= XOP_MAP_IMM8 ? decode_vex(d, byte) : layout;
	case 0xd5:
		return d->long_mode ? decode_rex2(d) : IB;
	}
	return layout;
}

static void decode_address_16(struct decoder *d, unsigned int mod, unsigned int rm)
{
	d->insn->disp_size = mod == 0 && rm == 6 ? 2 : mod;
}

static void decode_address(struct decoder *d, unsigned int mod, unsigned int rm)
{
	struct x86_insn *insn = d->insn;
	unsigned int base = rm;

	insn->disp_size = mod * mod; /* 0, 1 or 4 */
	if (rm == 4) {
		u8 sib = *d->next++;
		unsigned int index = (sib >> 3 & 7) | (insn->flags & X86_INSN_X ? 8 : 0);

		insn->index = index == 4 ? X86_TERM_NONE : index;
		insn->scale = sib >> 6;
		base = sib & 7;
	}
	insn->base = base | (insn->flags & X86_INSN_B ? 8 : 0);
	if (mod == 0 && base == 5) {
		insn->base = rm == 5 ? X86_TERM_RIP : X86_TERM_NONE;
		insn->disp_size = 4;
	}
}

static void decode_modrm(struct decoder *d)
{
	struct x86_insn *insn = d->insn;
	u8 modrm = *d->next++;
	unsigned int mod = modrm >> 6;

	insn->reg |= (modrm >> 3 & 7) | (insn->flags & X86_INSN_R ? 8 : 0);
	insn->rm |= (modrm & 7) | (insn->flags & X86_INSN_B ? 8 : 0);
	if (mod == 3)
		return;

	insn->flags |= X86_INSN_MEMORY;
	if (!d->long_mode && (insn->flags & X86_INSN_ADDRSIZE))
		decode_address_16(d, mod, modrm & 7);
	else
		decode_address(d, mod, modrm & 7);
}

/* The layouts that depend on ModRM or on a prefix. */
static unsigned int special_layout(const struct x86_insn *insn)
{
	unsigned int member = insn->reg & 7;

	switch (insn->opcode) {
	case 0x78: /* extrq and insertq, beside vmread */
		return insn->selector == X86_SEL_66 || insn->selector == X86_SEL_F2 ? IW : NO;
	case 0x8f: /* pop */
		return member ? XX : NO;
	case 0xf6: /* test, beside not, neg, mul and div */
		return member < 2 ? IB : NO;
	case 0xf7:
		return member < 2 ? IZ : NO;
	case 0xfe: /* inc, dec */
		return member < 2 ? NO : XX;
	default: /* 0xff: the far call and the far jump need memory */
		if ((member == 3 || member == 5) && !(insn->flags & X86_INSN_MEMORY))
			return XX;
		return member == 7 ? XX : NO;
	}
}

static unsigned int immediate_size(const struct decoder *d, unsigned int kind)
{
	unsigned int flags = d->insn->flags;
	unsigned int sized = (flags & (X86_INSN_OPSIZE | X86_INSN_W)) == X86_INSN_OPSIZE ? 2 : 4;
	const u8 sizes[] = {
		[NO] = 0,
		[IB] = 1,
		[IW] = 2,
		[IE] = 3,
		[ID] = 4,
		[IZ] = sized,
		[IV] = flags & X86_INSN_W ? 8 : sized,
		/* Intel's rule. AMD's CPUs honour 66 here, which no compiler uses. */
		[JZ] = d->long_mode ? 4 : sized,
		[OA] = (d->long_mode ? 8 : 4) >> !!(flags & X86_INSN_ADDRSIZE),
		[FP] = sized + 2,
	};

	return sizes[kind];
}

static bool decode_fields(struct decoder *d)
{
	unsigned int layout;

	decode_prefixes(d);
	layout = decode_opcode(d);
	if (layout == XX || ((layout & NOT_64) && d->long_mode))
		return false;
	if (layout & MR)
		decode_modrm(d);
	if (layout & SPECIAL) {
		layout = special_layout(d->insn);
		if (layout == XX)
			return false;
	}
	d->insn->imm_size = immediate_size(d, layout & IMMEDIATE);
	return true;
}

bool x86_decode(const u8 *code, bool long_mode, struct x86_insn *insn)
{
	struct decoder d = { .next = code, .insn = insn, .long_mode = long_mode };
	bool valid;

	*insn = (struct x86_insn){
		.segment = X86_TERM_NONE,
		.base = X86_TERM_NONE,
		.index = X86_TERM_NONE,
	};
	valid = decode_fields(&d);
	insn->head_len = d.next - code;
	insn->len = insn->head_len + insn->disp_size + insn->imm_size;
	return valid && insn->len <= X86_MAX_INSN_LEN;
}
