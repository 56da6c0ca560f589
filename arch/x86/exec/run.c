// SPDX-License-Identifier: GPL-2.0
/* The run loop, and the micro-operations. */
#include "arch/x86/exec/alu.h"
#include "arch/x86/exec/sse.h"
#include "arch/x86/exec/trace.h"
#include "lib/shadow_stack.h"

/* Every instruction pays the first, and the others come on top. */
#define UOP_WORK       80
#define RARER_WORK     28
#define OPERAND_WORK   25
#define UPDATE_WORK    105
#define CONDITION_WORK 90
#define MODEL_WORK     230
#define EXIT_WORK      150
#define SHADOW_WORK    90

/* What an instruction leads to. */
enum outcome {
	NEXT,
	TAKEN,
	LEAVE, /* the trace ends before it */
	CHANGED, /* it is complete, but has stored to code, so the rest of its trace may not be run */
	STOPPED,
};

/**
 * struct step - the place in a trace; it lives in machine registers, so all that takes one is inlined
 * @t: the thread, whose ip is that of @trace
 * @trace: the trace
 * @uop: the current instruction
 * @to: where it has branched to
 * @type: and how, as a PERF_BR_*
 * @link: a guess at the trace that is there
 * @after: the uop that follows the branch
 */
struct step {
	struct x86_thread *t;
	struct x86_trace *trace;
	struct x86_uop *uop;
	u64 to;
	unsigned int type;
	u32 *link;
	const struct x86_uop *after;
};

static __always_inline u64 *slot(const struct step *s, unsigned int number)
{
	return (u64 *)x86_place(s->t, X86_PLACE((size_t)number));
}

static __always_inline u64 *reg(const struct step *s)
{
	return slot(s, s->uop->reg);
}

static __always_inline u64 sum(const struct step *s)
{
	return *slot(s, s->uop->base) + (*slot(s, s->uop->index) << s->uop->scale) + s->uop->disp;
}

/* The sum of a uop that has no index. */
static __always_inline u64 source(const struct step *s)
{
	return *slot(s, s->uop->base) + s->uop->disp;
}

static __always_inline u64 mask_of(unsigned int spare)
{
	return brt_size_mask(8 - spare / 8);
}

static __always_inline u64 value(const struct step *s)
{
	return *reg(s) + s->uop->imm;
}

/* The result has stray bits above its size. Return false if the stack has ended. */
static __always_inline bool load(struct step *s, u64 addr, unsigned int spare, u64 *result)
{
	struct brt_thread *thread = &s->t->base;
	unsigned int shift = addr % 8 * 8;
	const u8 *word;

	if (likely(shift <= spare && brt_memory_peek(&thread->mem, addr & -8ULL, &word))) {
		*result = brt_get_le64(word) >> shift;
		return true;
	}
	*result = brt_load_slow(thread, addr, 8 - spare / 8);
	return !thread->stop;
}

/* What follows from a call that may have stored. */
static __always_inline enum outcome check(struct step *s)
{
	if (unlikely(s->t->base.stop))
		return STOPPED;
	if (likely(!s->t->base.mem.code_changed))
		return NEXT;
	s->t->base.mem.code_changed = false;
	x86_distrust_traces(s->t);
	return CHANGED;
}

static __always_inline enum outcome store(struct step *s, u64 addr, unsigned int spare, u64 data)
{
	struct brt_thread *thread = &s->t->base;
	unsigned int shift = addr % 8 * 8;
	u8 *word;

	if (likely(shift <= spare && brt_memory_poke(&thread->mem, addr & -8ULL, &word))) {
		brt_merge_le64(word, mask_of(spare) << shift, data << shift);
		return NEXT;
	}
	brt_store_slow(thread, addr, 8 - spare / 8, data);
	return check(s);
}

static __always_inline enum outcome push(struct step *s, u64 data)
{
	return store(s, *slot(s, X86_RSP) -= sizeof(u64), 0, data);
}

