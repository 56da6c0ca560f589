// SPDX-License-Identifier: GPL-2.0
/* The operands of vector instructions. */
#include "arch/x86/exec/vector.h"

enum bank {
	ABSENT,
	VECTOR,
	GENERAL,
	OPMASK,
};

struct operand {
	u8 bank;
	u8 field; /* REG, RM or VVVV */
};

static const struct shape {
	struct operand dst, a, b;
} shapes[] = {
	[V_HW] = { { VECTOR, REG }, { VECTOR, VVVV }, { VECTOR, RM } },
	[V_W] = { { VECTOR, REG }, {}, { VECTOR, RM } },
	[W_V] = { { VECTOR, RM }, {}, { VECTOR, REG } },
	[W_HV] = { { VECTOR, RM }, { VECTOR, VVVV }, { VECTOR, REG } },
	[H_W] = { { VECTOR, VVVV }, {}, { VECTOR, RM } },
	[V_HE] = { { VECTOR, REG }, { VECTOR, VVVV }, { GENERAL, RM } },
	[V_E] = { { VECTOR, REG }, {}, { GENERAL, RM } },
	[E_V] = { { GENERAL, RM }, {}, { VECTOR, REG } },
	[G_W] = { { GENERAL, REG }, {}, { VECTOR, RM } },
	[F_VW] = { {}, { VECTOR, REG }, { VECTOR, RM } },
	[K_HW] = { { OPMASK, REG }, { VECTOR, VVVV }, { VECTOR, RM } },
	[K_W] = { { OPMASK, REG }, {}, { VECTOR, RM } },
	[V_K] = { { VECTOR, REG }, {}, { OPMASK, RM } },
	[K_KK] = { { OPMASK, REG }, { OPMASK, VVVV }, { OPMASK, RM } },
	[K_K] = { { OPMASK, REG }, {}, { OPMASK, RM } },
	[K_E] = { { OPMASK, REG }, {}, { GENERAL, RM } },
	[E_K] = { { GENERAL, RM }, {}, { OPMASK, REG } },
	[G_K] = { { GENERAL, REG }, {}, { OPMASK, RM } },
	[F_KK] = { {}, { OPMASK, REG }, { OPMASK, RM } },
};

static bool is_memory(const struct x86_insn *insn, struct operand operand)
{
	return operand.field == RM && x86_has_memory(insn);
}

static unsigned int register_of(const struct x86_insn *insn, struct operand operand)
{
	return operand.field == REG ? insn->reg : operand.field == RM ? insn->rm : insn->vvvv;
}

static bool exists(const struct x86_insn *insn, struct operand operand)
{
	static const u8 nr_registers[] = {
		[VECTOR] = X86_NR_VECTORS,
		[GENERAL] = X86_NR_GPRS,
		[OPMASK] = X86_NR_OPMASKS,
	};

	return !operand.bank || is_memory(insn, operand) ||
	       register_of(insn, operand) < nr_registers[operand.bank];
}

/* Embedded rounding, which is EVEX.b with a register operand, has no model. */
static bool evex_is_valid(const struct x86_form *form, const struct x86_insn *insn)
{
	struct operand dst = shapes[form->shape].dst;

	if ((insn->flags & X86_INSN_BROADCAST) && !((form->flags & BCAST) && x86_has_memory(insn)))
		return false;
	if (insn->opmask && ((form->flags & NO_MASK) || (dst.bank != VECTOR && dst.bank != OPMASK)))
		return false;
	return !(insn->flags & X86_INSN_ZEROING) ||
	       (insn->opmask && dst.bank == VECTOR && !is_memory(insn, dst));
}

static unsigned int resolve_size(const struct x86_op *op, unsigned int size)
{
	unsigned int bytes = XMM_SIZE << op->insn.vector_len;

	switch (size) {
	case FULL:
		return bytes;
	case BW:
		return 1 << x86_has_w(&op->insn);
	case DQ:
		return 4 << x86_has_w(&op->insn);
	case ELEM:
		return op->size;
	case HALF ... EIGHTH:
		return bytes >> (size - HALF + 1);
	}
	return size;
}

bool x86_bind_vector(struct x86_op *op)
{
	const struct x86_form *form = op->form;
	const struct shape *shape = &shapes[form->shape];
	struct x86_insn *insn = &op->insn;

	if (insn->vvvv && shape->dst.field != VVVV && shape->a.field != VVVV)
		return false;
	if (!exists(insn, shape->dst) || !exists(insn, shape->a) || !exists(insn, shape->b))
		return false;

	op->size = resolve_size(op, form->elem);
	op->src_size = resolve_size(op, (form->flags & SCALAR) && !form->mem ? ELEM : form->mem);
	if (insn->encoding == X86_LEGACY)
		insn->vvvv = shape->dst.field == REG ? insn->reg : insn->rm;
	if (insn->encoding != X86_EVEX)
		return true;

	if (insn->disp_size == 1)
		op->disp_scale = insn->flags & X86_INSN_BROADCAST ? op->size : op->src_size;
	return evex_is_valid(form, insn);
}

static u64 checked_address(struct x86_thread *t, const struct x86_op *op)
{
	u64 addr = x86_address(t, &op->insn);
	bool sse_aligned = op->insn.encoding == X86_LEGACY && op->src_size == XMM_SIZE &&
			   !(op->form->flags & UNALIGNED);

	if ((sse_aligned || (op->form->flags & ALIGNED)) && (addr & (op->src_size - 1)))
		brt_end(&t->base, BRT_STOP_EXCEPTION);
	return addr;
}

