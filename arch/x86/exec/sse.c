// SPDX-License-Identifier: GPL-2.0
#include "arch/x86/exec/float.h"
#include "arch/x86/exec/sse.h"
#include "lib/double.h"

#define SHORTCUT_WORK 170
#define DOUBLE_WORK   260

enum x86_sse_kind {
	SSE_DECLINE,
	SSE_STORE,
	SSE_LOAD,
	SSE_COMPARE,
	SSE_FIRST_WITH_VVVV,
	SSE_XOR = SSE_FIRST_WITH_VVVV,
	SSE_AND,
	SSE_UNPACK,
	SSE_MERGE,
	SSE_ADD,
	SSE_SUBTRACT,
	SSE_MULTIPLY,
	SSE_FUSED,
};

/* The r/m operand */
enum x86_sse_operand {
	SSE_WHOLE,
	SSE_WHOLE_ALIGNED,
	SSE_WHOLE_LEGACY_ALIGNED,
	SSE_LOW_HALF,
	SSE_LOW_HALF_MERGED, /* movsd: between registers, the high half comes from the first source */
	SSE_GENERAL,
};

struct x86_sse_opcode {
	u8 kind;
	u8 operand;
};

/**
 * struct x86_sse - one instruction
 * @t: the thread
 * @op: what it does
 * @opcode: its opcode's last byte
 * @vex: it has VEX
 * @w: it has REX.W or VEX.W
 * @in_memory: the r/m operand is
 * @reg: ModRM.reg
 * @first: the first of two sources: VEX.vvvv, or else @reg
 * @size: that of the r/m operand, which run_sse() sets
 * @rm: its address or its number
 */
struct x86_sse {
	struct x86_thread *t;
	struct x86_sse_opcode op;
	u8 opcode;
	bool vex;
	bool w;
	bool in_memory;
	u8 reg;
	u8 first;
	unsigned int size;
	u64 rm;
};

/* What an opcode does with a register as its r/m operand. */
static unsigned int between_registers(struct x86_sse_opcode op)
{
	if (op.operand != SSE_LOW_HALF_MERGED)
		return op.kind;
	return op.kind == SSE_LOAD ? SSE_MERGE : SSE_DECLINE;
}

/* clang-format off */
#define ON(selector, ...) [X86_SEL_##selector] = { __VA_ARGS__ }
#define PACKED(...) ON(NONE, __VA_ARGS__), ON(66, __VA_ARGS__)

/* The 0f map, by opcode and selector */
static const struct x86_sse_opcode opcodes[256][4] = {
	[0x10] = { PACKED(SSE_LOAD, SSE_WHOLE), ON(F2, SSE_LOAD, SSE_LOW_HALF_MERGED) },
	[0x11] = { PACKED(SSE_STORE, SSE_WHOLE), ON(F2, SSE_STORE, SSE_LOW_HALF_MERGED) },
	[0x28] = { PACKED(SSE_LOAD, SSE_WHOLE_ALIGNED) },
	[0x29] = { PACKED(SSE_STORE, SSE_WHOLE_ALIGNED) },
	[0x6f] = { ON(66, SSE_LOAD, SSE_WHOLE_ALIGNED), ON(F3, SSE_LOAD, SSE_WHOLE) },
	[0x7f] = { ON(66, SSE_STORE, SSE_WHOLE_ALIGNED), ON(F3, SSE_STORE, SSE_WHOLE) },
	[0x6e] = { ON(66, SSE_LOAD, SSE_GENERAL) },
	[0x7e] = { ON(66, SSE_STORE, SSE_GENERAL), ON(F3, SSE_LOAD, SSE_LOW_HALF) },
	[0xd6] = { ON(66, SSE_STORE, SSE_LOW_HALF) },
	[0x14] = { ON(66, SSE_UNPACK, SSE_WHOLE_LEGACY_ALIGNED) },
	[0x6c] = { ON(66, SSE_UNPACK, SSE_WHOLE_LEGACY_ALIGNED) },
	[0x54] = { PACKED(SSE_AND, SSE_WHOLE_LEGACY_ALIGNED) },
	[0x57] = { PACKED(SSE_XOR, SSE_WHOLE_LEGACY_ALIGNED) },
	[0xef] = { ON(66, SSE_XOR, SSE_WHOLE_LEGACY_ALIGNED) },
	[0x2e ... 0x2f] = { ON(66, SSE_COMPARE, SSE_LOW_HALF) },
	[0x58] = { ON(F2, SSE_ADD, SSE_LOW_HALF) },
	[0x59] = { ON(F2, SSE_MULTIPLY, SSE_LOW_HALF) },
	[0x5c] = { ON(F2, SSE_SUBTRACT, SSE_LOW_HALF) },
};
/* clang-format on */