static __always_inline bool pop(struct step *s, u64 *data)
{
	return load(s, (*slot(s, X86_RSP) += sizeof(u64)) - sizeof(u64), 0, data);
}

static __always_inline enum outcome set(struct step *s, u64 result)
{
	*reg(s) = result;
	return NEXT;
}

static __always_inline enum outcome set_unsigned(struct step *s, u64 data)
{
	return set(s, data & mask_of(s->uop->spare));
}

static __always_inline enum outcome set_signed(struct step *s, u64 data)
{
	unsigned int spare = s->uop->spare & ~X86_UOP_TO_32;

	data = (s64)(data << spare) >> spare;
	return set(s, s->uop->spare & X86_UOP_TO_32 ? (u32)data : data);
}

static __always_inline u64 alu(struct step *s, enum x86_alu operation, u64 a, u64 b)
{
	return x86_alu(s->t, operation, a, b, s->uop->spare);
}

/* Return false if the stack has ended. */
static __always_inline bool condition(struct step *s, unsigned int code, bool *holds)
{
	if (likely(x86_lazy_condition(s->t, code, holds)))
		return true;
	*holds = x86_settled_condition(s->t, code);
	return !s->t->base.stop;
}

static __always_inline enum outcome shift(struct step *s, enum x86_uop_kind kind)
{
	unsigned int spare = s->uop->spare, count = source(s) & (63 - spare);
	u64 old = *reg(s) << spare, result, carry;

	if (unlikely(!count))
		return set(s, old >> spare);
	if (kind == UOP_SHIFT_LEFT) {
		carry = old >> (64 - count);
		result = old << count;
	} else {
		carry = old >> (spare + count - 1);
		result = kind == UOP_SHIFT_RIGHT ? old >> count : (u64)((s64)old >> count);
		result &= ~0ULL << spare;
	}
	return set(s,
		   x86_defer_flags(s->t, result, x86_top_carries(carry & 1, (old ^ result) >> 63),
				   spare, FLAG_AF | x86_flag_if(count != 1, FLAG_OF)));
}

/* With one factor shifted left, the product overflows 64 bits just when it overflows its size. */
static __always_inline enum outcome multiply(struct step *s)
{
	unsigned int spare = s->uop->spare;
	s64 a = *reg(s) << spare, b = (s64)(source(s) << spare) >> spare, product;
	bool overflow = __builtin_mul_overflow(a, b, &product);

	x86_set_flags(s->t, x86_flag_if(overflow, FLAG_CF | FLAG_OF),
		      FLAG_SF | FLAG_ZF | FLAG_AF | FLAG_PF);
	return set(s, (u64)product >> spare);
}

/* inc and dec keep CF, even if it is undefined. */
static __always_inline enum outcome count_by_one(struct step *s, enum x86_alu operation)
{
	struct x86_thread *t = s->t;
	u32 undefined = t->undefined;
	u64 carry = undefined & FLAGS_LAZY ? t->lazy_flags.carries >> 63 : t->regs.flags & FLAG_CF;

	set(s, alu(s, operation, *reg(s), 1));
	x86_keep_carry(t, carry);
	if (unlikely(undefined & FLAG_CF)) {
		t->base.budget -= CONDITION_WORK;
		x86_compute_flags(t);
		t->undefined |= FLAG_CF;
	}
	return NEXT;
}

static __always_inline enum outcome jump(struct step *s, u64 to, unsigned int type)
{
	s->to = to;
	s->type = type;
	s->after = s->uop + 1;
	if (type == PERF_BR_COND || type == PERF_BR_UNCOND || type == PERF_BR_CALL)
		s->link = &s->uop->link;
	else
		s->link = x86_shared_link(s->t, to);
	return TAKEN;
}

static __always_inline enum outcome jump_if(struct step *s)
{
	bool holds;

	if (!condition(s, s->uop->condition, &holds))
		return STOPPED;
	return holds ? jump(s, s->t->base.ip + s->uop->disp, PERF_BR_COND) : NEXT;
}

