/* SPDX-License-Identifier: GPL-2.0 */
/* How a model reaches its instruction's fields, the registers and the flags. */
#ifndef BRTYPE_ARCH_ARM64_EXEC_OP_H
#define BRTYPE_ARCH_ARM64_EXEC_OP_H

#include "arch/arm64/exec/form.h"
#include "lib/access.h"

#define FLAG_V 1U
#define FLAG_C 2U
#define FLAG_Z 4U
#define FLAG_N 8U

#define FLAGS_UNKNOWN 16U

#define ARM64_NZCV_SHIFT 28

enum arm64_btype {
	ARM64_BTYPE_VENEER = 1, /* a jump through x16 or x17 */
	ARM64_BTYPE_CALL,
	ARM64_BTYPE_JUMP,
};

static inline u32 arm64_field(const struct arm64_op *op, unsigned int high, unsigned int low)
{
	return op->word << (31 - high) >> (31 - high + low);
}

static inline s64 arm64_signed_field(const struct arm64_op *op, unsigned int high, unsigned int low)
{
	return sign_extend64(op->word >> low, high - low);
}

static inline bool arm64_bit(const struct arm64_op *op, unsigned int bit)
{
	return op->word >> bit & 1;
}

/* Of a vector or floating-point instruction. */
static inline bool arm64_is_scalar(const struct arm64_op *op)
{
	return arm64_bit(op, 28);
}

/* The size that an ftype field gives, or 0. */
static inline unsigned int arm64_float_size(unsigned int ftype)
{
	return ftype == 3 ? 2 : ftype == 2 ? 0 : 4 << ftype;
}

/* For a field with a reserved value that no mask can rule out. Return @valid. */
static inline bool arm64_require(struct arm64_thread *t, bool valid)
{
	if (unlikely(!valid))
		brt_end(&t->base, BRT_STOP_UNMODELLED);
	return valid;
}

/* For what the manual leaves to each CPU. */
static inline void arm64_unpredictable_if(struct arm64_thread *t, bool condition)
{
	if (unlikely(condition))
		brt_end(&t->base, BRT_STOP_UNDEFINED);
}

/* In these two, register 31 is the stack pointer. Values are zero-extended. */
static inline u64 arm64_get_sp(struct arm64_thread *t, unsigned int reg, unsigned int size)
{
	if (unlikely(t->hidden.regs >> reg & 1))
		brt_end(&t->base, BRT_STOP_UNDEFINED);
	return t->regs.x[reg] & brt_size_mask(size);
}

static inline void arm64_set_sp(struct arm64_thread *t, unsigned int reg, unsigned int size,
				u64 value)
{
	t->hidden.regs &= ~(1U << reg);
	t->regs.x[reg] = value & brt_size_mask(size);
}

/* In these two, it is the zero register. */
static inline u64 arm64_get(struct arm64_thread *t, unsigned int reg, unsigned int size)
{
	return reg == ARM64_SP ? 0 : arm64_get_sp(t, reg, size);
}

static inline void arm64_set(struct arm64_thread *t, unsigned int reg, unsigned int size, u64 value)
{
	if (reg != ARM64_SP)
		arm64_set_sp(t, reg, size, value);
}

/* Rm, extended as bits 15:13 say. */
static inline u64 arm64_extended(struct arm64_thread *t, const struct arm64_op *op)
{
	unsigned int size = 1 << arm64_field(op, 14, 13);
	u64 value = arm64_get(t, op->rm, size);

	return arm64_bit(op, 15) ? (u64)brt_sign_extend(value, size) : value;
}

static inline void arm64_hide_signature(struct arm64_thread *t, unsigned int reg)
{
	t->hidden.regs |= 1U << reg;
	t->hidden.whole &= ~(1U << reg);
}

/* A whole register, for a use that allows for a hidden signature. */
static inline u64 arm64_get_pointer(struct arm64_thread *t, unsigned int reg)
{
	arm64_unpredictable_if(t, (t->hidden.regs & t->hidden.whole) >> reg & 1);
	return reg == ARM64_SP ? 0 : t->regs.x[reg];
}

static inline unsigned int arm64_flags(struct arm64_thread *t)
{
	arm64_unpredictable_if(t, t->nzcv == FLAGS_UNKNOWN);
	return t->nzcv;
}

static inline bool arm64_condition(struct arm64_thread *t, unsigned int code)
{
	/* For each condition, a bit for each value of the flags. */
	static const u16 holds[] = {
		0xf0f0, 0x0f0f, 0xcccc, 0x3333, 0xff00, 0x00ff, 0xaaaa, 0x5555,
		0x0c0c, 0xf3f3, 0xaa55, 0x55aa, 0x0a05, 0xf5fa, 0xffff, 0xffff,
	};

	return holds[code] >> arm64_flags(t) & 1;
}

/* The leading zeros, or with @signs the bits after the sign that equal it. */
static inline unsigned int arm64_count_leading(u64 value, unsigned int size, bool signs)
{
	if (signs)
		value = (value ^ value >> 1) & brt_size_mask(size) >> 1;
	return 8 * size - signs - (value ? 64 - __builtin_clzll(value) : 0);
}

/* Linux has the CPU ignore the top byte of a user address, in branches too. */
static inline u64 arm64_untag(u64 addr)
{
	return sign_extend64(addr, 55);
}

static inline void arm64_jump(struct arm64_thread *t, u64 target)
{
	t->regs.pc = arm64_untag(target);
	t->taken = true;
}

void arm64_read_vectors(struct arm64_thread *t);

static inline struct arm64_vector_state *arm64_vectors(struct arm64_thread *t)
{
	if (unlikely(!t->has_vectors))
		arm64_read_vectors(t);
	return &t->vectors;
}

/* Register numbers wrap around, as they do in lists. */
static inline struct arm64_vec arm64_get_vec(struct arm64_thread *t, unsigned int reg)
{
	return arm64_vectors(t)->v[reg % ARM64_NR_REGS];
}

/* All that lies beyond the first @len bytes becomes zero. */
static inline void arm64_set_vec(struct arm64_thread *t, unsigned int reg, unsigned int len,
				 struct arm64_vec value)
{
	if (len < ARM64_VEC_SIZE)
		value = (struct arm64_vec){ { value.word[0] & brt_size_mask(len) } };
	reg %= ARM64_NR_REGS;
	arm64_vectors(t)->v[reg] = value;
	t->sve.known_z |= 1U << reg;
	t->sve.wide_z &= ~(1U << reg);
}

#endif /* BRTYPE_ARCH_ARM64_EXEC_OP_H */
