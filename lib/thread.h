/* SPDX-License-Identifier: GPL-2.0 */
/* What the interpreters of all CPUs share. Hosts use lib/lookahead.h. */
#ifndef BRTYPE_LIB_THREAD_H
#define BRTYPE_LIB_THREAD_H

#include "lib/entry.h"
#include "lib/memory.h"
#include "lib/time.h"

#define BRT_SHADOW_STACK_DEPTH 64

/* @signature has the bits of a return address that pointer authentication takes. */
struct brt_frame {
	u64 fp;
	u64 sp;
	u64 signature;
};

/**
 * struct brt_interpreter - one CPU's
 * @size: of its thread, a multiple of BRT_WORKSPACE_ALIGN
 * @base: where in that the struct brt_thread is
 * @start: Set up @thread, or return false for a mode that has no model.
 * @end_regs: as brt_lookahead_end_regs()
 * @end_frame: where the call chain begins, at the end of a look-ahead
 * @classify: the classifier for the mode that has a model
 */
struct brt_interpreter {
	size_t size;
	size_t base;
	bool (*start)(void *thread, const void *tables, const struct brt_regs *regs,
		      struct brt_reader *reader);
	void (*end_regs)(const void *thread, u64 *gpr, u64 *unknown);
	struct brt_frame (*end_frame)(const void *thread);
	brt_classify_fn *classify;
};

/* @pointer is 0 if the thread has none. @pushed holds the @nr entries that we have added. */
struct brt_shadow_stack {
	u64 pointer;
	unsigned int nr;
	u64 pushed[BRT_SHADOW_STACK_DEPTH];
};

/* The @reading was taken at the modelled time @elapsed, with so many blocks of the vDSO's data. */
struct brt_thread_clock {
	bool is_read;
	unsigned int nr_blocks;
	unsigned int elapsed;
	struct brt_clock reading;
};

/**
 * struct brt_thread - the CPU-neutral part of an interpreted thread; each CPU embeds it
 * @run: Interpret, and pass each taken branch to brt_record(), until there is a
 *	reason to stop. Return that, with @ip at the first instruction not completed.
 * @ip: the next instruction
 * @budget: Work that may still be done. @run returns BRT_STOP_BUDGET when none is left.
 * @insns: instructions completed
 * @time: the modelled time at which the stack is full
 * @stop: why the current instruction cannot be completed, or BRT_GO
 * @priv: the PERF_BR_PRIV_* level at which it runs, which never changes
 * @filter: the branches to keep; it has no types unless it has the level
 * @entry_flags: an entry's word of flags, without its type
 * @type_unit: what each step of the type adds to that word
 * @room: how many more to keep
 * @entries: where they go, from the last place to the first
 * @reader: the host's
 * @cache: for decoded code. It is zero at first, and may come from any earlier thread.
 * @cache_size: in bytes
 * @cache_used: how many of those are in use; with 0 the interpreter starts it anew
 * @clock: see brt_read_clock()
 * @mem: the thread's memory
 * @shadow_stack: CET's on x86, and the guarded control stack on arm64
 */
struct brt_thread {
	enum brt_stop (*run)(struct brt_thread *thread);
	u64 ip;
	int budget;
	unsigned int insns;
	unsigned int time;
	enum brt_stop stop;
	u8 priv;
	struct brt_filter filter;
	u64 entry_flags;
	u64 type_unit;
	unsigned int room;
	struct perf_branch_entry *entries;
	struct brt_reader *reader;
	void *cache;
	size_t cache_size;
	size_t cache_used;
	struct brt_thread_clock clock;
	struct brt_memory mem;
	struct brt_shadow_stack shadow_stack;
};

/* For the CPU's own set-up function. The memory has been given its storage. */
static inline void brt_thread_init(struct brt_thread *thread, struct brt_reader *reader, u64 ip)
{
	thread->ip = ip;
	thread->insns = 0;
	thread->stop = BRT_GO;
	thread->priv = PERF_BR_PRIV_USER;
	thread->reader = reader;
	thread->shadow_stack.pointer = 0;
	thread->shadow_stack.nr = 0;
	thread->clock.is_read = false;
	thread->budget = 0;
	brt_memory_reset(&thread->mem, reader, &thread->budget);
}

/* For tests that look inside a workspace. */
const struct brt_thread *brt_lookahead_thread(const struct brt_lookahead *lookahead);

void brt_thread_run(struct brt_thread *thread, const struct brt_request *request,
		    struct brt_stack *stack);

/* Add return addresses to @chain, until it has @max words. The thread is at the end of @stack. */
void brt_thread_add_callers(struct brt_thread *thread, brt_classify_fn *classify,
			    struct brt_frame frame, const struct brt_stack *stack,
			    struct brt_chain *chain, unsigned int max);

static inline unsigned int brt_elapsed(const struct brt_thread *thread)
{
	return thread->insns + thread->mem.delay;
}

/* Return whether the stack has room and time for more. */
static inline bool brt_record(struct brt_thread *thread, u64 from, u64 to, unsigned int type)
{
	struct perf_branch_entry *entry = &thread->entries[thread->room - 1];

	entry->from = from;
	entry->to = to;
	*brt_entry_flags(entry) = thread->entry_flags + type * thread->type_unit;
	thread->room -= thread->filter.types >> type & 1;
	thread->mem.delay += BRT_BRANCH_TIME;
	return thread->room && brt_elapsed(thread) < thread->time;
}

#endif /* BRTYPE_LIB_THREAD_H */