/* A jump mostly follows, and it is easier to predict that than the kind of the next uop. */
static __always_inline enum outcome compare(struct step *s, enum x86_alu operation, u64 a, u64 b)
{
	bool zero = !alu(s, operation, a, b);

	if (s->uop[1].kind == UOP_JUMP_IF_ZERO) {
		s->uop++;
		if (zero == (s->uop->condition & 1))
			return NEXT;
		return jump(s, s->t->base.ip + s->uop->disp, PERF_BR_COND);
	}
	if (unlikely(s->uop[1].kind != UOP_JUMP_IF))
		return NEXT;
	s->uop++;
	return jump_if(s);
}

static __always_inline u32 **return_link(const struct step *s, unsigned int number)
{
	return &s->t->cache.returns[number % ARRAY_SIZE(s->t->cache.returns)];
}

static __always_inline enum outcome call(struct step *s, u64 to, unsigned int type)
{
	struct brt_thread *thread = &s->t->base;
	u64 next = thread->ip + s->uop[1].start;

	if (push(s, next) == STOPPED)
		return STOPPED;
	/* A direct call to the next instruction only fetches the ip, and never returns. */
	if (unlikely(thread->shadow_stack.pointer) && (type != PERF_BR_CALL || to != next)) {
		thread->budget -= SHADOW_WORK;
		brt_shadow_stack_push(thread, next);
		if (thread->stop)
			return STOPPED;
	}
	*return_link(s, s->t->cache.nr_calls++) = &s->uop[1].link;
	return jump(s, to, type);
}

static __always_inline enum outcome ret(struct step *s)
{
	struct brt_thread *thread = &s->t->base;
	u32 **link;
	u64 to;

	if (!pop(s, &to))
		return STOPPED;
	if (unlikely(thread->shadow_stack.pointer)) {
		thread->budget -= SHADOW_WORK;
		brt_shadow_stack_pop(thread, to);
		if (thread->stop)
			return STOPPED;
	}
	jump(s, to, PERF_BR_RET);
	link = return_link(s, --s->t->cache.nr_calls);
	s->link = *link ?: s->link;
	*link = NULL;
	return TAKEN;
}

static __always_inline enum outcome run_model(struct step *s)
{
	const struct x86_op *op = (const struct x86_op *)(s->uop + 1);
	struct x86_thread *t = s->t;
	enum outcome outcome;

	t->regs.ip = t->base.ip + s->uop[X86_MODEL_UOPS].start;
	t->disp = op->disp;
	t->imm = op->imm;
	t->taken = false;
	t->base.budget -= MODEL_WORK;
	if (s->uop->kind != UOP_SHORTCUT || !x86_take_shortcut(t, op))
		op->form->exec(t, op);
	outcome = check(s);
	if (unlikely(t->taken) && outcome != STOPPED) {
		jump(s, t->regs.ip, s->uop->reg);
		s->after = s->uop + X86_MODEL_UOPS;
		return TAKEN;
	}
	t->regs.ip = t->base.ip;
	if (outcome != STOPPED)
		s->uop += X86_MODEL_UOPS - 1;
	return outcome;
}

