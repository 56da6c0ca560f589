/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A form is one line of an instruction table: a bit pattern, the operand sizes
 * that it allows and its model. Each family of instructions keeps its table
 * beside its models. The first match counts, and what no form matches is not
 * modelled.
 */
#ifndef BRTYPE_ARCH_ARM64_EXEC_FORM_H
#define BRTYPE_ARCH_ARM64_EXEC_FORM_H

#include "arch/arm64/exec/thread.h"

#include <asm/hwcap.h>

struct arm64_lane;

typedef void arm64_exec_fn(struct arm64_thread *t, const struct arm64_op *op);
typedef u64 arm64_lane_fn(struct arm64_lane *l);

/* Which of the manual's fields gives arm64_op.size. */
enum arm64_sizing {
	BY_SF,
	BY_ACCESS, /* bits 31:30 of a load or store */
	BY_FTYPE,
	BY_SIZE,
	BY_SZ,
	BY_IMMH,
	BY_IMM5,
	BYTEWISE, /* none: the elements are bytes */
};

/*
 * arm64_form.shapes has four bits, by element size, for each of 64-bit vectors,
 * 128-bit vectors and scalars. One form can thus serve both vectors and
 * scalars, which differ in bit 28.
 */
#define V_B    0x011
#define V_H    0x022
#define V_S    0x044
#define V_2D   0x080
#define V_128  0x0f0
#define V_HS   (V_H | V_S)
#define V_SD   (V_S | V_2D)
#define V_BHS  (V_B | V_HS)
#define V_BHSD (V_BHS | V_2D)
#define S_B    0x100
#define S_H    0x200
#define S_S    0x400
#define S_D    0x800
#define S_HS   (S_H | S_S)
#define S_SD   (S_S | S_D)
#define S_BHS  (S_B | S_HS)
#define S_BHSD (S_BHS | S_D)

/**
 * struct arm64_form - one line of an instruction table
 * @mask: the fixed bits
 * @value: what they hold
 * @exec: the model; NULL ends a table
 * @hwcap: HWCAP_* bits that the CPU must have
 * @sizing: enum arm64_sizing
 * @arg: for a model that serves several forms
 * @shapes: the allowed V_* and S_*, or 0 for a form that has no elements
 * @second: enum arm64_second, for vector forms, like the rest
 * @flags: PACKED and so on
 * @lane: what is computed
 */
struct arm64_form {
	u32 mask;
	u32 value;
	arm64_exec_fn *exec;
	u32 hwcap;
	u8 sizing;
	u8 arg;
	u16 shapes;
	u8 second;
	u16 flags;
	arm64_lane_fn *lane;
};

#define FORM(fixed, bits, model, ...)                                          \
	{                                                                      \
		.mask = (fixed), .value = (bits), .exec = (model), __VA_ARGS__ \
	}

/* An instruction that always ends a stack, for a known reason. */
#define STOP_FORM(fixed, bits, reason, ...) \
	FORM(fixed, bits, arm64_end_stack, .arg = (reason), __VA_ARGS__)

/* arm64_form.flags; vector.h has more. */
#define READS_CLOCK BIT(14) /* with a reader that has none, the model ends the stack */
#define KERNEL_ONLY BIT(15) /* the model ends a user's stack */

arm64_exec_fn arm64_end_stack;
arm64_exec_fn arm64_no_effect;

extern const struct arm64_form arm64_atomic_forms[];
extern const struct arm64_form arm64_block_forms[];
extern const struct arm64_form arm64_control_forms[];
extern const struct arm64_form arm64_float_forms[];
extern const struct arm64_form arm64_integer_forms[];
extern const struct arm64_form arm64_load_forms[];
extern const struct arm64_form arm64_pauth_forms[];
extern const struct arm64_form arm64_sve_forms[];
extern const struct arm64_form arm64_vector_float_forms[];
extern const struct arm64_form arm64_vector_integer_forms[];
extern const struct arm64_form arm64_vector_load_forms[];
extern const struct arm64_form arm64_vector_move_forms[];

/* All of the above, and then NULL. */
extern const struct arm64_form *const arm64_tables[];

/* An entry of arm64_cpu.forms has its table above this bit, and its line below. */
#define ARM64_TABLE_SHIFT 10

static inline const struct arm64_form *arm64_form_at(const struct arm64_cpu *cpu,
						     unsigned int index)
{
	unsigned int entry = cpu->forms[index];

	return &arm64_tables[entry >> ARM64_TABLE_SHIFT][entry % BIT(ARM64_TABLE_SHIFT)];
}

/* Fill @cpu->forms with what @hwcap allows. */
void arm64_index_forms(struct arm64_cpu *cpu, u64 hwcap);

/* Fill @op. Return false if the instruction has no model. */
bool arm64_bind(const struct arm64_cpu *cpu, u32 word, struct arm64_op *op);

#endif /* BRTYPE_ARCH_ARM64_EXEC_FORM_H */
