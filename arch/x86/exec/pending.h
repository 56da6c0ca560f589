/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Flags on demand, for the quick path. Most flags are never read, so it keeps
 * what they follow from, and works out only those that a condition asks for.
 */
#ifndef BRTYPE_ARCH_X86_EXEC_PENDING_H
#define BRTYPE_ARCH_X86_EXEC_PENDING_H

#include "arch/x86/exec/flags.h"

/* In x86_thread.undefined: the status flags are in x86_thread.pending. */
#define FLAGS_PENDING 0x80000000U

#define X86_CONDITION_CARRY 2

/* Bits above @size do not count. @carries has the carry or borrow out of each bit. */
static inline void x86_defer_flags(struct x86_thread *t, u64 result, u64 carries, unsigned int size,
				   u32 undefined)
{
	t->pending.result = result;
	t->pending.carries = carries;
	t->pending.size = size;
	t->undefined = FLAGS_PENDING | undefined;
}

/* Change @carries so that they give these two flags. */
static inline u64 x86_carries_with(u64 carries, unsigned int size, bool carry, bool overflow)
{
	unsigned int shift = 8 * size - 2;

	return (carries & ~(3ULL << shift)) | (u64)(3 * carry ^ overflow) << shift;
}

/* Bring x86_regs.flags up to date, which is where the models look. */
static inline void x86_settle_flags(struct x86_thread *t)
{
	if (!(t->undefined & FLAGS_PENDING))
		return;
	t->undefined &= ~FLAGS_PENDING;
	x86_set_flags(t,
		      x86_result_flags(t->pending.result, t->pending.size) |
			      x86_carry_flags(t->pending.carries, t->pending.size),
		      t->undefined);
}

/*
 * Decide condition @code from pending flags, or return false. Their state is
 * four bits: the two top carries, the sign, and whether the result is zero. A
 * condition is the set of the states in which it holds.
 */
static inline bool x86_pending_condition(const struct x86_thread *t, unsigned int code, bool *holds)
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
		{ OVERFLOW, FLAGS_PENDING | FLAG_OF },
		{ CARRY, FLAGS_PENDING },
		{ ZERO, FLAGS_PENDING },
		{ CARRY | ZERO, FLAGS_PENDING },
		{ SIGN, FLAGS_PENDING },
		{}, /* parity */
		{ LESS, FLAGS_PENDING | FLAG_OF },
		{ LESS | ZERO, FLAGS_PENDING | FLAG_OF },
	};
	unsigned int which = code >> 1 & 7, spare = -8 * t->pending.size % 64;
	u64 result = t->pending.result << spare;
	unsigned int state = (t->pending.carries << spare >> 62) + 4 * (result >> 63) + 8 * !result;

	*holds = (conditions[which].states >> state ^ code) & 1;
	return (t->undefined & conditions[which].needs) == FLAGS_PENDING;
}

#endif /* BRTYPE_ARCH_X86_EXEC_PENDING_H */
