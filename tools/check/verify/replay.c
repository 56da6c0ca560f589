// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lib/names.h"
#include "tools/check/verify/replay.h"

static __printf(2, 3) enum replay_result differ(struct replay *replay, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(replay->difference, sizeof(replay->difference), format, args);
	va_end(args);
	return REPLAY_MISMATCH;
}

static bool may_be_written(struct snapshot *snapshot, u64 addr)
{
	const struct vma *vma = snapshot__vma(snapshot, addr, BRT_EXEC);

	return !vma || (vma->access & BRT_WRITE);
}

unsigned int replay__fetch(struct tracer *tracer, u64 ip, u8 code[BRT_INSN_MAX_LEN])
{
	struct snapshot *snapshot = tracer->sampler.snapshot;
	unsigned int len = 0;

	while (len < BRT_INSN_MAX_LEN) {
		unsigned int offset = (ip + len) % BRT_BLOCK_SIZE;
		unsigned int part = min(BRT_INSN_MAX_LEN - len, BRT_BLOCK_SIZE - offset);
		const u8 *block =
			snapshot->reader.map(&snapshot->reader, ip + len - offset, BRT_EXEC);

		if (block && !may_be_written(snapshot, ip + len))
			memcpy(code + len, block + offset, part);
		else if (proc__read_memory(snapshot->tid, ip + len, code + len, part))
			break;
		len += part;
	}
	return len;
}

/* Whether a branch was taken is judged by where the CPU went, and its type by the classifier. */
static enum replay_result check_step(struct replay *replay, const struct brt_insn *insn,
				     unsigned long long from, unsigned long long to)
{
	const struct brt_stack *stack = replay->stack;
	const struct perf_branch_entry *next = NULL;

	if (replay->nr_matched < stack->nr)
		next = &stack->entries[stack->nr - 1 - replay->nr_matched];

	if (to == from + insn->len && (!insn->branch || insn->conditional)) {
		if (!next || next->from != from)
			return REPLAY_MATCH;
		/* A branch to the next instruction looks the same whether it is taken or not. */
		if (!insn->direct || insn->target != to)
			return differ(replay, "the CPU fell through at %#llx, which was to branch",
				      from);
	}
	if (!next || next->from != from || next->to != to || next->type != insn->type)
		return differ(replay, "the CPU took %#llx -> %#llx %s, which is not the next entry",
			      from, to, brt_type_name(insn->type));
	replay->nr_matched++;
	return REPLAY_MATCH;
}

static enum replay_result set_aside(int err)
{
	return err == -EINTR ? REPLAY_INTERRUPTED : REPLAY_UNSAFE;
}

static enum replay_result check_rseq(struct replay *replay)
{
	int err = rseq_watch__check(&replay->rseq, replay->stepper->ip);

	return err ? set_aside(err) : REPLAY_MATCH;
}

static enum replay_result step(struct replay *replay)
{
	struct stepper *stepper = replay->stepper;
	unsigned long long from = stepper->ip;
	u8 code[BRT_INSN_MAX_LEN];
	struct brt_insn insn;
	unsigned int len;
	int err;

	len = replay__fetch(stepper->tracer, from, code);
	if (stepper->tracer->cpu->classify(code, len, from, &insn))
		return differ(replay, "the CPU came to %#llx, where there is no instruction", from);
	if (insn.type == PERF_BR_SYSCALL)
		return differ(replay, "the CPU came to a system call at %#llx", from);

	err = stepper__step(stepper, code, &insn);
	if (err == -EFAULT)
		return differ(replay, "the CPU raised an exception at %#llx", from);
	if (err)
		return set_aside(err);
	replay->trail[replay->nr_steps++ % ARRAY_SIZE(replay->trail)] = from;
	if (stepper->tracer->sampler.wants_chain && callers__step(&replay->callers, &insn, from))
		return REPLAY_INTERRUPTED;
	return check_step(replay, &insn, from, stepper->ip) ?: check_rseq(replay);
}

static enum replay_result check_registers(struct replay *replay)
{
	struct trace_regs *regs = replay->stepper->thread->hold->stopper.regs;
	const struct tracer *tracer = replay->stepper->tracer;
	const char *const *names = tracer->cpu->gpr_names;
	u64 computed[BRT_MAX_GPRS], unknown[BRT_MAX_GPRS];
	unsigned int i;

	if (tracer->cpu->load(regs))
		return REPLAY_INTERRUPTED;
	brt_lookahead_end_regs(tracer->sampler.lookahead, computed, unknown);
	for (i = 0; names[i]; i++)
		if ((computed[i] ^ regs->user->gpr[i]) & ~unknown[i])
			return differ(replay, "at the end %s is %#llx, but was computed as %#llx",
				      names[i], regs->user->gpr[i], computed[i]);
	return REPLAY_MATCH;
}

/* Bytes that the look-ahead left as they were may be the kernel's or another thread's. */
static enum replay_result check_store(struct replay *replay, const struct brt_store *store)
{
	u8 real[BRT_LINE_SIZE];
	unsigned int i;

