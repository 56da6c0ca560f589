// SPDX-License-Identifier: GPL-2.0
/* Loads and stores of one register or a pair, general or vector. */
#include "arch/arm64/exec/memory.h"

/**
 * struct transfer - what moves between one register and memory
 * @size: bytes in memory
 * @extend: the size to which a load extends the sign, or 0
 * @load: the direction
 * @vector: the kind of register
 */
struct transfer {
	u8 size;
	u8 extend;
	bool load;
	bool vector;
};

static void move_vector(struct arm64_thread *t, struct transfer x, unsigned int reg, u64 addr)
{
	unsigned int low = min((unsigned int)x.size, 8U);
	struct arm64_vec value = arm64_get_vec(t, reg);

	if (x.load) {
		value.word[0] = arm64_load(t, addr, low);
		if (x.size > low)
			value.word[1] = arm64_load(t, addr + 8, 8);
		arm64_set_vec(t, reg, x.size, value);
	} else {
		arm64_store(t, addr, low, value.word[0]);
		if (x.size > low)
			arm64_store(t, addr + 8, 8, value.word[1]);
	}
}

static void move(struct arm64_thread *t, struct transfer x, unsigned int reg, u64 addr)
{
	if (x.vector)
		move_vector(t, x, reg, addr);
	else if (x.size == 8 && x.load)
		arm64_load_pointer(t, addr, reg);
	else if (x.size == 8)
		arm64_store_pointer(t, addr, reg);
	else if (x.extend)
		arm64_set(t, reg, x.extend, brt_sign_extend(arm64_load(t, addr, x.size), x.size));
	else if (x.load)
		arm64_set(t, reg, 8, arm64_load(t, addr, x.size));
	else
		arm64_store(t, addr, x.size, arm64_get(t, reg, x.size));
}

/* By the fields size, V and opc. */
static struct transfer single(struct arm64_thread *t, const struct arm64_op *op)
{
	struct transfer x = { op->size, 0, arm64_bit(op, 22), arm64_bit(op, 26) };

	if (!arm64_bit(op, 23))
		return x;
	if (x.vector) {
		arm64_require(t, x.size == 1);
		x.size = ARM64_VEC_SIZE;
	} else {
		x.extend = x.load ? 4 : 8;
		x.load = true;
		arm64_require(t, x.size < x.extend);
	}
	return x;
}

/* By the fields opc and V, as pairs and literals have them. */
static struct transfer word_or_more(const struct arm64_op *op, bool load)
{
	struct transfer x = { .size = 4 * op->size, .load = load, .vector = arm64_bit(op, 26) };

	if (!x.vector) {
		x.size = 4 << op->form->arg;
		x.extend = op->size > 1 && x.size == 4 ? 8 : 0;
	}
	return x;
}

/* Write the base back before the transfer, and return the address. */
static u64 advance(struct arm64_thread *t, const struct arm64_op *op, s64 offset, bool before)
{
	u64 base = arm64_base(t, op);

	arm64_set_sp(t, op->rn, 8, base + offset);
	return before ? base + offset : base;
}

static bool is_base(const struct arm64_op *op, struct transfer x, unsigned int reg)
{
	return !x.vector && reg == op->rn && reg != ARM64_SP;
}

static void scaled(struct arm64_thread *t, const struct arm64_op *op)
{
	struct transfer x = single(t, op);

	move(t, x, op->rd, arm64_base(t, op) + arm64_field(op, 21, 10) * x.size);
}

static void unscaled(struct arm64_thread *t, const struct arm64_op *op)
{
	move(t, single(t, op), op->rd, arm64_base(t, op) + arm64_signed_field(op, 20, 12));
}

static void unscaled_ordered(struct arm64_thread *t, const struct arm64_op *op)
{
	arm64_aligned(t, arm64_base(t, op) + arm64_signed_field(op, 20, 12), op->size);
	unscaled(t, op);
}

static void indexed(struct arm64_thread *t, const struct arm64_op *op)
{
	struct transfer x = single(t, op);

	arm64_unpredictable_if(t, is_base(op, x, op->rd));
	move(t, x, op->rd, advance(t, op, arm64_signed_field(op, 20, 12), arm64_bit(op, 11)));
}

static void register_offset(struct arm64_thread *t, const struct arm64_op *op)
{
	struct transfer x = single(t, op);
	u64 offset = arm64_extended(t, op) * (arm64_bit(op, 12) ? x.size : 1);

	move(t, x, op->rd, arm64_base(t, op) + offset);
}

static void literal(struct arm64_thread *t, const struct arm64_op *op)
{
	move(t, word_or_more(op, true), op->rd, t->base.ip + 4 * arm64_signed_field(op, 23, 5));
}

static void pair(struct arm64_thread *t, const struct arm64_op *op)
{
	struct transfer x = word_or_more(op, arm64_bit(op, 22));
	s64 offset = arm64_signed_field(op, 21, 15) * x.size;
	u64 addr;

	arm64_unpredictable_if(t, x.load && op->rd == op->ra);
	if (arm64_bit(op, 23)) {
		arm64_unpredictable_if(t, is_base(op, x, op->rd) || is_base(op, x, op->ra));
		addr = advance(t, op, offset, arm64_bit(op, 24));
	} else {
		addr = arm64_base(t, op) + offset;
	}
	move(t, x, op->rd, addr);
	move(t, x, op->ra, addr + x.size);
}

#define X_REGISTERS .arg = 1

const struct arm64_form arm64_load_forms[] = {
	FORM(0xffc00000, 0xf9800000, arm64_no_effect), /* prfm */
	FORM(0xffe04c00, 0xf8a04800, arm64_no_effect),
	FORM(0xffe00c00, 0xf8800000, arm64_no_effect),
	FORM(0xff000000, 0xd8000000, arm64_no_effect),

	/* ldr and str, of every size and extension */
	ACCESS_FORM(0x3f000000, 0x39000000, scaled),
	ACCESS_FORM(0x3f204c00, 0x38204800, register_offset),
	ACCESS_FORM(0x3f200400, 0x38000400, indexed),
	ACCESS_FORM(0x3f200400, 0x38000000, unscaled), /* ldur; and ldtr, the same in user space */
	ACCESS_FORM(0x3f200c00, 0x19000000, unscaled_ordered,
		    .hwcap = HWCAP_ILRCPC), /* ldapur, stlur */
	ACCESS_FORM(0x7f000000, 0x18000000, literal), /* ldr w, ldrsw */
	ACCESS_FORM(0xff000000, 0x58000000, literal, X_REGISTERS),
	ACCESS_FORM(0xfe000000, 0xa8000000, pair, X_REGISTERS),
	ACCESS_FORM(0xfe000000, 0x28000000, pair),
	ACCESS_FORM(0xffc00000, 0x69400000, pair), /* ldpsw */
	ACCESS_FORM(0xfec00000, 0x68c00000, pair),

	/* The same for vector registers */
	ACCESS_FORM(0x3f000000, 0x3d000000, scaled),
	ACCESS_FORM(0x3f204c00, 0x3c204800, register_offset),
	ACCESS_FORM(0x3f200400, 0x3c000400, indexed),
	ACCESS_FORM(0x3f200c00, 0x3c000000, unscaled),
	ACCESS_FORM(0xbf000000, 0x1c000000, literal),
	ACCESS_FORM(0xff000000, 0x9c000000, literal),
	ACCESS_FORM(0xbe000000, 0x2c000000, pair),
	ACCESS_FORM(0xfe000000, 0xac000000, pair),
	{},
};
