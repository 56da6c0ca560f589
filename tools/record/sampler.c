// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdatomic.h>

#include "tools/base/clock.h"
#include "tools/base/message.h"
#include "tools/perfdata/sample.h"
#include "tools/record/sampler.h"

void sampler__init(struct sampler *sampler, const struct trace_cpu *cpu)
{
	const struct brt_limits limits = { .blocks = SNAPSHOT_MAX_BLOCKS, .lines = 2048 };

	sampler->snapshot = xcalloc(1, sizeof(*sampler->snapshot));
	sampler->snapshot->reader.is_guarded = cpu->is_guarded;
	sampler->lookahead_size = brt_lookahead_size(cpu->description, &limits);
	sampler->lookahead = brt_lookahead_init(
		xalign(BRT_WORKSPACE_ALIGN, sampler->lookahead_size), cpu->description, &limits);
}

int sampler__run(struct sampler *sampler, const struct trace_regs *regs, struct maps *maps,
		 const struct keys *keys, const struct brt_filter *filter, unsigned int depth)
{
	const struct brt_request request = { *filter, depth, brt_ample_work(depth) };
	struct snapshot *snapshot = sampler->snapshot;

	sampler->stack = (struct brt_stack){ .entries = sampler->entries, .stop = BRT_STOP_MODE };
	if (snapshot__begin(snapshot, regs, maps, keys))
		return snapshot->refusal;
	if (sampler->wants_chain)
		brt_lookahead_run_with_chain(sampler->lookahead, regs->user, &snapshot->reader,
					     &request, &sampler->stack, &sampler->chain,
					     BRT_MAX_FRAMES);
	else
		brt_lookahead_run(sampler->lookahead, regs->user, &snapshot->reader, &request,
				  &sampler->stack);
	return snapshot->refusal;
}

void sampler__explain_refusal(int err, const char *comm)
{
	static atomic_bool warned;

	if (err && err != -ESRCH && err != -ENOENT && !atomic_exchange(&warned, true))
		pr_warn("cannot read the memory of %s (%s): it is not dumpable, belongs to another user, or a security module forbids it; run this as root, and in a container with CAP_SYS_PTRACE",
			comm, strerror(-err));
}

static void list_code(struct snapshot *snapshot, struct computed_sample *sample)
{
	const struct vma *vma;

	snapshot__vma(snapshot, snapshot->regs->user->ip, BRT_EXEC);
	if (sample->nr_entries)
		snapshot__vma(snapshot, sample->entries[0].to, BRT_EXEC);
	for (vma = snapshot->vmas; vma < snapshot->vmas + snapshot->nr_vmas; vma++)
		if (vma->access & BRT_EXEC)
			array__push(&sample->code,
				    (struct code_mapping){
					    *vma, xstrdup(maps__name(snapshot->maps, vma)) });
}

/* A 32-bit thread gets no callers. */
static void add_chain(struct sampler *sampler, struct computed_sample *sample)
{
	u64 callers[UNWIND_MAX_CALLERS];
	unsigned int i, nr = 0;

	if (sampler->stack.insns || sampler->stack.stop != BRT_STOP_MODE)
		nr = unwinder__run(sampler->unwinder, sampler->snapshot, callers);
	array__push(&sample->chain, PERF_CONTEXT_USER);
	array__push(&sample->chain, sample->ip);
	for (i = 0; i < nr; i++)
		array__push(&sample->chain, callers[i]);
}

/* A chain that is longer than the module's can be takes the room of the newest entries. */
static unsigned int entries_that_fit(const struct computed_sample *sample)
{
	size_t surplus = max(sample->chain.nr * sizeof(u64), sizeof(struct brt_chain)) -
			 sizeof(struct brt_chain);

	return BRT_MAX_RECORDED_DEPTH - (surplus + PERFDATA_ENTRY_SIZE - 1) / PERFDATA_ENTRY_SIZE;
}

struct computed_sample *sampler__keep(struct sampler *sampler)
{
	const struct brt_stack *stack = &sampler->stack;
	size_t size = stack->nr * sizeof(*stack->entries);
	struct computed_sample *sample = xreallocarray(NULL, 1, sizeof(*sample) + size);

	*sample = (struct computed_sample){
		.time = clock__now(),
		.ip = sampler->snapshot->regs->user->ip,
	};
	if (sampler->unwinder)
		add_chain(sampler, sample);
	sample->nr_entries = min(stack->nr, entries_that_fit(sample));
	memcpy(sample->entries, stack->entries + stack->nr - sample->nr_entries,
	       sample->nr_entries * sizeof(*stack->entries));
	list_code(sampler->snapshot, sample);
	return sample;
}

void computed_sample__delete(struct computed_sample *sample)
{
	if (!sample)
		return;
	array__for_each(code, &sample->code)
		free(code->path);
	free(sample->code.at);
	free(sample->chain.at);
	free(sample);
}

void sampler__warm_up(struct sampler *sampler, pid_t tid, struct maps *maps)
{
	const volatile u8 *state = (const u8 *)sampler->lookahead;
	size_t i;

	snapshot__warm_up(sampler->snapshot, tid, maps);
	for (i = 0; i < sampler->lookahead_size; i += BRT_LINE_SIZE)
		(void)state[i];
}