	if (proc__read_memory(replay->stepper->thread->tid, store->addr, real, sizeof(real)))
		return REPLAY_INTERRUPTED;
	for (i = 0; i < BRT_LINE_SIZE; i++)
		if (store->bytes[i] != store->original[i] && store->bytes[i] != real[i] &&
		    !(store->unknown >> i & 1))
			return differ(
				replay,
				"at the end the byte at %#llx is %#x, but was computed as %#x",
				store->addr + i, real[i], store->bytes[i]);
	return REPLAY_MATCH;
}

static enum replay_result check_end(struct replay *replay)
{
	const struct brt_lookahead *lookahead = replay->stepper->tracer->sampler.lookahead;
	const struct brt_stack *stack = replay->stack;
	enum replay_result result;
	unsigned int position = 0;
	struct brt_store store;

	if (replay->nr_matched != stack->nr || replay->stepper->ip != stack->ip)
		return differ(replay, "the CPU ended at %#llx, and the look-ahead at %#llx",
			      replay->stepper->ip, stack->ip);
	/* Any other reason can leave an instruction half done. */
	if (stack->stop != BRT_STOP_FULL && stack->stop != BRT_STOP_SYSCALL)
		return REPLAY_MATCH;

	result = check_registers(replay);
	while (!result && brt_lookahead_next_store(lookahead, &position, &store))
		result = check_store(replay, &store);
	return result;
}

static enum replay_result check_chain(struct replay *replay)
{
	const struct tracer *tracer = replay->stepper->tracer;
	unsigned int frame;

	if (!tracer->sampler.wants_chain)
		return REPLAY_MATCH;
	replay->chain = callers__judge(&replay->callers, &tracer->sampler.chain, &frame);
	if (replay->chain == CHAIN_NOT_COMPARED)
		return REPLAY_INTERRUPTED;
	if (replay->chain != CHAIN_WRONG)
		return REPLAY_MATCH;
	if (frame + 1 >= tracer->sampler.chain.nr)
		return differ(replay, "the call chain lacks frame %u, that of the last call",
			      frame);
	return differ(replay, "frame %u of the call chain is %#llx, which is not the thread's",
		      frame, tracer->sampler.chain.ips[frame + 1]);
}

/* It ends early, with the stack's end not compared, if the vDSO's data has changed. */
static enum replay_result run_part(struct replay *replay, bool *goes_on)
{
	enum replay_result result;

	replay->nr_matched = 0;
	replay->nr_steps = 0;
	callers__begin(&replay->callers, replay->stepper);
	result = check_rseq(replay);
	while (!result && replay->nr_steps < replay->stack->insns) {
		result = step(replay);
		*goes_on = !result && clock_watch__is_stale(&replay->clocks);
		if (*goes_on)
			return REPLAY_MATCH;
	}
	*goes_on = replay->clocks.counter_ip;
	return result ?: check_end(replay) ?: check_chain(replay);
}

/* With a chain, the part has ended at its newest target, and straight code leads to the reading. */
static enum replay_result read_counter(struct replay *replay)
{
	enum replay_result result;
	bool is_reading;

	do {
		is_reading = replay->stepper->ip == replay->clocks.counter_ip;
		result = step(replay);
	} while (!result && !is_reading && !clock_watch__is_stale(&replay->clocks));
	return result;
}

static enum replay_result compute_rest(struct replay *replay, const struct brt_filter *filter,
				       unsigned int depth)
{
	const struct stepper *stepper = replay->stepper;
	struct trace_regs *regs = stepper->thread->hold->stopper.regs;

	clock_watch__begin(&replay->clocks);
	if (stepper->tracer->cpu->load(regs))
		return REPLAY_INTERRUPTED;
	stepper->tracer->cpu->load_rest(regs);
	if (tracer__look_ahead(stepper->tracer, stepper->thread,
			       (struct brt_request){ *filter, depth }))
		return REPLAY_INTERRUPTED;
	return REPLAY_MATCH;
}

enum replay_result replay__run(struct replay *replay, struct stepper *stepper,
			       const struct brt_filter *filter, unsigned int depth)
{
	enum replay_result result;
	bool goes_on;

	replay->stepper = stepper;
	replay->stack = &stepper->tracer->sampler.stack;
	replay->nr_entries = replay->nr_insns = 0;
	replay->chain = CHAIN_NOT_COMPARED;
	rseq_watch__begin(&replay->rseq, stepper->thread->tid);
	do {
		goes_on = false;
		result = run_part(replay, &goes_on);
		if (!result && goes_on && !replay->clocks.is_stale)
			result = read_counter(replay);
		replay->nr_entries += replay->nr_matched;
		replay->nr_insns += replay->nr_steps;
		if (!result && goes_on)
			result = compute_rest(replay, filter, depth - replay->nr_entries);
	} while (!result && goes_on);
	return result;
}
