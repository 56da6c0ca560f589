// SPDX-License-Identifier: GPL-2.0
/* Fetching and running instructions. */
#include "arch/arm64/exec/op.h"

#define BRANCH_WORK 70
#define CODE_WORK   30
#define GUARD_WORK  400
/* Binding an instruction, and each form that is tried for it */
#define BIND_WORK 170
#define FORM_WORK 18

#define PSTATE_BTYPE_SHIFT 10

#define INSN_PACIASP 0xd503233f
#define INSN_PACIBSP 0xd503237f
#define INSN_BTI_C   0xd503245f
#define INSN_BTI_J   0xd503249f
#define INSN_BTI_JC  0xd50324df

static enum brt_stop fetch(struct arm64_thread *t, u64 pc, u32 *word)
{
	if (unlikely(t->code->number != pc >> BRT_BLOCK_SHIFT)) {
		enum brt_stop stop = brt_memory_quick_block(&t->base.mem, pc, BRT_EXEC, &t->code);

		t->base.budget -= CODE_WORK;
		if (stop)
			return stop;
	}
	/* Until the caches are cleaned, the CPU may run either the old or the new code. */
	if (unlikely(t->code->stored >> brt_line_of(pc) & 1))
		return BRT_STOP_UNDEFINED;

	/* One read, since another thread may change the word at any time. */
	*word = *(const volatile u32 *)(t->code->data + pc % BRT_BLOCK_SIZE);
	return BRT_GO;
}

static const struct arm64_op *find_op(struct arm64_thread *t, u32 word)
{
	unsigned int slot = word * 0x9e3779b1 >> t->cache.hash_shift;
	u64 *bound = &t->cache.bound[slot / 64], bit = BIT_ULL(slot % 64);
	struct arm64_op *op = &t->cache.ops[slot];

	if (likely(op->word == word && (*bound & bit)))
		return op;
	*bound &= ~bit;
	if (!arm64_bind(t->cpu, word, op))
		return NULL;
	t->base.budget -= BIND_WORK + op->tries * FORM_WORK;
	*bound |= bit;
	return op;
}

static bool is_landing_pad(u32 word, unsigned int btype)
{
	switch (word) {
	case INSN_BTI_JC:
		return true;
	case INSN_BTI_J:
		return btype != ARM64_BTYPE_CALL;
	case INSN_BTI_C:
	case INSN_PACIASP:
	case INSN_PACIBSP:
		return btype != ARM64_BTYPE_JUMP;
	default:
		return false;
	}
}

/* These faults come after the branch that causes them has been taken. */
static enum brt_stop check_arrival(struct arm64_thread *t, u64 pc)
{
	struct brt_reader *reader = t->base.reader;
	unsigned int btype = t->btype;
	enum brt_stop stop;
	u32 word;

	if (unlikely(pc % ARM64_INSN_LEN))
		return BRT_STOP_EXCEPTION;
	if (!btype || !t->cpu->bti)
		return BRT_GO;

	t->btype = 0;
	stop = fetch(t, pc, &word);
	if (stop || is_landing_pad(word, btype))
		return stop;
	t->base.budget -= GUARD_WORK;
	return reader->is_guarded(reader, pc) ? BRT_STOP_EXCEPTION : BRT_GO;
}

static enum brt_stop run_to_branch(struct arm64_thread *t)
{
	struct brt_thread *thread = &t->base;
	enum brt_stop stop = check_arrival(t, thread->ip);
	const struct arm64_op *op;
	u32 word;

	if (stop)
		return stop;
	for (t->taken = false;; thread->ip = t->regs.pc, thread->insns++) {
		if (unlikely(thread->budget < 0))
			return BRT_STOP_BUDGET;
		stop = fetch(t, thread->ip, &word);
		if (unlikely(stop))
			return stop;
		op = find_op(t, word);
		if (unlikely(!op))
			return BRT_STOP_UNMODELLED;

		thread->budget -= op->work;
		t->regs.pc = thread->ip + ARM64_INSN_LEN;
		op->form->exec(t, op);
		if (unlikely(thread->stop))
			return thread->stop;
		if (t->taken)
			break;
	}

	thread->budget -= BRANCH_WORK;
	/* Keep kernel addresses out of a user's stack. User code is this high only on request. */
	if (unlikely(t->regs.pc >> 48)) {
		stop = brt_memory_quick_block(&thread->mem, t->regs.pc, BRT_EXEC, &t->code);
		if (stop)
			return stop;
	}
	thread->insns++;
	stop = brt_record(thread, thread->ip, t->regs.pc, op->type) ? BRT_GO : BRT_STOP_FULL;
	thread->ip = t->regs.pc;
	return stop;
}

static enum brt_stop run(struct brt_thread *thread)
{
	enum brt_stop stop;

	do {
		stop = run_to_branch(container_of(thread, struct arm64_thread, base));
	} while (!stop);
	return stop;
}

static void empty_cache(struct arm64_thread *t)
{
	struct arm64_op_cache *cache = &t->cache;
	unsigned int nr;

	cache->hash_shift = 1 + __builtin_clz(t->base.cache_size / (sizeof(*cache->ops) + 1));
	nr = 1U << (32 - cache->hash_shift);
	cache->ops = t->base.cache;
	cache->bound = (u64 *)&cache->ops[nr];
	__builtin_memset(cache->bound, 0, nr / 8);
	t->base.cache_used = t->base.cache_size;
}

void arm64_thread_init(struct arm64_thread *t, const struct arm64_cpu *cpu,
		       const struct arm64_regs *regs, struct brt_reader *reader)
{
	brt_thread_init(&t->base, reader, regs->pc);
	t->base.run = run;
	t->regs = *regs;
	t->nzcv = regs->pstate >> ARM64_NZCV_SHIFT & 15;
	t->btype = regs->pstate >> PSTATE_BTYPE_SHIFT & 3;
	t->has_vectors = false;
	t->cpu = cpu;
	t->code = brt_memory_no_block(&t->base.mem);
	t->in_block = false;
	if (!t->base.cache_used)
		empty_cache(t);
	t->hidden.regs = 0;
	t->sve.known_p = 0;
	t->sve.known_z = 0;
}