struct halves {
	u64 low;
	u64 high;
};

static __always_inline struct halves get_xmm(const struct x86_sse *s, unsigned int number)
{
	const union x86_vector *vector = x86_vector(s->t, number);

	return (struct halves){ vector->q[0], vector->q[1] };
}

/* SSE keeps the upper part of the register, and VEX clears it. */
static __always_inline void set_xmm(const struct x86_sse *s, unsigned int number,
				    struct halves value)
{
	union x86_vector *vector = x86_vector(s->t, number);

	vector->q[0] = value.low;
	vector->q[1] = value.high;
	if (s->vex)
		__builtin_memset(vector->b + XMM_SIZE, 0, ZMM_SIZE - XMM_SIZE);
}

static __always_inline unsigned int low_size(const struct x86_sse *s)
{
	return min(s->size, (unsigned int)sizeof(u64));
}

static __always_inline struct halves cut_to_size(const struct x86_sse *s, struct halves value)
{
	return (struct halves){ value.low & brt_size_mask(low_size(s)),
				value.high & -(u64)(s->size == XMM_SIZE) };
}

static __always_inline struct halves get_rm(struct x86_sse *s)
{
	struct halves value = {};

	if (s->in_memory) {
		value.low = brt_load(&s->t->base, s->rm, low_size(s));
		if (s->size == XMM_SIZE)
			value.high = brt_load(&s->t->base, s->rm + sizeof(u64), sizeof(u64));
	} else if (s->op.operand == SSE_GENERAL) {
		value.low = s->t->regs.gpr[s->rm];
	} else {
		value = get_xmm(s, s->rm);
	}
	return cut_to_size(s, value);
}

static __always_inline void set_rm(struct x86_sse *s, struct halves value)
{
	if (s->in_memory) {
		brt_store(&s->t->base, s->rm, low_size(s), value.low);
		if (s->size == XMM_SIZE)
			brt_store(&s->t->base, s->rm + sizeof(u64), sizeof(u64), value.high);
	} else if (s->op.operand == SSE_GENERAL) {
		s->t->regs.gpr[s->rm] = value.low;
	} else {
		set_xmm(s, s->rm, value);
	}
}

static bool compare(struct x86_thread *t, u64 a, u64 b)
{
	s64 x = brt_double_rank(a), y = brt_double_rank(b);

	if (!brt_double_is_plain(a) || !brt_double_is_plain(b))
		return false;
	x86_set_flags(t, x86_flag_if(x < y, FLAG_CF) | x86_flag_if(x == y, FLAG_ZF), 0);
	return true;
}

