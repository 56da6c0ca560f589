// SPDX-License-Identifier: GPL-2.0
#include "arch/s390/classify.h"
#include "lib/bytes.h"

#define HIGH(byte) ((byte) >> 4)
#define LOW(byte)  ((byte)&0xf)

#define POOL_REGISTER	13 /* a bras that sets it skips a literal pool, and never comes back */
#define RETURN_REGISTER 14
#define MASK_ALWAYS	15 /* a bit for each condition code */
#define COMPARE_ALWAYS	14 /* equal, low, high; the fourth bit is ignored */

/* Opcodes, with the second part (a nibble or a byte) in the low byte where there is one. */
/* clang-format off */
enum opcode {
	PR = 0x0101,	TRAP2 = 0x01ff,	BALR = 0x0500,	BCTR = 0x0600,	BCR = 0x0700,
	SVC = 0x0a00,	BSM = 0x0b00,	BASSM = 0x0c00,	BASR = 0x0d00,	BAL = 0x4500,
	BCT = 0x4600,	BC = 0x4700,	BAS = 0x4d00,	LPSW = 0x8200,	BRXH = 0x8400,
	BRXLE = 0x8500,	BXH = 0x8600,	BXLE = 0x8700,	BRC = 0xa704,	BRAS = 0xa705,
	BRCT = 0xa706,	BRCTG = 0xa707,	SIE = 0xb214,	PC = 0xb218,	PT = 0xb228,
	BAKR = 0xb240,	BSG = 0xb258,	BSA = 0xb25a,	RP = 0xb277,	LPSWE = 0xb2b2,
	TABORT = 0xb2fc, TRAP4 = 0xb2ff, BCTGR = 0xb946, PTI = 0xb99e,	BRCL = 0xc004,
	BRASL = 0xc005,	EXRL = 0xc600,	BRCTH = 0xcc06,	BCTG = 0xe346,	BIC = 0xe347,
	BXHG = 0xeb44,	BXLEG = 0xeb45,	LPSWEY = 0xeb71, BRXHG = 0xec44, BRXLG = 0xec45,
	CGRJ = 0xec64,	CLGRJ = 0xec65,	CRJ = 0xec76,	CLRJ = 0xec77,	CGIJ = 0xec7c,
	CLGIJ = 0xec7d,	CIJ = 0xec7e,	CLIJ = 0xec7f,	CGRB = 0xece4,	CLGRB = 0xece5,
	CRB = 0xecf6,	CLRB = 0xecf7,	CGIB = 0xecfc,	CLGIB = 0xecfd,	CIB = 0xecfe,
	CLIB = 0xecff,
};
/* clang-format on */

/* Where a branch finds its target */
enum operand {
	RELATIVE16, /* halfwords from the instruction, in bytes 2 and 3 */
	RELATIVE32, /* the same, in bytes 2 to 5 */
	ADDRESS, /* computed from registers */
	REGISTER, /* R2, in byte 1; register 0 means "do not branch" */
	REGISTER_RRE, /* the same, in byte 3 */
};

enum action {
	JUMP,
	JUMP_IF,
	CALL,
	NOTHING,
};

static unsigned int length(const u8 *code)
{
	static const u8 lengths[] = { 2, 4, 4, 6 };

	return lengths[code[0] >> 6];
}

static unsigned int opcode(const u8 *code)
{
	unsigned int first = code[0] << 8;

	switch (code[0]) {
	case 0x01:
	case 0xb2:
	case 0xb9:
		return first | code[1];
	case 0xa7:
	case 0xc0:
	case 0xc6:
	case 0xcc:
		return first | LOW(code[1]);
	case 0xe3:
	case 0xeb:
	case 0xec:
		return first | code[5];
	default:
		return first;
	}
}

static u64 relative(const u8 *code, u64 ip, enum operand operand)
{
	if (operand == RELATIVE16)
		return ip + 2 * (s64)(s16)brt_load_be16(code + 2);
	return ip + 2 * (s64)(s32)brt_load_be32(code + 2);
}

static enum action on_mask(unsigned int mask, unsigned int always)
{
	mask &= always;
	if (!mask)
		return NOTHING;
	return mask == always ? JUMP : JUMP_IF;
}

static void set_type(struct brt_insn *insn, unsigned int type)
{
	insn->branch = true;
	insn->type = type;
}

static void set_branch(struct brt_insn *insn, const u8 *code, u64 ip, enum action action,
		       enum operand operand)
{
	if (action == NOTHING || (operand == REGISTER && !LOW(code[1])) ||
	    (operand == REGISTER_RRE && !LOW(code[3])))
		return;

