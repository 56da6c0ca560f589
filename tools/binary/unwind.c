// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>

#include "tools/binary/unwind.h"

#define MAX_OPERANDS 8

/* @link is the register of a return address. arm64 may sign one outside @address_bits. */
struct abi {
	u8 sp, fp, link;
	bool pushes_link;
	u64 address_bits;
};

static const struct abi x86_64 = { 7, 6, 16, true, ~0ULL };
static const struct abi arm64 = { 31, 29, 30, false, GENMASK_ULL(47, 0) };

/* @known has a bit for each of @regs. @has_called is false if the code was interrupted at @ip. */
struct frame {
	u64 ip;
	bool has_called;
	u32 known;
	u64 regs[UNWIND_NR_REGS];
};

struct walk {
	struct unwind_host *host;
	const struct abi *abi;
	struct frame frame;
	u64 cfa;
};

/* @has_failed stays set, so that it need be tested only at the end. */
struct operands {
	u64 at[MAX_OPERANDS];
	unsigned int nr;
	bool has_failed;
};

static void push(struct operands *operands, u64 value)
{
	if (operands->nr < MAX_OPERANDS)
		operands->at[operands->nr++] = value;
	else
		operands->has_failed = true;
}

static u64 pop(struct operands *operands)
{
	operands->has_failed |= !operands->nr;
	return operands->nr ? operands->at[--operands->nr] : 0;
}

static bool get_register(const struct walk *walk, u64 reg, u64 *value)
{
	/* A PLT's rule asks for x86's instruction pointer by the number of the return address. */
	if (walk->abi->pushes_link && reg == walk->abi->link) {
		*value = walk->frame.ip;
		return true;
	}
	if (reg >= UNWIND_NR_REGS || !(walk->frame.known & BIT(reg)))
		return false;
	*value = walk->frame.regs[reg];
	return true;
}

static void push_register(const struct walk *walk, struct operands *operands, u64 reg, u64 offset)
{
	u64 value = 0;

	operands->has_failed |= !get_register(walk, reg, &value);
	push(operands, value + offset);
}

static void combine(struct operands *operands, u8 atom)
{
	u64 right = pop(operands), left = pop(operands);

	switch (atom) {
	case DW_OP_plus:
		return push(operands, left + right);
	case DW_OP_minus:
		return push(operands, left - right);
	case DW_OP_mul:
		return push(operands, left * right);
	case DW_OP_and:
		return push(operands, left & right);
	case DW_OP_shl:
		return push(operands, left << right % 64);
	case DW_OP_ge:
		return push(operands, (s64)left >= (s64)right);
	default:
		operands->has_failed = true;
	}
}

