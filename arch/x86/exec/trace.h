/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decoded code, which is kept between look-aheads.
 *
 * A trace is a copy of the bytes at some address, and micro-operations for the
 * instructions in them, as far as they have been run. Those follow from the copy
 * alone, and not from the thread. So a trace is right wherever the bytes are the
 * same, and one is run only if this look-ahead has compared its copy with the
 * thread's code since it last stored to any.
 */
#ifndef BRTYPE_ARCH_X86_EXEC_TRACE_H
#define BRTYPE_ARCH_X86_EXEC_TRACE_H

#include "arch/x86/exec/op.h"

/*
 * In what follows, the sum is @base + (@index << @scale) + @disp. It serves as an address, as a
 * register or an immediate operand, and as a branch's target. The value is @reg + @imm.
 */
enum x86_uop_kind {
	UOP_UNDECODED, /* the trace is extended when it gets here */
	UOP_LEAVE, /* the code goes on in another trace */
	UOP_MODEL, /* a struct x86_op follows; @reg is its PERF_BR_* type */
	UOP_SHORTCUT, /* likewise, but sse.c may run it */
	UOP_VECTOR, /* likewise, and it only computes vector @reg from those in the mask @imm */

	/* @reg with the sum */
	UOP_MOVE, /* of all these, it alone has an index */
	UOP_MOVE_SIGNED,
	UOP_COMPARE,
	UOP_TEST,
	UOP_ADD,
	UOP_SUB,
	UOP_AND,
	UOP_OR,
	UOP_XOR,
	UOP_SHIFT_LEFT,
	UOP_SHIFT_RIGHT,
	UOP_SHIFT_SIGNED,
	UOP_MULTIPLY,
	UOP_INCREMENT,
	UOP_DECREMENT,
	UOP_MOVE_IF,
	UOP_SET_IF,
	UOP_PUSH,
	UOP_POP,

	/* @reg with the memory at the sum */
	UOP_LOAD,
	UOP_LOAD_SIGNED,
	UOP_COMPARE_LOADED,
	UOP_ALU_LOADED, /* plus an enum x86_alu */

	/* The memory at the sum with the value */
	UOP_STORE = UOP_ALU_LOADED + ALU_CMP,
	UOP_COMPARE_MEMORY,
	UOP_TEST_MEMORY,
	UOP_ALU_MEMORY, /* plus an enum x86_alu */

	UOP_FIRST_BRANCH = UOP_ALU_MEMORY + ALU_CMP,
	UOP_JUMP_IF = UOP_FIRST_BRANCH,
	UOP_JUMP_IF_ZERO, /* or its opposite */
	UOP_JUMP,
	UOP_JUMP_REGISTER,
	UOP_JUMP_MEMORY,
	UOP_CALL,
	UOP_CALL_REGISTER,
	UOP_CALL_MEMORY,
	UOP_RETURN,
};

/* In the @spare of the two signed kinds: the destination has 32 bits. */
#define X86_UOP_TO_32 1

/**
 * struct x86_uop - one instruction of a trace
 * @kind: enum x86_uop_kind
 * @reg: a slot, as in op.h
 * @base: another. That of the ip holds the trace's address.
 * @index: another
 * @scale: log2 of the index's factor
 * @condition: the opcode of a jcc, setcc or cmovcc
 * @spare: 64 less the operand's size in bits
 * @start: where the instruction starts in the trace's code
 * @count: how many come before it
 * @disp: see enum x86_uop_kind
 * @imm: likewise
 * @link: in a direct branch, after a call and in UOP_LEAVE, a guess at the trace that comes next
 */
struct x86_uop {
	u8 kind;
	u8 reg;
	u8 base;
	u8 index;
	union {
		u8 scale;
		u8 condition;
	};
	u8 spare;
	u8 start;
	u8 count;
	s32 disp;
	union {
		s32 imm;
		u32 link;
	};
};

/* The room that an instruction with a model takes */
#define X86_MODEL_UOPS (1 + sizeof(struct x86_op) / sizeof(struct x86_uop))
_Static_assert(sizeof(struct x86_op) % sizeof(struct x86_uop) == 0, "an op fills whole uops");

#define X86_TRACE_BYTES 64
#define X86_TRACE_UOPS	32

/**
 * struct x86_trace - a straight run of code
 * @ip: its address
 * @epoch: that of the cache, when the copy was last found to be right
 * @ahead: a link to the trace that was compared soon after it the last time, for a prefetch
 * @code: the copy, which is zero beyond the end of the block
 * @uops: Up to X86_TRACE_UOPS. Every instruction is followed by another uop, which tells where it ends.
 */
struct x86_trace {
	u64 ip;
	u32 epoch;
	u32 ahead;
	u8 code[X86_TRACE_BYTES];
	struct x86_uop uops[];
};

static inline unsigned int x86_trace_size(u64 ip)
{
	return min((u64)X86_TRACE_BYTES, BRT_BLOCK_SIZE - ip % BRT_BLOCK_SIZE);
}

/* A link is an offset into the cache, plus a tag of the address. At 0 is a trace that is never valid. */
#define X86_LINK_TAG ((u32)sizeof(struct x86_uop) - 1)
_Static_assert(!(sizeof(struct x86_trace) & X86_LINK_TAG), "an offset leaves room for the tag");

static inline struct x86_trace *x86_linked_trace(const struct x86_thread *t, u32 link)
{
	return (struct x86_trace *)((u8 *)t->base.cache + (link & ~X86_LINK_TAG));
}

/* The link for a branch that has none of its own */
static inline u32 *x86_shared_link(const struct x86_thread *t, u64 ip)
{
	return &t->cache.links[ip * 0x9e3779b97f4a7c15 >> t->cache.hash_shift];
}

/* Decode from @uop, which is UOP_UNDECODED, up to the next branch. Return the uop after that. */
struct x86_uop *x86_translate(const struct x86_cpu *cpu, struct x86_trace *trace,
			      struct x86_uop *uop);

/* Make a trace of the one instruction in the X86_DECODE_WINDOW bytes at @code. Return its length. */
unsigned int x86_translate_one(const struct x86_cpu *cpu, struct x86_trace *trace, const u8 *code);

/* Before each look-ahead. */
void x86_begin_traces(struct x86_thread *t);

/* Each trace must be compared again before it is used. */
static inline void x86_distrust_traces(struct x86_thread *t)
{
	t->cache.epoch++;
}

/* Replace @uop, which is UOP_UNDECODED. */
void x86_extend_trace(struct x86_thread *t, struct x86_trace *trace, struct x86_uop *uop);

/* Return the trace for the code at @ip, or NULL with the stack ended. @link is tried, and corrected. */
struct x86_trace *x86_find_trace(struct x86_thread *t, u64 ip, u32 *link);

#endif /* BRTYPE_ARCH_X86_EXEC_TRACE_H */