static __always_inline enum outcome run_rarer_uop(struct step *s)
{
	struct x86_uop *uop = s->uop;
	bool holds;
	u64 data;

	switch (uop->kind) {
	case UOP_UNDECODED:
		x86_extend_trace(s->t, s->trace, uop);
		s->uop--;
		return NEXT;
	case UOP_LEAVE:
		return LEAVE;
	case UOP_VECTOR:
		if (s->t->fpu.unknown & (u32)uop->imm) {
			s->t->fpu.unknown |= X86_WHOLE_VECTOR << uop->reg;
			s->uop += X86_MODEL_UOPS - 1;
			return NEXT;
		}
		fallthrough;
	case UOP_SHORTCUT:
	case UOP_MODEL:
		return run_model(s);

	case UOP_MOVE_SIGNED:
		return set_signed(s, source(s));
	case UOP_ADD:
		return set(s, alu(s, ALU_ADD, *reg(s), source(s)));
	case UOP_SUB:
		return set(s, alu(s, ALU_SUB, *reg(s), source(s)));
	case UOP_AND:
		return set(s, alu(s, ALU_AND, *reg(s), source(s)));
	case UOP_OR:
		return set(s, alu(s, ALU_OR, *reg(s), source(s)));
	case UOP_XOR:
		return set(s, alu(s, ALU_XOR, *reg(s), source(s)));
	case UOP_SHIFT_LEFT:
		return shift(s, UOP_SHIFT_LEFT);
	case UOP_SHIFT_RIGHT:
	case UOP_SHIFT_SIGNED:
		return shift(s, uop->kind);
	case UOP_MULTIPLY:
		return multiply(s);
	case UOP_INCREMENT:
		return count_by_one(s, ALU_ADD);
	case UOP_DECREMENT:
		return count_by_one(s, ALU_SUB);
	case UOP_MOVE_IF:
		if (!condition(s, uop->condition, &holds))
			return STOPPED;
		return set_unsigned(s, *slot(s, holds ? uop->base : uop->reg));
	case UOP_SET_IF:
		return condition(s, uop->condition, &holds) ? set(s, (*reg(s) & ~0xffULL) | holds) :
							      STOPPED;

	case UOP_LOAD_SIGNED:
		return load(s, sum(s), uop->spare, &data) ? set_signed(s, data) : STOPPED;
	case UOP_COMPARE_LOADED:
		return load(s, sum(s), uop->spare, &data) ? compare(s, ALU_SUB, *reg(s), data) :
							    STOPPED;
	case UOP_ALU_LOADED ... UOP_ALU_LOADED + ALU_XOR:
		if (!load(s, sum(s), uop->spare, &data))
			return STOPPED;
		s->t->base.budget -= OPERAND_WORK;
		return set(s, alu(s, uop->kind - UOP_ALU_LOADED, *reg(s), data));

	case UOP_COMPARE_MEMORY:
		return load(s, sum(s), uop->spare, &data) ? compare(s, ALU_SUB, data, value(s)) :
							    STOPPED;
	case UOP_TEST_MEMORY:
		return load(s, sum(s), uop->spare, &data) ? compare(s, ALU_AND, data, value(s)) :
							    STOPPED;
	case UOP_ALU_MEMORY ... UOP_ALU_MEMORY + ALU_XOR:
		if (!load(s, sum(s), uop->spare, &data))
			return STOPPED;
		s->t->base.budget -= UPDATE_WORK;
		data = alu(s, uop->kind - UOP_ALU_MEMORY, data, value(s));
		return store(s, sum(s), uop->spare, data);

	case UOP_JUMP_IF:
	case UOP_JUMP_IF_ZERO:
		return jump_if(s);
	case UOP_JUMP:
		return jump(s, source(s), PERF_BR_UNCOND);
	case UOP_JUMP_REGISTER:
		return jump(s, source(s), PERF_BR_IND);
	case UOP_JUMP_MEMORY:
		return load(s, sum(s), 0, &data) ? jump(s, data, PERF_BR_IND) : STOPPED;
	case UOP_CALL:
		return call(s, source(s), PERF_BR_CALL);
	case UOP_CALL_REGISTER:
		return call(s, source(s), PERF_BR_IND_CALL);
	case UOP_CALL_MEMORY:
		return load(s, sum(s), 0, &data) ? call(s, data, PERF_BR_IND_CALL) : STOPPED;
	case UOP_RETURN:
		return ret(s);
	}
	__builtin_unreachable();
}

/* The read is volatile, or the compiler would join the tests below in one jump table. */
static __always_inline bool is_among(const struct step *s, unsigned int first, unsigned int last)
{
	return *(volatile u8 *)&s->uop->kind - first <= last - first;
}

static __always_inline bool is(const struct step *s, enum x86_uop_kind kind)
{
	return is_among(s, kind, kind);
}

