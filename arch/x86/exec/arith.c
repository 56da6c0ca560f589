// SPDX-License-Identifier: GPL-2.0
/* Integer arithmetic and logic. */
#include "arch/x86/exec/flags.h"
#include "lib/int128.h"

#define DIVIDE_WORK 150

static void add(struct x86_thread *t, const struct x86_op *op)
{
	u64 a = x86_dst(t, op), b = x86_src(t, op);

	x86_set_flags(t, x86_add_flags(a, b, op->size), 0);
	x86_set_dst(t, op, a + b);
}

static void subtract(struct x86_thread *t, const struct x86_op *op)
{
	u64 a = x86_dst(t, op), b = x86_src(t, op);

	x86_set_flags(t, x86_sub_flags(a, b, op->size), 0);
	x86_set_dst(t, op, a - b);
}

static void compare(struct x86_thread *t, const struct x86_op *op)
{
	x86_set_flags(t, x86_sub_flags(x86_dst(t, op), x86_src(t, op), op->size), 0);
}

/* A subtraction is the addition of the complement, with the carries inverted. */
static void add_with_carry(struct x86_thread *t, const struct x86_op *op)
{
	u64 invert = op->form->arg == ALU_SBB ? ~0ULL : 0;
	u64 a = x86_dst(t, op), b = x86_src(t, op) ^ invert;
	u64 sum = a + b + ((x86_need_flags(t, FLAG_CF) ^ invert) & 1);

	x86_set_flags(t,
		      x86_result_flags(sum, op->size) |
			      x86_carry_flags(x86_carries(a, b, sum) ^ invert, op->size),
		      0);
	x86_set_dst(t, op, sum);
}

/* adcx carries through CF and adox through OF. */
static void add_with_one_flag(struct x86_thread *t, const struct x86_op *op)
{
	u32 flag = op->insn.selector == X86_SEL_66 ? FLAG_CF : FLAG_OF;
	unsigned int size = x86_has_w(&op->insn) ? 8 : 4;
	u64 a = x86_get(t, op, op->dst, size), b = x86_get(t, op, op->src, size);
	u64 sum = a + b + !!x86_need_flags(t, flag);

	x86_change_flags(t, flag, x86_flag_if(x86_sign(x86_carries(a, b, sum), size), flag), 0);
	x86_set_place(t, op->dst, size, sum);
}

static void logic(struct x86_thread *t, const struct x86_op *op)
{
	u64 a = x86_dst(t, op), b = x86_src(t, op);
	u64 both = op->form->arg == ALU_XOR ? 0 : a & b;
	u64 one = op->form->arg == ALU_AND ? 0 : a ^ b;

	x86_set_flags(t, x86_result_flags(both | one, op->size), FLAG_AF);
	x86_set_dst(t, op, both | one);
}

static void test(struct x86_thread *t, const struct x86_op *op)
{
	x86_set_flags(t, x86_result_flags(x86_dst(t, op) & x86_src(t, op), op->size), FLAG_AF);
}

static void increment(struct x86_thread *t, const struct x86_op *op)
{
	u64 a = x86_dst(t, op);

	x86_change_flags(t, FLAGS_STATUS & ~FLAG_CF, x86_add_flags(a, 1, op->size), 0);
	x86_set_dst(t, op, a + 1);
}

static void decrement(struct x86_thread *t, const struct x86_op *op)
{
	u64 a = x86_dst(t, op);

	x86_change_flags(t, FLAGS_STATUS & ~FLAG_CF, x86_sub_flags(a, 1, op->size), 0);
	x86_set_dst(t, op, a - 1);
}

static void negate(struct x86_thread *t, const struct x86_op *op)
{
	u64 a = x86_dst(t, op);

	x86_set_flags(t, x86_sub_flags(0, a, op->size), 0);
	x86_set_dst(t, op, -a);
}

static void complement(struct x86_thread *t, const struct x86_op *op)
{
	x86_set_dst(t, op, ~x86_dst(t, op));
}

static void exchange_add(struct x86_thread *t, const struct x86_op *op)
{
	u64 old = x86_dst(t, op);

	add(t, op);
	if (op->src != op->dst)
		x86_set_place(t, op->src, op->size, old);
}

/* Set the flags, and return the whole product. */
static u128 multiply(struct x86_thread *t, u64 a, u64 b, unsigned int size, bool is_signed)
{
	u128 product, low;

	if (is_signed) {
		product = brt_mul_signed(brt_sign_extend(a, size), brt_sign_extend(b, size));
		low = brt_sign_extend(product, size);
	} else {
		product = (u128)a * b;
		low = product & brt_size_mask(size);
	}
	x86_set_flags(t, x86_flag_if(product != low, FLAG_CF | FLAG_OF),
		      FLAG_SF | FLAG_ZF | FLAG_AF | FLAG_PF);
	return product;
}

static void multiply_into(struct x86_thread *t, const struct x86_op *op)
{
	x86_set_dst(t, op, multiply(t, x86_dst(t, op), x86_src(t, op), op->size, true));
}

static void multiply_by_immediate(struct x86_thread *t, const struct x86_op *op)
{
	x86_set_dst(t, op, multiply(t, x86_src(t, op), t->imm, op->size, true));
}

/* The upper half of the double-width accumulator: AH for bytes, otherwise RDX. */
static unsigned int upper_place(const struct x86_op *op)
{
	return op->size == 1 ? X86_PLACE(X86_RAX) + 1 : X86_PLACE(X86_RDX);
}

