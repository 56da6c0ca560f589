// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdatomic.h>

#include "tools/base/clock.h"
#include "tools/base/message.h"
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
	unsigned int i;

	for (i = 1; i < sample->chain.nr; i++)
		snapshot__vma(snapshot, sample->chain.ips[i], BRT_EXEC);
	snapshot__vma(snapshot, snapshot->regs->user->ip, BRT_EXEC);
	if (sample->nr_entries)
		snapshot__vma(snapshot, sample->entries[0].to, BRT_EXEC);
	for (vma = snapshot->vmas; vma < snapshot->vmas + snapshot->nr_vmas; vma++)
		if (vma->access & BRT_EXEC)
			array__push(&sample->code,
				    (struct code_mapping){
					    *vma, xstrdup(maps__name(snapshot->maps, vma)) });
}

struct computed_sample *sampler__keep(struct sampler *sampler)
{
	const struct brt_stack *stack = &sampler->stack;
	size_t size = stack->nr * sizeof(*stack->entries);
	struct computed_sample *sample = xreallocarray(NULL, 1, sizeof(*sample) + size);

	*sample = (struct computed_sample){
		.time = clock__now(),
		.ip = sampler->chain.nr ? stack->ip : sampler->snapshot->regs->user->ip,
		.chain = sampler->chain,
		.nr_entries = stack->nr,
	};
	memcpy(sample->entries, stack->entries, size);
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
