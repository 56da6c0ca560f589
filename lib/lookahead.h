/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The look-ahead: compute the branches that a stopped thread is about to take,
 * by interpreting its instructions on private copies of its state.
 *
 * A host includes its CPU's arch/CPU/lookahead.h, copies the thread's registers and
 * supplies a reader. Nothing here sleeps, allocates or has global state, so it works in an
 * interrupt, in a signal handler, and in many threads that each have a workspace.
 */
#ifndef BRTYPE_LIB_LOOKAHEAD_H
#define BRTYPE_LIB_LOOKAHEAD_H

#include "lib/filter.h"
#include "lib/reader.h"
#include "lib/stop.h"

#define BRT_MAX_GPRS 32

#define BRT_WORKSPACE_ALIGN 64

/* perf's usual limit for a call chain */
#define BRT_MAX_FRAMES 127

/* With such a chain, so many entries fill a perf record. */
#define BRT_MAX_RECORDED_DEPTH 2680U

/* A compiler takes about 1,200 branches in this time, and tight loops fill a record. */
#define BRT_USUAL_TIME 110000U

/* This machine's CPU, as its lookahead.h describes it. Any number of workspaces can share it. */
struct brt_cpu {
	const struct brt_interpreter *interpreter;
	u64 tables[2048];
};

/**
 * struct brt_limits - the memory that one look-ahead may touch
 * @blocks: how many it maps, up to 32,767
 * @lines: how many lines of 64 bytes it stores to, up to 32,767
 * @cache_size: Bytes for decoded code, which is kept between look-aheads: 4 KiB to 16 MiB, or 0
 *	for 256 for each of @lines. Its pages are touched as they fill.
 */
struct brt_limits {
	unsigned int blocks;
	unsigned int lines;
	unsigned int cache_size;
};

/**
 * struct brt_request - what one look-ahead is to collect
 * @filter: the branches to keep
 * @depth: how many at most
 * @work: What it may cost, in the machine's own instructions. Each step is charged its worst case,
 *	and the reader's calls what they take in the module.
 * @time: How much of the thread's time it is to cover, as lib/time.h models that, or 0 for no
 *	limit. The first taken branch after that ends the stack, which is then full.
 * @hot: for that model, zeroed before the first look-ahead; or NULL
 * @follows_call: the thread has just returned from a system call, so its data is added to @hot
 */
struct brt_request {
	struct brt_filter filter;
	unsigned int depth;
	unsigned int work;
	unsigned int time;
	struct brt_hot_data *hot;
	bool follows_call;
};

/**
 * struct brt_regs - the registers that every CPU has; each embeds this in its own
 * @ip: the next instruction. In user code, the thread is not in a system call.
 * @gpr: the general registers, in the order of their encoding
 * @shadow_stack: its pointer, or 0 if the thread has none
 * @kernel_stack_size: 0 in user code. A kernel stack is aligned to its size, and to leave it ends a stack.
 */
struct brt_regs {
	u64 ip;
	u64 gpr[BRT_MAX_GPRS];
	u64 shadow_stack;
	u64 kernel_stack_size;
};

/**
 * struct brt_stack - the result of one look-ahead
 * @entries: set by the caller, with room for the depth. They come newest first, as in a sample.
 * @nr: how many there are
 * @stop: why it ended
 * @insns: how many instructions were completed
 * @ip: the first that was not
 * @time_left: of the request's. If it is not 0, a stack that goes on from here may have it.
 */
struct brt_stack {
	struct perf_branch_entry *entries;
	unsigned int nr;
	enum brt_stop stop;
	unsigned int insns;
	u64 ip;
	unsigned int time_left;
};

/* A call chain as a sample has it: a PERF_CONTEXT_* mark, the ip, and then return addresses. */
struct brt_chain {
	u64 nr;
	u64 ips[1 + BRT_MAX_FRAMES];
};

/* A line that was stored to. @unknown has a bit for each of the @bytes that was not computed. */
struct brt_store {
	u64 addr;
	const u8 *bytes;
	const u8 *original;
	u64 unknown;
};

struct brt_lookahead;

/* The depth that goes with a @time */
static inline unsigned int brt_usual_depth(u64 time)
{
	return time * BRT_MAX_RECORDED_DEPTH / BRT_USUAL_TIME;
}

/* Enough for @depth entries of ordinary code. A sample of 32 stays below half a million in all. */
static inline unsigned int brt_usual_work(unsigned int depth)
{
	return 308000 + 4000 * depth;
}

/* Enough for unrolled ciphers and hashes too, for a host that has stopped the thread anyway. */
static inline unsigned int brt_ample_work(unsigned int depth)
{
	return max(brt_usual_work(depth), 12000000U);
}

size_t brt_lookahead_size(const struct brt_cpu *cpu, const struct brt_limits *limits);

/* @storage has that size, is aligned to BRT_WORKSPACE_ALIGN and is zeroed. It is the workspace. */
struct brt_lookahead *brt_lookahead_init(void *storage, const struct brt_cpu *cpu,
					 const struct brt_limits *limits);

/*
 * Code that is already decoded takes less work, which can show in the length of a stack.
 * A host that serves several users calls this when it turns to another process.
 */
void brt_lookahead_forget_code(struct brt_lookahead *lookahead);

/* Compute a stack. It ends with BRT_STOP_MODE at once if the thread's mode has no model. */
void brt_lookahead_run(struct brt_lookahead *lookahead, const struct brt_regs *regs,
		       struct brt_reader *reader, const struct brt_request *request,
		       struct brt_stack *stack);

/* Compute a further stack from the end of a full one. The time is that of all of them together. */
void brt_lookahead_go_on(struct brt_lookahead *lookahead, const struct brt_request *request,
			 struct brt_stack *stack);

/**
 * brt_lookahead_run_with_chain() - compute a stack, and the call chain at its newest target
 * @lookahead: as for brt_lookahead_run()
 * @regs: likewise
 * @reader: likewise, but it may be asked for each block twice
 * @request: Likewise, but the work covers two runs and the chain, so a run gets less than half.
 *	With a depth of 0, the chain is that at @regs.
 * @stack: Its ip is the chain's. A stack that is not full is computed a second time, up to there.
 * @chain: from frame pointers
 * @max_frames: 1 to BRT_MAX_FRAMES, with the ip
 */
void brt_lookahead_run_with_chain(struct brt_lookahead *lookahead, const struct brt_regs *regs,
				  struct brt_reader *reader, const struct brt_request *request,
				  struct brt_stack *stack, struct brt_chain *chain,
				  unsigned int max_frames);

/*
 * The state at the end of the last look-ahead. It is exact if that ended with BRT_STOP_FULL or
 * BRT_STOP_SYSCALL, and needs the reader's blocks to be mapped still.
 */

/* @unknown gets the bits of each general register that were not computed. */
void brt_lookahead_end_regs(const struct brt_lookahead *lookahead, u64 gpr[BRT_MAX_GPRS],
			    u64 unknown[BRT_MAX_GPRS]);

/* Begin with a @position of 0. Return false if there is no further store. */
bool brt_lookahead_next_store(const struct brt_lookahead *lookahead, unsigned int *position,
			      struct brt_store *store);

#endif /* BRTYPE_LIB_LOOKAHEAD_H */
