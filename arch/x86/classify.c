// SPDX-License-Identifier: GPL-2.0
#include "arch/x86/classify.h"
#include "arch/x86/decode.h"

#define X86_BR_QUALIFIERS \
	(X86_BR_USER | X86_BR_KERNEL | X86_BR_IN_TX | X86_BR_NO_TX | X86_BR_CALL_STACK)

static const u8 perf_types[X86_BR_NR_BITS] = {
	[X86_BR_CALL_BIT] = PERF_BR_CALL,	[X86_BR_RET_BIT] = PERF_BR_RET,
	[X86_BR_SYSCALL_BIT] = PERF_BR_SYSCALL, [X86_BR_SYSRET_BIT] = PERF_BR_SYSRET,
	[X86_BR_INT_BIT] = PERF_BR_UNKNOWN,	[X86_BR_IRET_BIT] = PERF_BR_ERET,
	[X86_BR_JCC_BIT] = PERF_BR_COND,	[X86_BR_JMP_BIT] = PERF_BR_UNCOND,
	[X86_BR_IRQ_BIT] = PERF_BR_IRQ,		[X86_BR_IND_CALL_BIT] = PERF_BR_IND_CALL,
	[X86_BR_ABORT_BIT] = PERF_BR_UNKNOWN,	[X86_BR_ZERO_CALL_BIT] = PERF_BR_CALL,
	[X86_BR_IND_JMP_BIT] = PERF_BR_IND,
};

unsigned int common_branch_type(unsigned int class)
{
	class &= (BIT(X86_BR_NR_BITS) - 1) & ~X86_BR_QUALIFIERS;
	return class ? perf_types[__builtin_ctz(class)] : PERF_BR_UNKNOWN;
}

static unsigned int one_byte_class(const struct x86_insn *insn, const u8 *code)
{
	switch (insn->opcode) {
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3: /* loopne, loope, loop, jrcxz */
		return X86_BR_JCC;
	case 0xe8:
		return x86_immediate(insn, code) ? X86_BR_CALL : X86_BR_ZERO_CALL;
	case 0x9a: /* far */
		return X86_BR_CALL;
	case 0xe9:
	case 0xea: /* far */
	case 0xeb:
		return X86_BR_JMP;
	case 0xa1: /* jmpabs */
		return insn->encoding == X86_REX2 ? X86_BR_JMP : X86_BR_NONE;
	case 0xc2:
	case 0xc3:
	case 0xca: /* far */
	case 0xcb:
		return X86_BR_RET;
	case 0xcc ... 0xce: /* int3, int, into */
	case 0xf1: /* int1 */
		return X86_BR_INT;
	case 0xcf:
		return X86_BR_IRET;
	case 0xff:
		switch (insn->reg & 7) {
		case 2:
		case 3: /* far */
			return X86_BR_IND_CALL;
		case 4:
		case 5: /* far */
			return X86_BR_IND_JMP;
		}
	}
	return X86_BR_NONE;
}

/* 0f 01 ca is erets after f2 and eretu after f3; f3 0f 01 ec is uiret. */
static bool is_event_return(const struct x86_insn *insn)
{
	unsigned int modrm = 0xc0 | (insn->reg & 7) << 3 | (insn->rm & 7);

	if (insn->flags & X86_INSN_MEMORY)
		return false;
	if (insn->selector == X86_SEL_F3)
		return modrm == 0xca || modrm == 0xec;
	return insn->selector == X86_SEL_F2 && modrm == 0xca;
}

static unsigned int two_byte_class(const struct x86_insn *insn)
{
	switch (insn->opcode) {
	case 0x80 ... 0x8f:
		return X86_BR_JCC;
	case 0x05:
	case 0x34: /* sysenter */
		return X86_BR_SYSCALL;
	case 0x07:
	case 0x35: /* sysexit */
		return X86_BR_SYSRET;
	case 0x01:
		return is_event_return(insn) ? X86_BR_IRET : X86_BR_NONE;
	}
	return X86_BR_NONE;
}

unsigned int x86_branch_class(const struct x86_insn *insn, const u8 *code)
{
	/* VEX, EVEX and XOP reuse the branches' opcodes for other things. */
	if (insn->encoding != X86_LEGACY && insn->encoding != X86_REX2)
		return X86_BR_NONE;
	if (insn->map == X86_MAP_ONE_BYTE)
		return one_byte_class(insn, code);
	return insn->map == X86_MAP_0F ? two_byte_class(insn) : X86_BR_NONE;
}

static u64 direct_target(const struct x86_insn *insn, s64 imm, u64 ip, bool long_mode)
{
	u64 target = ip + insn->len + imm;

	if (long_mode)
		return insn->encoding == X86_REX2 ? (u64)imm : target;

	/* A far pointer has the offset below the segment. */
	if (insn->map == X86_MAP_ONE_BYTE && (insn->opcode == 0x9a || insn->opcode == 0xea))
		target = imm;
	return insn->flags & X86_INSN_OPSIZE ? (u16)target : (u32)target;
}

static int classify(const u8 *code, size_t size, u64 ip, bool long_mode, struct brt_insn *result)
{
	u8 window[X86_DECODE_WINDOW] = {};
	struct x86_insn insn;
	unsigned int class;
	bool valid;

	__builtin_memcpy(window, code, min(size, (size_t)X86_MAX_INSN_LEN));
	valid = x86_decode(window, long_mode, &insn);
	if (insn.len > size && size < X86_MAX_INSN_LEN)
		return -ENODATA;
	if (!valid)
		return -EILSEQ;

	class = x86_branch_class(&insn, window);
	if (class && (insn.flags & X86_INSN_LOCK))
		return -EILSEQ;

	*result = (struct brt_insn){
		.len = insn.len,
		.type = common_branch_type(class),
		.branch = class,
		.direct = class & (X86_BR_CALL | X86_BR_ZERO_CALL | X86_BR_JCC | X86_BR_JMP),
		.conditional = class == X86_BR_JCC || (class == X86_BR_INT && insn.opcode == 0xce),
	};
	if (result->direct)
		result->target = direct_target(&insn, x86_immediate(&insn, window), ip, long_mode);
	return 0;
}

int x86_64_classify(const u8 *code, size_t size, u64 ip, struct brt_insn *insn)
{
	return classify(code, size, ip, true, insn);
}

int x86_32_classify(const u8 *code, size_t size, u64 ip, struct brt_insn *insn)
{
	return classify(code, size, ip, false, insn);
}
