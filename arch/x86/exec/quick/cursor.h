/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the quick path reads code and reaches memory. A cursor lives in machine
 * registers, so all that takes one is inlined.
 */
#ifndef BRTYPE_ARCH_X86_EXEC_QUICK_CURSOR_H
#define BRTYPE_ARCH_X86_EXEC_QUICK_CURSOR_H

#include "arch/x86/exec/op.h"

/* The quick path reads this far from an instruction's start, at most. */
#define X86_QUICK_WINDOW 20

/**
 * struct x86_cursor - a place in a block of code
 * @t: the thread
 * @next: the next byte
 * @end: no instruction may start here or later
 * @bias: a byte's address in the thread, less its address here
 */
struct x86_cursor {
	struct x86_thread *t;
	const u8 *next;
	const u8 *end;
	u64 bias;
};

static __always_inline u64 x86_cursor_ip(const struct x86_cursor *c)
{
	return (unsigned long)c->next + c->bias;
}

/* Another thread may change the code, so a byte that is checked or used as an index is read once. */
static __always_inline unsigned int x86_cursor_peek(const struct x86_cursor *c)
{
	return *(const volatile u8 *)c->next;
}

static __always_inline unsigned int x86_cursor_byte(struct x86_cursor *c)
{
	unsigned int byte = x86_cursor_peek(c);

	c->next++;
	return byte;
}

/* The result is sign-extended, and 0 for a @size of 0. */
static __always_inline s64 x86_cursor_take(struct x86_cursor *c, unsigned int size)
{
	s64 value = brt_get_signed_le(c->next, size);

	c->next += size;
	return value;
}

/**
 * x86_cursor_address() - take a memory operand, and return its address within the segment
 * @c: just after @modrm
 * @modrm: below MODRM_REGISTER
 * @x: 8 if REX.X is set, or 0
 * @b: the same for REX.B
 * @imm_size: the size of the immediate that follows
 */
static __always_inline u64 x86_cursor_address(struct x86_cursor *c, unsigned int modrm,
					      unsigned int x, unsigned int b, unsigned int imm_size)
{
	unsigned int mod = modrm >> 6, base = modrm & 7;
	const u64 *gpr = c->t->regs.gpr;
	u64 addr = 0;

	if (base == X86_RSP) {
		unsigned int sib = x86_cursor_byte(c), index = (sib >> 3 & 7) | x;

		addr = (gpr[index] & -(u64)(index != X86_RSP)) << (sib >> 6);
		base = sib & 7;
		if (unlikely(((modrm & 0xc0) | base) == X86_RBP))
			return addr + x86_cursor_take(c, 4);
	} else if (unlikely((modrm & 0xc7) == X86_RBP)) {
		addr = x86_cursor_take(c, 4);
		return addr + x86_cursor_ip(c) + imm_size;
	}
	return addr + gpr[base | b] + x86_cursor_take(c, mod * mod);
}

/*
 * A stop, a first store to a line of code and a charge for slow work can come only
 * from a call. Each is followed by this.
 */
static __always_inline void x86_cursor_check(struct x86_cursor *c)
{
	if (c->t->base.stop || c->t->base.mem.code_changed || c->t->base.budget < 0)
		c->end = c->next;
}

/* The result has stray bits above its size. */
static __always_inline u64 x86_cursor_load(struct x86_cursor *c, u64 addr, unsigned int size)
{
	const u8 *word;
	u64 value;

	if (likely(addr % 8 + size <= 8 && brt_memory_peek(&c->t->base.mem, addr & -8ULL, &word)))
		return brt_get_le64(word) >> addr % 8 * 8;
	value = brt_load_slow(&c->t->base, addr, size);
	x86_cursor_check(c);
	return value;
}

static __always_inline void x86_cursor_store(struct x86_cursor *c, u64 addr, unsigned int size,
					     u64 value)
{
	u8 *word;

	if (likely(addr % 8 + size <= 8 && brt_memory_poke(&c->t->base.mem, addr & -8ULL, &word))) {
		brt_merge_le64(word, brt_size_mask(size) << addr % 8 * 8, value << addr % 8 * 8);
	} else {
		brt_store_slow(&c->t->base, addr, size, value);
		x86_cursor_check(c);
	}
}

#endif /* BRTYPE_ARCH_X86_EXEC_QUICK_CURSOR_H */