/* These are two in three. In a large program, a CPU predicts tests better than an indirect jump. */
static __always_inline enum outcome run_uop(struct step *s)
{
	u64 data;

	if (is(s, UOP_MOVE))
		return set_unsigned(s, sum(s));
	if (is(s, UOP_LOAD))
		return load(s, sum(s), s->uop->spare, &data) ? set_unsigned(s, data) : STOPPED;
	if (is_among(s, UOP_COMPARE, UOP_TEST))
		return is(s, UOP_TEST) ? compare(s, ALU_AND, *reg(s), source(s)) :
					 compare(s, ALU_SUB, *reg(s), source(s));
	if (is(s, UOP_STORE))
		return store(s, sum(s), s->uop->spare, value(s));
	if (is(s, UOP_PUSH))
		return push(s, *slot(s, s->uop->base));
	if (is(s, UOP_POP))
		return pop(s, &data) ? set(s, data) : STOPPED;
	s->t->base.budget -= RARER_WORK;
	return run_rarer_uop(s);
}

/* Pay for the instructions before @end. */
static __always_inline void pay(struct step *s, const struct x86_uop *end)
{
	unsigned int count = end->count;

	s->t->base.insns += count;
	s->t->base.budget -= EXIT_WORK + count * UOP_WORK;
}

/*
 * Run a trace from its start, and leave the ip at the first instruction not completed.
 * Return whether the stack goes on, by @s->link.
 */
static __always_inline bool run_trace(struct step *s)
{
	struct brt_thread *thread = &s->t->base;
	enum outcome outcome;
	u64 from;

	s->t->regs.ip = thread->ip;
	for (s->uop = s->trace->uops; (outcome = run_uop(s)) == NEXT; s->uop++)
		;
	if (likely(outcome == TAKEN) && x86_reaches(s->t, s->to)) {
		from = thread->ip + s->uop->start;
		pay(s, s->after);
		thread->ip = s->to;
		if (likely(brt_record(thread, from, s->to, s->type)))
			return true;
		thread->stop = BRT_STOP_FULL;
		return false;
	}
	s->uop += outcome == CHANGED;
	pay(s, s->uop);
	thread->ip += s->uop->start;
	s->link = outcome == LEAVE ? &s->uop->link : x86_shared_link(s->t, thread->ip);
	return !thread->stop;
}

/* Return NULL if the stack has ended. */
static __always_inline struct x86_trace *follow_link(const struct step *s)
{
	struct x86_thread *t = s->t;
	struct x86_trace *trace = x86_linked_trace(t, *s->link);

	if (unlikely(t->base.budget < 0)) {
		t->base.stop = BRT_STOP_BUDGET;
		return NULL;
	}
	if (likely(trace->epoch == t->cache.epoch && trace->ip == t->base.ip))
		return trace;
	return x86_find_trace(t, t->base.ip, s->link);
}

static enum brt_stop run(struct brt_thread *thread)
{
	struct step s = { .t = container_of(thread, struct x86_thread, base) };

	s.t->fpu.allowance = thread->budget / X86_ALLOWANCE_SHARE;
	s.link = x86_shared_link(s.t, thread->ip);
	while ((s.trace = follow_link(&s)) && run_trace(&s))
		;
	/* A value that was left unknown to save work has been needed after all. */
	if (thread->stop == BRT_STOP_UNDEFINED && s.t->fpu.allowance < 0)
		return BRT_STOP_BUDGET;
	return thread->stop;
}

void x86_thread_init(struct x86_thread *t, const struct x86_cpu *cpu, const struct x86_regs *regs,
		     struct brt_reader *reader)
{
	brt_thread_init(&t->base, reader, regs->ip);
	t->base.run = run;
	t->regs = *regs;
	t->zero = 0;
	t->one = 1;
	t->undefined = 0;
	t->stack = t->stack_mask = 0;
	t->cpu = cpu;
	x86_fpu_reset(t);
	x86_begin_traces(t);
}
