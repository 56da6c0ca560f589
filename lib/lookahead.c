// SPDX-License-Identifier: GPL-2.0
#include "lib/thread.h"

/* A chain has this part of the work at least. */
#define CHAIN_SHARE 8

/* The CPU's thread is followed by its cache, and then by the storage of its memory. */
struct brt_lookahead {
	const struct brt_cpu *cpu;
	struct brt_thread *base;
	u8 thread[] __aligned(BRT_WORKSPACE_ALIGN);
};

static size_t cache_size(const struct brt_limits *limits)
{
	size_t size = limits->cache_size ?: max(256 * limits->lines, BRT_BLOCK_SIZE);

	return size - size % BRT_WORKSPACE_ALIGN;
}

size_t brt_lookahead_size(const struct brt_cpu *cpu, const struct brt_limits *limits)
{
	return sizeof(struct brt_lookahead) + cpu->interpreter->size + cache_size(limits) +
	       brt_memory_size(limits);
}

struct brt_lookahead *brt_lookahead_init(void *storage, const struct brt_cpu *cpu,
					 const struct brt_limits *limits)
{
	struct brt_lookahead *lookahead = storage;
	u8 *cache = lookahead->thread + cpu->interpreter->size;

	lookahead->cpu = cpu;
	lookahead->base = (struct brt_thread *)(lookahead->thread + cpu->interpreter->base);
	lookahead->base->cache = cache;
	lookahead->base->cache_size = cache_size(limits);
	brt_memory_init(&lookahead->base->mem, cache + lookahead->base->cache_size, limits);
	return lookahead;
}

void brt_lookahead_forget_code(struct brt_lookahead *lookahead)
{
	lookahead->base->cache_used = 0;
}

const struct brt_thread *brt_lookahead_thread(const struct brt_lookahead *lookahead)
{
	return lookahead->base;
}

static u64 flags_of(const struct brt_filter *filter, unsigned int type, unsigned int priv)
{
	struct perf_branch_entry entry = {};

	brt_entry_label(&entry, filter, type, priv);
	return *brt_entry_flags(&entry);
}

/* Work out once what brt_record() needs for each entry. */
static void set_filter(struct brt_thread *thread, const struct brt_filter *filter)
{
	thread->filter = *filter;
	if (!(filter->levels & BIT(thread->priv)))
		thread->filter.types = 0;
	thread->entry_flags = flags_of(filter, 0, thread->priv);
	thread->type_unit = flags_of(filter, 1, thread->priv) - thread->entry_flags;
}

void brt_thread_run(struct brt_thread *thread, const struct brt_request *request,
		    struct brt_stack *stack)
{
	unsigned int i;

	thread->budget = request->work;
	set_filter(thread, &request->filter);
	thread->room = request->depth;
	thread->time = request->time ?: ~0U;
	thread->mem.is_timed = request->time;
	thread->mem.misses.hot = request->hot;
	thread->mem.misses.follows_call = request->follows_call;
	thread->entries = stack->entries;
	stack->stop = request->depth ? thread->run(thread) : BRT_STOP_FULL;
	stack->nr = request->depth - thread->room;
	stack->insns = thread->insns;
	stack->ip = thread->ip;
	stack->time_left = request->time - min(request->time, brt_elapsed(thread));
	for (i = 0; thread->room && i < stack->nr; i++)
		stack->entries[i] = stack->entries[thread->room + i];
}

void brt_lookahead_run(struct brt_lookahead *lookahead, const struct brt_regs *regs,
		       struct brt_reader *reader, const struct brt_request *request,
		       struct brt_stack *stack)
{
	const struct brt_cpu *cpu = lookahead->cpu;

	if (!cpu->interpreter->start(lookahead->thread, cpu->tables, regs, reader)) {
		*stack = (struct brt_stack){ stack->entries, 0, BRT_STOP_MODE, 0, regs->ip };
		return;
	}
	lookahead->base->shadow_stack.pointer = regs->shadow_stack;
	lookahead->base->priv = regs->kernel_stack_size ? PERF_BR_PRIV_KERNEL : PERF_BR_PRIV_USER;
	brt_thread_run(lookahead->base, request, stack);
}

void brt_lookahead_go_on(struct brt_lookahead *lookahead, const struct brt_request *request,
			 struct brt_stack *stack)
{
	lookahead->base->stop = BRT_GO;
	brt_thread_run(lookahead->base, request, stack);
}

/* Time can run out at a branch that the filter drops. */
static bool ends_at_newest(const struct brt_request *request, const struct brt_stack *stack)
{
	const unsigned int computed = GENMASK_ULL(PERF_BR_RET, PERF_BR_COND);

	return stack->stop == BRT_STOP_FULL &&
	       (stack->nr == request->depth || (request->filter.types & computed) == computed);
}

void brt_lookahead_run_with_chain(struct brt_lookahead *lookahead, const struct brt_regs *regs,
				  struct brt_reader *reader, const struct brt_request *request,
				  struct brt_stack *stack, struct brt_chain *chain,
				  unsigned int max_frames)
{
	const struct brt_interpreter *interpreter = lookahead->cpu->interpreter;
	struct brt_request shorter = *request;
	enum brt_stop reason;
	unsigned int time_left;
	bool again;
	int spare;

	shorter.work = (request->work - request->work / CHAIN_SHARE) / 2;
	brt_lookahead_run(lookahead, regs, reader, &shorter, stack);
	reason = stack->stop;
	time_left = stack->time_left;
	again = !ends_at_newest(request, stack);
	spare = request->work - shorter.work * (again ? 2 : 1);
	shorter.depth = stack->nr;
	shorter.time = 0;
	/* If another thread makes the second run end early too, the third has no depth. */
	for (; again && (stack->insns || stack->stop != BRT_STOP_MODE); shorter.depth = 0) {
		brt_lookahead_run(lookahead, regs, reader, &shorter, stack);
		again = stack->stop != BRT_STOP_FULL;
	}

	chain->ips[0] = regs->kernel_stack_size ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
	chain->ips[1] = stack->ip;
	chain->nr = 2;
	lookahead->base->budget = spare;
	if (stack->stop == BRT_STOP_FULL)
		brt_thread_add_callers(lookahead->base, interpreter->classify,
				       interpreter->end_frame(lookahead->thread), stack, chain,
				       1 + max_frames);
	stack->stop = reason;
	stack->time_left = time_left;
}

void brt_lookahead_end_regs(const struct brt_lookahead *lookahead, u64 gpr[BRT_MAX_GPRS],
			    u64 unknown[BRT_MAX_GPRS])
{
	lookahead->cpu->interpreter->end_regs(lookahead->thread, gpr, unknown);
}

bool brt_lookahead_next_store(const struct brt_lookahead *lookahead, unsigned int *position,
			      struct brt_store *store)
{
	return brt_memory_next_store(&lookahead->base->mem, position, store);
}