static void multiply_wide(struct x86_thread *t, const struct x86_op *op)
{
	u128 product = multiply(t, x86_dst(t, op), x86_src(t, op), op->size, op->insn.reg & 1);

	x86_set_dst(t, op, product);
	x86_set_place(t, upper_place(op), op->size, product >> 8 * op->size);
}

static void mulx(struct x86_thread *t, const struct x86_op *op)
{
	u128 product = (u128)x86_get_reg(t, X86_RDX, op->size) * x86_src(t, op);

	x86_set_reg(t, op->insn.vvvv, op->size, product);
	x86_set_dst(t, op, product >> 8 * op->size);
}

static void divide(struct x86_thread *t, const struct x86_op *op)
{
	unsigned int size = op->size;
	bool is_signed = op->insn.reg & 1;
	u64 upper = x86_get(t, op, upper_place(op), size);
	u64 divisor = x86_src(t, op);
	bool negative_rest = is_signed && x86_sign(upper, size);
	bool negative = negative_rest != (is_signed && x86_sign(divisor, size));
	u64 largest = is_signed ? (brt_size_mask(size) >> 1) + negative : brt_size_mask(size);
	u128 dividend = (u128)upper << 8 * size | x86_dst(t, op);
	u64 quotient, rest;

	brt_charge(&t->base, DIVIDE_WORK);
	t->base.mem.delay += BRT_DIVIDE_TIME;
	if (negative_rest)
		dividend = -dividend & (~(u128)0 >> (128 - 16 * size));
	if (negative != negative_rest)
		divisor = -divisor & brt_size_mask(size);
	if (dividend >> 64 >= divisor) {
		brt_end(&t->base, BRT_STOP_EXCEPTION);
		return;
	}
	quotient = brt_div_u128(dividend, divisor, &rest);
	if (quotient > largest)
		brt_end(&t->base, BRT_STOP_EXCEPTION);
	x86_set_dst(t, op, negative ? -quotient : quotient);
	x86_set_place(t, upper_place(op), size, negative_rest ? -rest : rest);
	x86_set_flags(t, 0, FLAGS_STATUS);
}

/* clang-format off */
#define ALU_FORMS(n, model, lock) \
	FORM(8 * (n), LEGACY | (lock), model, RM, REG, BYTE_PAIR, .arg = (n)), \
	FORM(8 * (n) + 2, LEGACY, model, REG, RM, BYTE_PAIR, .arg = (n)), \
	FORM(8 * (n) + 4, LEGACY, model, ACC, IMM, BYTE_PAIR, .arg = (n)), \
	FORM(0x080, LEGACY | MEMBER(n) | (lock), model, RM, IMM, BYTE_PAIR, .arg = (n)), \
	FORM(0x083, LEGACY | MEMBER(n) | (lock), model, RM, IMM, .arg = (n))
/* clang-format on */

const struct x86_form x86_arith_forms[] = {
	ALU_FORMS(ALU_CMP, compare, 0),
	ALU_FORMS(ALU_ADD, add, LOCKABLE),
	ALU_FORMS(ALU_SUB, subtract, LOCKABLE),
	ALU_FORMS(ALU_AND, logic, LOCKABLE),
	ALU_FORMS(ALU_OR, logic, LOCKABLE),
	ALU_FORMS(ALU_XOR, logic, LOCKABLE),
	ALU_FORMS(ALU_ADC, add_with_carry, LOCKABLE),
	ALU_FORMS(ALU_SBB, add_with_carry, LOCKABLE),
	FORM(0x2f6, LEGACY | (P66 & PF3), add_with_one_flag, REG, RM, .isa = X86_ISA_ADX),
	FORM(0x084, LEGACY, test, RM, REG, BYTE_PAIR),
	FORM(0x0a8, LEGACY, test, ACC, IMM, BYTE_PAIR),
	FORM(0x0f6, LEGACY | MEMBER(0), test, RM, IMM, BYTE_PAIR),
	FORM(0x0f6, LEGACY | MEMBER(2) | LOCKABLE, complement, RM, NONE, BYTE_PAIR),
	FORM(0x0f6, LEGACY | MEMBER(3) | LOCKABLE, negate, RM, NONE, BYTE_PAIR),
	FORM(0x0f6, LEGACY | (MEMBER(4) & MEMBER(5)), multiply_wide, ACC, RM, BYTE_PAIR),
	FORM(0x0f6, LEGACY | (MEMBER(6) & MEMBER(7)), divide, ACC, RM, BYTE_PAIR),
	FORM(0x0fe, LEGACY | MEMBER(0) | LOCKABLE, increment, RM, NONE, BYTE_PAIR),
	FORM(0x0fe, LEGACY | MEMBER(1) | LOCKABLE, decrement, RM, NONE, BYTE_PAIR),
	FORM(0x1c0, LEGACY | NO_REP | LOCKABLE, exchange_add, RM, REG, BYTE_PAIR),
	FORM(0x1af, LEGACY | NO_REP, multiply_into, REG, RM),
	FORM(0x069, LEGACY, multiply_by_immediate, REG, RM),
	FORM(0x06b, LEGACY, multiply_by_immediate, REG, RM),
	FORM(0x2f6, VEX | PF2 | L128, mulx, REG, RM, .isa = X86_ISA_BMI2),
	{},
};
