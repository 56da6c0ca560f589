/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Arithmetic for micro-operations. Most flags are never read, so it keeps what they follow from.
 * Operands are shifted left by the bits that they lack of 64, which makes all sizes alike.
 */
#ifndef BRTYPE_ARCH_X86_EXEC_ALU_H
#define BRTYPE_ARCH_X86_EXEC_ALU_H

#include "arch/x86/exec/flags.h"

static __always_inline u64 x86_defer_flags(struct x86_thread *t, u64 result, u64 carries,
					   unsigned int spare, u32 undefined)
{
	t->lazy_flags.result = result;
	t->lazy_flags.carries = carries;
	t->lazy_flags.spare = spare;
	t->undefined = FLAGS_LAZY | undefined;
	return result >> spare;
}

/* The two top carries that give these flags. */
static __always_inline u64 x86_top_carries(u64 carry, u64 overflow)
{
	return (3 * carry ^ overflow) << 62;
}

/* After the addition or the subtraction of an inc or a dec. */
static __always_inline void x86_keep_carry(struct x86_thread *t, u64 carry)
{
	u64 carries = t->lazy_flags.carries;

	t->lazy_flags.carries =
		carries << 2 >> 2 | x86_top_carries(carry, (carries ^ carries << 1) >> 63);
}

/* Bits of @a and @b above their size do not count. The result is zero-extended. */
static __always_inline u64 x86_alu(struct x86_thread *t, enum x86_alu operation, u64 a, u64 b,
				   unsigned int spare)
{
	a <<= spare;
	b <<= spare;
	switch (operation) {
	case ALU_ADD:
		return x86_defer_flags(t, a + b, x86_carries(a, b, a + b), spare, 0);
	case ALU_SUB:
		return x86_defer_flags(t, a - b, x86_carries(~a, b, ~(a - b)), spare, 0);
	case ALU_AND:
		return x86_defer_flags(t, a & b, 0, spare, FLAG_AF);
	case ALU_OR:
		return x86_defer_flags(t, a | b, 0, spare, FLAG_AF);
	default:
		return x86_defer_flags(t, a ^ b, 0, spare, FLAG_AF);
	}
}

/*
 * Decide condition @code from lazy flags, or return false. Their state is
 * four bits: the two top carries, the sign, and whether the result is zero. A
 * condition is the set of the states in which it holds.
 */
static __always_inline bool x86_lazy_condition(const struct x86_thread *t, unsigned int code,
					       bool *holds)
{
	enum {
		CARRY = 0xcccc,
		OVERFLOW = CARRY ^ 0xaaaa,
		SIGN = 0xf0f0,
		ZERO = 0xff00,
		LESS = SIGN ^ OVERFLOW,
	};
	static const struct {
		u32 states;
		u32 needs;
	} conditions[] = {
		{ OVERFLOW, FLAGS_LAZY | FLAG_OF },
		{ CARRY, FLAGS_LAZY },
		{ ZERO, FLAGS_LAZY },
		{ CARRY | ZERO, FLAGS_LAZY },
		{ SIGN, FLAGS_LAZY },
		{}, /* parity */
		{ LESS, FLAGS_LAZY | FLAG_OF },
		{ LESS | ZERO, FLAGS_LAZY | FLAG_OF },
	};
	unsigned int which = code >> 1 & 7;
	u64 result = t->lazy_flags.result;
	unsigned int state = (t->lazy_flags.carries >> 62) + 4 * (result >> 63) + 8 * !result;

	*holds = (conditions[which].states >> state ^ code) & 1;
	return (t->undefined & conditions[which].needs) == FLAGS_LAZY;
}

/* x86_condition(), for when that fails. */
bool x86_settled_condition(struct x86_thread *t, unsigned int code);

#endif /* BRTYPE_ARCH_X86_EXEC_ALU_H */
