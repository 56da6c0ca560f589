// SPDX-License-Identifier: GPL-2.0
/* Fetching and running instructions. */
#include "arch/x86/classify.h"
#include "arch/x86/exec/flags.h"

/* Decoding an instruction costs about as much as running this many. */
#define DECODE_WORK 4

static void unmodelled(struct x86_thread *t, const struct x86_op *op)
{
	brt_end(&t->base, BRT_STOP_UNMODELLED);
}

static struct x86_op *cache_entry(struct x86_thread *t, u64 key)
{
	return &t->ops[key * 0x9e3779b97f4a7c15 >> (64 - X86_OP_CACHE_BITS)];
}

/*
 * Return the op for @code, after @key has missed. Another thread may change @code
 * at any time, so a copy is decoded, and the new key is made from that copy.
 */
static __attribute__((__noinline__)) const struct x86_op *decode_op(struct x86_thread *t,
								    const u8 *code, u64 key)
{
	u8 window[X86_DECODE_WINDOW] = {};
	unsigned int key_len = x86_key_len(key);
	struct x86_insn insn;
	struct x86_op *op;
	bool valid;

	__builtin_memcpy(window, code, X86_MAX_INSN_LEN + 1);
	asm("" : "+m"(window));
	t->base.budget -= DECODE_WORK;
	valid = x86_decode(window, true, &insn);

	key = x86_make_key(brt_get_le64(window), key_len);
	op = cache_entry(t, key);
	op->insn = insn;
	op->type = common_branch_type(x86_branch_class(&insn, window));
	if (!valid || !x86_bind(t->cpu, op))
		op->exec = unmodelled;
	op->key = insn.head_len <= key_len ? key : 0;
	return op;
}

static const struct x86_op *find_op(struct x86_thread *t, const u8 *code, u64 key)
{
	const struct x86_op *op = cache_entry(t, key);

	return likely(op->key == key) ? op : decode_op(t, code, key);
}

static __always_inline void prepare(struct x86_thread *t, const struct x86_op *op, const u8 *code)
{
	t->regs.ip = t->base.ip + op->insn.len;
	t->disp = x86_displacement(&op->insn, code) * op->disp_scale;
	t->imm = x86_immediate(&op->insn, code);
}

/* Run @op, and return whether the next instruction follows it. */
static __always_inline bool execute(struct x86_thread *t, const struct x86_op *op)
{
	op->exec(t, op);
	if (unlikely(t->base.stop | t->taken))
		return false;
	t->base.ip = t->regs.ip;
	t->base.insns++;
	return brt_charge(&t->base, 1);
}

/* For code at the end of a block or in the store buffer. The next block is touched only if needed. */
static __attribute__((__noinline__)) const struct x86_op *step_carefully(struct x86_thread *t)
{
	unsigned int size =
		min((u64)X86_MAX_INSN_LEN, BRT_BLOCK_SIZE - t->base.ip % BRT_BLOCK_SIZE);
	u8 code[X86_DECODE_WINDOW] = {};
	const struct x86_op *op;

	for (;; size = X86_MAX_INSN_LEN) {
		t->base.stop = brt_memory_read(&t->base.mem, t->base.ip, code, size, BRT_EXEC);
		if (t->base.stop)
			return NULL;
		op = find_op(t, code, x86_head_key(&t->cpu->heads, code));
		if (op->insn.len <= size || size == X86_MAX_INSN_LEN)
			break;
	}
	prepare(t, op, code);
	execute(t, op);
	return op;
}

/*
 * Run instructions in place, up to @last, and return the last one run. The jump
 * to a model mostly mispredicts, so the next key is computed first, to be ready
 * when the CPU has recovered.
 */
static const struct x86_op *run_in_place(struct x86_thread *t, const u8 *code, const u8 *last)
{
	const struct x86_head_tables *heads = &t->cpu->heads;
	const struct brt_block *block = t->code;
	u64 key = x86_head_key(heads, code);
	const struct x86_op *op;

	do {
		op = find_op(t, code, key);
		prepare(t, op, code);
		code += op->insn.len;
		key = x86_head_key(heads, code);
		__builtin_prefetch(cache_entry(t, key));
	} while (execute(t, op) && code <= last && !block->stored);
	return op;
}

static const struct x86_op *run_some(struct x86_thread *t)
{
	/* The next instruction's head is read too. */
	const unsigned int last = BRT_BLOCK_SIZE - X86_DECODE_WINDOW - sizeof(u64);
	unsigned int offset = t->base.ip % BRT_BLOCK_SIZE;

	if (t->code->number != t->base.ip >> BRT_BLOCK_SHIFT) {
		t->base.stop = brt_memory_block(&t->base.mem, t->base.ip, BRT_EXEC, &t->code);
		if (t->base.stop)
			return NULL;
	}
	if (unlikely(t->code->stored || offset > last))
		return step_carefully(t);
	return run_in_place(t, t->code->data + offset, t->code->data + last);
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
	const struct x86_op *op = NULL;
	enum brt_stop stop;

	t->taken = false;
	brt_charge(thread, 1);
	while (!thread->stop && !t->taken)
		op = run_some(t);
	if (thread->stop)
		return thread->stop;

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
	t->one = 1;
	t->undefined = 0;
	t->cpu = cpu;
	t->code = &t->base.mem.blocks[0];
	t->fpu.image = NULL;
}
