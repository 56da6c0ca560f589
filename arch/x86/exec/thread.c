// SPDX-License-Identifier: GPL-2.0
/* Fetching and running instructions. */
#include "arch/x86/exec/flags.h"

/* Decoding an instruction costs about as much as running this many. */
#define DECODE_WORK 1

static bool op_matches(const struct x86_op *op, const u8 *code)
{
	unsigned int bits = 8 * op->insn.len;
	u64 low = brt_get_le64(op->code) ^ brt_get_le64(code);
	u64 high = brt_get_le64(op->code + 8) ^ brt_get_le64(code + 8);

	low <<= (64 - min(bits, 64U)) % 64;
	high = bits > 64 ? high << (128 - bits) : 0;
	return !(low | high) && op->form;
}

/* The bytes are copied first, since another thread may change them at any time. */
static enum brt_stop decode_op(struct x86_thread *t, struct x86_op *op, const u8 *code)
{
	u8 window[X86_DECODE_WINDOW] = {};

	__builtin_memcpy(window, code, sizeof(op->code));
	__builtin_memcpy(op->code, window, sizeof(op->code));
	t->base.budget -= DECODE_WORK;
	if (x86_decode(window, true, &op->insn) && x86_bind(t->cpu, op))
		return BRT_GO;
	op->form = NULL;
	return BRT_STOP_UNMODELLED;
}

/* For code at the end of a block or in the store buffer. The next block is touched only if needed. */
static enum brt_stop fetch_carefully(struct x86_thread *t, u64 ip, struct x86_op *op)
{
	unsigned int size = min((unsigned int)sizeof(op->code),
				BRT_BLOCK_SIZE - (unsigned int)(ip % BRT_BLOCK_SIZE));
	struct brt_memory *mem = &t->base.mem;
	u8 code[sizeof(op->code)] = {};
	enum brt_stop stop;

	stop = brt_memory_read(mem, ip, code, size, BRT_EXEC);
	if (stop)
		return stop;
	stop = op_matches(op, code) ? BRT_GO : decode_op(t, op, code);
	if (op->insn.len <= size || size == sizeof(code))
		return stop;
	stop = brt_memory_read(mem, ip + size, code + size, sizeof(code) - size, BRT_EXEC);
	return stop ? stop : decode_op(t, op, code);
}

static enum brt_stop fetch(struct x86_thread *t, u64 ip, struct x86_op *op)
{
	unsigned int offset = ip % BRT_BLOCK_SIZE;
	const u8 *code;

	if (unlikely(t->code->number != ip >> BRT_BLOCK_SHIFT)) {
		enum brt_stop stop = brt_memory_block(&t->base.mem, ip, BRT_EXEC, &t->code);

		if (stop)
			return stop;
	}
	if (unlikely(t->code->stored || offset > BRT_BLOCK_SIZE - sizeof(op->code)))
		return fetch_carefully(t, ip, op);

	code = t->code->data + offset;
	return likely(op_matches(op, code)) ? BRT_GO : decode_op(t, op, code);
}

static struct x86_op *op_slot(struct x86_thread *t, u64 ip)
{
	return &t->ops[(ip / 2 ^ ip >> 12 ^ (ip & 1) << 10) % X86_OP_CACHE_SIZE];
}

/*
 * A branch to an address that is not canonical faults instead of being taken,
 * and how many bits count depends on the paging mode. Code that can be fetched
 * settles it, and keeps kernel addresses out of the stack too.
 */
static enum brt_stop check_target(struct x86_thread *t)
{
	if (likely(!(t->regs.ip >> 47)))
		return BRT_GO;
	return brt_memory_block(&t->base.mem, t->regs.ip, BRT_EXEC, &t->code);
}

static enum brt_stop run(struct brt_thread *thread, struct brt_branch *branch)
{
	struct x86_thread *t = container_of(thread, struct x86_thread, base);
	enum brt_stop stop;
	struct x86_op *op;

	for (t->taken = false;; thread->ip = t->regs.ip, thread->insns++) {
		if (unlikely(--thread->budget < 0))
			return BRT_STOP_BUDGET;
		op = op_slot(t, thread->ip);
		stop = fetch(t, thread->ip, op);
		if (unlikely(stop))
			return stop;

		t->regs.ip = thread->ip + op->insn.len;
		t->imm = op->insn.imm;
		op->form->exec(t, op);
		if (unlikely(thread->stop))
			return thread->stop;
		if (t->taken)
			break;
	}

	stop = check_target(t);
	if (stop)
		return stop;
	*branch = (struct brt_branch){ .from = thread->ip, .to = t->regs.ip, .type = op->type };
	thread->ip = t->regs.ip;
	thread->insns++;
	return BRT_GO;
}

/* With alignment checks on, any access might fault. */
static enum brt_stop refuse(struct brt_thread *thread, struct brt_branch *branch)
{
	return BRT_STOP_MODE;
}

void x86_thread_init(struct x86_thread *t, const struct x86_cpu *cpu, const struct x86_regs *regs,
		     struct brt_reader *reader)
{
	brt_thread_init(&t->base, reader, regs->ip);
	t->base.run = regs->flags & FLAG_AC ? refuse : run;
	t->regs = *regs;
	t->undefined = 0;
	t->cpu = cpu;
	t->code = &t->base.mem.blocks[0];
	t->fpu.image = NULL;
}
