// SPDX-License-Identifier: GPL-2.0
/* AVX-512's mask registers. Each is one element, of the form's size. */
#include "arch/x86/exec/vector.h"

static void move(struct x86_lanes *v)
{
	put_lane(v, 0, lane_b(v, 0));
}

static void logic(struct x86_lanes *v)
{
	put_lane(v, 0, x86_truth(v->arg, lane_a(v, 0), lane_b(v, 0)));
}

static void complement(struct x86_lanes *v)
{
	put_lane(v, 0, ~lane_b(v, 0));
}

static void add(struct x86_lanes *v)
{
	put_lane(v, 0, lane_a(v, 0) + lane_b(v, 0));
}

static void unpack(struct x86_lanes *v)
{
	put_lane(v, 0, lane_b(v, 0));
	put_lane(v, 1, lane_a(v, 0));
}

static void shift(struct x86_lanes *v)
{
	if (v->imm < 8 * v->elem)
		put_lane(v, 0, v->arg ? lane_b(v, 0) << v->imm : lane_b(v, 0) >> v->imm);
}

static void kortest(struct x86_lanes *v)
{
	u64 either = lane_a(v, 0) | lane_b(v, 0);

	x86_set_flags(v->t,
		      x86_flag_if(!either, FLAG_ZF) |
			      x86_flag_if(either == brt_size_mask(v->elem), FLAG_CF),
		      0);
}

static void ktest(struct x86_lanes *v)
{
	u64 a = lane_a(v, 0), b = lane_b(v, 0);

	x86_set_flags(v->t, x86_flag_if(!(a & b), FLAG_ZF) | x86_flag_if(!(~a & b), FLAG_CF), 0);
}

/* clang-format off */
#define KFORM(code, when, shape, elem, function, ...) \
	VFORM(code, VEX | (when), shape, elem, function, .mem = ELEM, .isa = X86_ISA_AVX512, \
	      __VA_ARGS__)

#define ALL_SIZES(code, when, shape, function, ...) \
	KFORM(code, P66 | W0 | (when), shape, 1, function, __VA_ARGS__), \
	KFORM(code, NP | W0 | (when), shape, 2, function, __VA_ARGS__), \
	KFORM(code, P66 | W1 | (when), shape, 4, function, __VA_ARGS__), \
	KFORM(code, NP | W1 | (when), shape, 8, function, __VA_ARGS__)

#define GENERAL_MOVES(code, shape) \
	KFORM(code, P66 | W0 | UNARY, shape, 1, move), \
	KFORM(code, NP | W0 | UNARY, shape, 2, move), \
	KFORM(code, PF2 | UNARY, shape, DQ, move)
/* clang-format on */

#define UNARY  (L128 | REG_ONLY)
#define BINARY (L256 | REG_ONLY)

const struct x86_form x86_opmask_forms[] = {
	ALL_SIZES(0x190, L128, K_K, move),
	ALL_SIZES(0x191, L128 | MEM_ONLY, E_K, move),
	GENERAL_MOVES(0x192, K_E),
	GENERAL_MOVES(0x193, G_K),
	ALL_SIZES(0x141, BINARY, K_KK, logic, .arg = TRUTH_AND),
	ALL_SIZES(0x142, BINARY, K_KK, logic, .arg = TRUTH_ANDN),
	ALL_SIZES(0x145, BINARY, K_KK, logic, .arg = TRUTH_OR),
	ALL_SIZES(0x146, BINARY, K_KK, logic, .arg = TRUTH_XNOR),
	ALL_SIZES(0x147, BINARY, K_KK, logic, .arg = TRUTH_XOR),
	ALL_SIZES(0x144, UNARY, K_K, complement),
	ALL_SIZES(0x14a, BINARY, K_KK, add),
	KFORM(0x14b, P66 | W0 | BINARY, K_KK, 1, unpack),
	KFORM(0x14b, NP | W0 | BINARY, K_KK, 2, unpack),
	KFORM(0x14b, NP | W1 | BINARY, K_KK, 4, unpack),
	KFORM(0x330, P66 | UNARY, K_K, BW, shift),
	KFORM(0x331, P66 | UNARY, K_K, DQ, shift),
	KFORM(0x332, P66 | UNARY, K_K, BW, shift, .arg = true),
	KFORM(0x333, P66 | UNARY, K_K, DQ, shift, .arg = true),
	ALL_SIZES(0x198, UNARY, F_KK, kortest),
	ALL_SIZES(0x199, UNARY, F_KK, ktest),
	{},
};