/* @a is the first source and takes the result. */
static __always_inline bool compute(struct x86_sse *s, struct halves *a, u64 b)
{
	struct x86_thread *t = s->t;
	u64 x = a->low, y = b, z = BRT_DOUBLE_SIGN;
	bool inexact;

	t->base.budget -= DOUBLE_WORK;
	if (s->op.kind == SSE_FUSED) {
		u64 operands[3] = { 0, a->low, b };
		const u8 *order = x86_fused_order(s->opcode);

		*a = get_xmm(s, s->reg);
		operands[0] = a->low;
		x = operands[order[0]] ^ (s->opcode & 4 ? BRT_DOUBLE_SIGN : 0);
		y = operands[order[1]];
		z = operands[order[2]] ^ (s->opcode & 2 ? BRT_DOUBLE_SIGN : 0);
	} else if (s->op.kind != SSE_MULTIPLY) {
		y = BRT_DOUBLE_ONE;
		z = b ^ (s->op.kind == SSE_SUBTRACT ? BRT_DOUBLE_SIGN : 0);
	}
	if (!x86_rounds_as_usual(t->fpu.mxcsr) || !brt_double_fma(x, y, z, &a->low, &inexact))
		return false;
	t->fpu.mxcsr |= x86_flag_if(inexact, FP_INEXACT);
	return true;
}

static __always_inline bool execute(struct x86_sse *s)
{
	struct halves a, b;

	if (s->op.kind == SSE_STORE) {
		set_rm(s, cut_to_size(s, get_xmm(s, s->reg)));
		return true;
	}
	b = get_rm(s);
	if (s->op.kind == SSE_LOAD) {
		set_xmm(s, s->reg, b);
		return true;
	}
	if (s->op.kind == SSE_COMPARE)
		return compare(s->t, get_xmm(s, s->reg).low, b.low);

	a = get_xmm(s, s->first);
	if (s->op.kind >= SSE_ADD) {
		if (!compute(s, &a, b.low))
			return false;
	} else if (s->op.kind == SSE_XOR) {
		a = (struct halves){ a.low ^ b.low, a.high ^ b.high };
	} else if (s->op.kind == SSE_AND) {
		a = (struct halves){ a.low & b.low, a.high & b.high };
	} else if (s->op.kind == SSE_UNPACK) {
		a.high = b.low;
	} else {
		a.low = b.low;
	}
	set_xmm(s, s->reg, a);
	return true;
}

static __always_inline bool run_sse(struct x86_sse *s)
{
	unsigned int operand = s->op.operand;

	if (unlikely(s->t->fpu.has_had_unknown))
		return false;
	if (unlikely(s->in_memory && s->rm % XMM_SIZE &&
		     (operand == SSE_WHOLE_ALIGNED ||
		      (operand == SSE_WHOLE_LEGACY_ALIGNED && !s->vex))))
		return false;
	s->t->base.budget -= SHORTCUT_WORK;
	s->size = XMM_SIZE >> (operand >= SSE_LOW_HALF) >> (operand == SSE_GENERAL && !s->w);
	return !x86_fpu_fetch(s->t) || execute(s);
}

bool x86_bind_shortcut(struct x86_op *op)
{
	const struct x86_insn *insn = &op->insn;
	struct x86_sse_opcode found = {};

	if (insn->encoding == X86_EVEX || insn->vector_len)
		return false;
	if (insn->map == X86_MAP_0F)
		found = opcodes[insn->opcode][insn->selector];
	else if (op->form->isa == X86_ISA_FMA && (op->form->flags & SCALAR) && x86_has_w(insn))
		found = (struct x86_sse_opcode){ SSE_FUSED, SSE_LOW_HALF };
	op->shortcut = x86_has_memory(insn) ? found.kind : between_registers(found);
	op->rm_kind = found.operand;
	return op->shortcut != SSE_DECLINE;
}

bool x86_take_shortcut(struct x86_thread *t, const struct x86_op *op)
{
	const struct x86_insn *insn = &op->insn;
	struct x86_sse s = {
		.t = t,
		.op = { op->shortcut, op->rm_kind },
		.opcode = insn->opcode,
		.vex = insn->encoding == X86_VEX,
		.w = x86_has_w(insn),
		.in_memory = x86_has_memory(insn),
		.reg = insn->reg,
		.first = insn->vvvv,
		.rm = x86_has_memory(insn) ? x86_address(t, insn) : insn->rm,
	};

	return run_sse(&s);
}