	insn->direct = operand == RELATIVE16 || operand == RELATIVE32;
	if (insn->direct)
		insn->target = relative(code, ip, operand);
	insn->conditional = action == JUMP_IF;
	if (action == CALL)
		set_type(insn, insn->direct ? PERF_BR_CALL : PERF_BR_IND_CALL);
	else if (action == JUMP)
		set_type(insn, insn->direct ? PERF_BR_UNCOND : PERF_BR_IND);
	else
		set_type(insn, PERF_BR_COND);
}

static void set_jump_or_return(struct brt_insn *insn, const u8 *code, enum action action)
{
	set_branch(insn, code, 0, action, REGISTER);
	if (insn->branch && LOW(code[1]) == RETURN_REGISTER)
		insn->type = insn->conditional ? PERF_BR_COND_RET : PERF_BR_RET;
}

/* clang-format off */
static void classify(const u8 *code, u64 ip, struct brt_insn *insn)
{
	enum action on_condition = on_mask(HIGH(code[1]), MASK_ALWAYS);

	switch (opcode(code)) {
	case BRC:
		return set_branch(insn, code, ip, on_condition, RELATIVE16);
	case BRCL:
		return set_branch(insn, code, ip, on_condition, RELATIVE32);
	case BC: case BIC:
		return set_branch(insn, code, ip, on_condition, ADDRESS);
	case BCR:
		return set_jump_or_return(insn, code, on_condition);
	case BSM:
		return set_jump_or_return(insn, code, JUMP);
	case BRAS:
		return set_branch(insn, code, ip, HIGH(code[1]) == POOL_REGISTER ? JUMP : CALL,
				  RELATIVE16);
	case BRASL:
		return set_branch(insn, code, ip, CALL, RELATIVE32);
	case BAL: case BAS:
		return set_branch(insn, code, ip, CALL, ADDRESS);
	case BALR: case BASR: case BASSM:
		return set_branch(insn, code, ip, CALL, REGISTER);
	case BRCT: case BRCTG: case BRXH: case BRXLE: case BRXHG: case BRXLG:
		return set_branch(insn, code, ip, JUMP_IF, RELATIVE16);
	case BRCTH:
		return set_branch(insn, code, ip, JUMP_IF, RELATIVE32);
	case BCT: case BCTG: case BXH: case BXLE: case BXHG: case BXLEG:
		return set_branch(insn, code, ip, JUMP_IF, ADDRESS);
	case BCTR:
		return set_branch(insn, code, ip, JUMP_IF, REGISTER);
	case BCTGR:
		return set_branch(insn, code, ip, JUMP_IF, REGISTER_RRE);
	case CRJ: case CGRJ: case CLRJ: case CLGRJ:
		return set_branch(insn, code, ip, on_mask(HIGH(code[4]), COMPARE_ALWAYS), RELATIVE16);
	case CRB: case CGRB: case CLRB: case CLGRB:
		return set_branch(insn, code, ip, on_mask(HIGH(code[4]), COMPARE_ALWAYS), ADDRESS);
	case CIJ: case CGIJ: case CLIJ: case CLGIJ:
		return set_branch(insn, code, ip, on_mask(LOW(code[1]), COMPARE_ALWAYS), RELATIVE16);
	case CIB: case CGIB: case CLIB: case CLGIB:
		return set_branch(insn, code, ip, on_mask(LOW(code[1]), COMPARE_ALWAYS), ADDRESS);
	case SVC:
		return set_type(insn, PERF_BR_SYSCALL);
	case LPSW: case LPSWE: case LPSWEY:
		return set_type(insn, PERF_BR_ERET);
	case BAKR: case BSG: case BSA: case PC: case PR: case PT: case PTI: case RP:
	case SIE: case TABORT: case TRAP2: case TRAP4:
		return set_type(insn, PERF_BR_UNKNOWN);
	}
}
/* clang-format on */

int s390_64_classify(const u8 *code, size_t size, u64 ip, struct brt_insn *insn)
{
	if (!size || size < length(code))
		return -ENODATA;
	*insn = (struct brt_insn){ .len = length(code) };
	classify(code, ip, insn);
	return 0;
}

int s390_31_classify(const u8 *code, size_t size, u64 ip, struct brt_insn *insn)
{
	int err = s390_64_classify(code, size, ip, insn);

	if (!err)
		insn->target &= GENMASK_ULL(30, 0);
	return err;
}

bool s390_executes(const u8 *code, u64 ip, u64 *subject)
{
	if (opcode(code) != EXRL || HIGH(code[1]))
		return false;
	*subject = relative(code, ip, RELATIVE32);
	return true;
}