/* These are the operations of PLTs, signal frames, realigned stacks and OpenSSL's assembly code. */
static void operate(const struct walk *walk, struct operands *operands, const Dwarf_Op *op)
{
	u64 word = 0;

	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		return push(operands, walk->cfa);
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(operands, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(operands, op->number);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(walk, operands, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return push_register(walk, operands, op->number, op->number2);
	case DW_OP_regx:
		return push_register(walk, operands, op->number, 0);
	case DW_OP_plus_uconst:
		return push(operands, pop(operands) + op->number);
	case DW_OP_deref:
		operands->has_failed |= !walk->host->read(walk->host, pop(operands), &word);
		return push(operands, word);
	case DW_OP_drop:
		pop(operands);
		return;
	case DW_OP_stack_value:
		return;
	default:
		return combine(operands, op->atom);
	}
}

static bool evaluate(const struct walk *walk, const struct frame_expression *expression, u64 *value)
{
	struct operands operands = {};
	unsigned int i;

	for (i = 0; i < expression->nr_ops && !operands.has_failed; i++)
		operate(walk, &operands, &expression->ops[i]);
	*value = pop(&operands);
	return !operands.has_failed;
}

static bool find_cfa(struct walk *walk, const struct frame_expression *cfa)
{
	if (cfa->ops)
		return evaluate(walk, cfa, &walk->cfa);
	if (!get_register(walk, cfa->reg, &walk->cfa))
		return false;
	walk->cfa += cfa->offset;
	return true;
}

static bool find_saved(const struct walk *walk, const struct frame_expression *saved, u64 *value)
{
	u8 last = saved->ops ? saved->ops[saved->nr_ops - 1].atom : 0;

	*value = walk->cfa + saved->offset;
	if (saved->ops && !evaluate(walk, saved, value))
		return false;
	return last == DW_OP_stack_value || last == DW_OP_regx ||
	       walk->host->read(walk->host, *value, value);
}

/* Only a function that has called nothing can have pushed nothing. */
static bool has_moved_up(const struct walk *walk, u64 sp)
{
	return sp >= walk->frame.regs[walk->abi->sp] + walk->frame.has_called;
}

static bool follow_rule(struct walk *walk, const struct frame_rule *rule)
{
	struct frame caller = walk->frame;
	unsigned int i;

	if (!find_cfa(walk, &rule->cfa) ||
	    (rule->kind != FRAME_SIGNAL && !has_moved_up(walk, walk->cfa)))
		return false;
	caller.regs[walk->abi->sp] = walk->cfa;
	if (walk->frame.has_called || walk->abi->pushes_link)
		caller.known &= ~BIT(walk->abi->link);
	for (i = 0; i < rule->nr_saved; i++) {
		u8 reg = rule->saved[i].reg;

		if (find_saved(walk, &rule->saved[i], &caller.regs[reg]))
			caller.known |= BIT(reg);
		else
			caller.known &= ~BIT(reg);
	}
	caller.ip = caller.regs[rule->return_reg] & walk->abi->address_bits;
	caller.has_called = rule->kind != FRAME_SIGNAL;
	walk->frame = caller;
	return caller.known & BIT(rule->return_reg);
}

static bool return_to(struct walk *walk, u64 ip, u64 sp, u64 fp)
{
	struct frame *frame = &walk->frame;

	frame->ip = ip & walk->abi->address_bits;
	frame->has_called = true;
	frame->regs[walk->abi->sp] = sp;
	frame->regs[walk->abi->fp] = fp;
	frame->known = BIT(walk->abi->sp) | BIT(walk->abi->fp);
	return true;
}

/* Both CPUs keep a return address after each saved frame pointer. */
static bool follow_frame_pointer(struct walk *walk, bool may_change_stack)
{
	u64 fp, next, ip;

	return get_register(walk, walk->abi->fp, &fp) && !(fp % sizeof(u64)) &&
	       (may_change_stack || fp >= walk->frame.regs[walk->abi->sp]) &&
	       walk->host->read(walk->host, fp, &next) &&
	       walk->host->read(walk->host, fp + sizeof(u64), &ip) &&
	       return_to(walk, ip, fp + 2 * sizeof(u64), next);
}

/* Go has frame pointers, but not in a function's prologue or epilogue, nor in some leaves. */
static bool leave_go_function(struct walk *walk, u64 size)
{
	const struct abi *abi = walk->abi;
	const u64 *regs = walk->frame.regs;
	u64 top = regs[abi->sp] + size, ip;
	bool has_frame = size || walk->frame.has_called;

	/* The runtime makes a function that it preempts look as if that had made a call. */
	if (abi->pushes_link)
		has_frame = size && (walk->frame.has_called || regs[abi->fp] < top);
	if (has_frame)
		return follow_frame_pointer(walk, true);
	if (!abi->pushes_link)
		return return_to(walk, regs[abi->link], top, regs[abi->fp]);
	return walk->host->read(walk->host, top, &ip) &&
	       return_to(walk, ip, top + sizeof(u64), regs[abi->fp]);
}

static bool leave_function(struct walk *walk, const struct frame_rule *rule)
{
	switch (rule ? rule->kind : FRAME_UNKNOWN) {
	case FRAME_UNKNOWN:
		return follow_frame_pointer(walk, false);
	case FRAME_GO:
		return leave_go_function(walk, rule->cfa.offset);
	case FRAME_OUTERMOST:
		return false;
	default:
		return follow_rule(walk, rule);
	}
}

/* A call can be the last instruction of its function, so the rule is that at its last byte. */
static bool find_rule(const struct walk *walk, const struct frame_rule **rule)
{
	struct frame_rules *rules;
	u64 offset;

	if (!walk->host->locate(walk->host, walk->frame.ip - walk->frame.has_called, &rules,
				&offset))
		return false;
	*rule = rules ? frame_rules__find(rules, offset) : NULL;
	return true;
}

unsigned int unwind(struct unwind_host *host, const struct unwind_start *start,
		    u64 callers[UNWIND_MAX_CALLERS])
{
	struct walk walk = { host,
			     start->family == CPU_X86 ? &x86_64 : &arm64,
			     { .ip = start->ip, .known = ~0U } };
	const struct frame_rule *rule;
	unsigned int nr = 0;

	memcpy(walk.frame.regs, start->regs, sizeof(start->regs));
	if (!find_rule(&walk, &rule))
		return 0;
	while (nr < UNWIND_MAX_CALLERS && leave_function(&walk, rule) && find_rule(&walk, &rule))
		callers[nr++] = walk.frame.ip + !walk.frame.has_called;
	return nr;
}