/* Elements that are masked off are read too: at worst, that ends a stack early. */
static void load_operand(struct x86_thread *t, const struct x86_op *op, union x86_vector *buf)
{
	u64 addr = checked_address(t, op);
	unsigned int i;

	*buf = (union x86_vector){};
	if (op->insn.flags & X86_INSN_BROADCAST) {
		u64 word = brt_lanes_repeat(brt_load(&t->base, addr, op->size), op->size);

		for (i = 0; i < ARRAY_SIZE(buf->q); i++)
			buf->q[i] = word;
	} else if (op->src_size <= sizeof(u64)) {
		buf->q[0] = brt_load(&t->base, addr, op->src_size);
	} else {
		brt_read(&t->base, addr, buf, op->src_size);
	}
}

static const union x86_vector *source(struct x86_thread *t, const struct x86_op *op,
				      struct operand operand, union x86_vector *buf)
{
	unsigned int number = register_of(&op->insn, operand);

	if (is_memory(&op->insn, operand)) {
		load_operand(t, op, buf);
		return buf;
	}
	if (operand.bank == VECTOR)
		return x86_vector(t, number);
	if (operand.bank)
		buf->q[0] = operand.bank == GENERAL ? t->regs.gpr[number] : t->fpu.opmasks[number];
	return buf;
}

static void apply_mask(struct x86_lanes *v)
{
	bool zeroing = v->insn->flags & X86_INSN_ZEROING;
	unsigned int i;

	for_each_lane(i, v)
		if (!(v->active >> i & 1))
			put_lane(v, i, zeroing ? 0 : x86_lane(v->d, v->out_elem, i));
}

/* A masked store rewrites the elements that are masked off, since some forms fault on them. */
static void store_result(struct x86_thread *t, const struct x86_op *op, struct x86_lanes *v)
{
	u64 addr = checked_address(t, op);
	union x86_vector old;

	if (op->insn.opmask) {
		load_operand(t, op, &old);
		v->d = &old;
		apply_mask(v);
		v->d = NULL;
	}
	if (v->mem <= sizeof(u64))
		brt_store(&t->base, addr, v->mem, v->r.q[0]);
	else
		brt_write(&t->base, addr, &v->r, v->mem);
}

static void write_vector(const struct x86_op *op, struct x86_lanes *v, union x86_vector *dst)
{
	if (op->insn.opmask)
		apply_mask(v);
	if (op->form->flags & SCALAR) {
		v->r.q[0] = brt_select_bits(brt_size_mask(v->out_elem), v->r.q[0], v->a->q[0]);
		v->r.q[1] = v->a->q[1];
	}
	/* SSE keeps the upper part of the register, and the later encodings clear it. */
	if (op->insn.encoding == X86_LEGACY)
		__builtin_memcpy(dst, &v->r, XMM_SIZE);
	else
		*dst = v->r;
}

void x86_exec_vector(struct x86_thread *t, const struct x86_op *op)
{
	const struct shape *shape = &shapes[op->form->shape];
	const struct x86_insn *insn = &op->insn;
	unsigned int number = register_of(insn, shape->dst);
	union x86_vector a, b, *dst = NULL;
	struct x86_lanes v = {
		.t = t,
		.insn = insn,
		.active = ~0ULL,
		.bytes = XMM_SIZE << insn->vector_len,
		.elem = op->size,
		.out_elem = op->size,
		.mem = op->src_size,
		.imm = (u8)t->imm,
		.arg = op->form->arg,
	};

	v.count = op->form->flags & SCALAR ? 1 : v.bytes >> __builtin_ctz(v.elem);
	if (!x86_fpu_fetch(t) || !brt_charge(&t->base, 1 + v.count / 8))
		return;
	if (insn->opmask)
		v.active = t->fpu.opmasks[insn->opmask];
	if (shape->dst.bank == VECTOR && !is_memory(insn, shape->dst))
		v.d = dst = x86_vector(t, number);
	v.a = source(t, op, shape->a, &a);
	v.b = source(t, op, shape->b, &b);

	op->form->lanes(&v);

	if (dst)
		write_vector(op, &v, dst);
	else if (is_memory(insn, shape->dst))
		store_result(t, op, &v);
	else if (shape->dst.bank == GENERAL)
		t->regs.gpr[number] = v.r.q[0];
	else if (shape->dst.bank == OPMASK)
		t->fpu.opmasks[number] = v.r.q[0] & v.active;
}

u64 x86_sign_bits(const struct x86_lanes *v, const union x86_vector *vector)
{
	/* Each of these, times a word's sign bits, has them side by side at its top. */
	static const u64 gather[] = {
		[1] = 0x0002040810204081,
		[2] = 0x0000200040008001,
		[4] = 0x0000000080000001,
		[8] = 1,
	};
	unsigned int per_word = lanes_per_xmm(v) / 2;
	unsigned int i;
	u64 bits = 0;

	for_each_word(i, v)
		bits |= (vector->q[i] & brt_lanes_signs(v->elem)) * gather[v->elem] >>
			(64 - per_word) << (i * per_word);
	return bits;
}
