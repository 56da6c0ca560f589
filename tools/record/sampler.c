// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "lib/time.h"
#include "tools/base/clock.h"
#include "tools/base/message.h"
#include "tools/perfdata/sample.h"
#include "tools/record/clocks.h"
#include "tools/record/sampler.h"

/* Code that is used more seldom than this holds takes longer to fetch from memory than to decode. */
#define CODE_CACHE_SIZE (1 << 20)

/* What a system call costs in user space, with the branches that are mispredicted after it */
#define CALL_TIME (150 * BRT_TIME_PER_NS)

static bool copy_clock_data(struct brt_reader *reader, u64 addr, u8 copy[BRT_BLOCK_SIZE])
{
	const struct snapshot *snapshot = container_of(reader, struct snapshot, reader);

	return clocks__copy_data(snapshot->maps, snapshot->tid, addr, copy);
}

static bool read_clock(struct brt_reader *reader, u64 ip, struct brt_clock *clock)
{
	const struct snapshot *snapshot = container_of(reader, struct snapshot, reader);

	return clocks__read(snapshot->maps, snapshot->tid, ip, clock);
}

/* Most of it is touched only as it fills. */
static void *map_zeros(size_t size)
{
	void *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (area == MAP_FAILED)
		out_of_memory();
	return area;
}

void sampler__init(struct sampler *sampler, const struct trace_cpu *cpu, bool unwinds)
{
	const struct brt_limits limits = { .blocks = SNAPSHOT_MAX_BLOCKS,
					   .lines = 8192,
					   .cache_size = CODE_CACHE_SIZE };
	size_t size = brt_lookahead_size(cpu->description, &limits);

	sampler->snapshot = xcalloc(1, sizeof(*sampler->snapshot));
	sampler->snapshot->reader.is_guarded = cpu->is_guarded;
	sampler->snapshot->reader.copy_clock_data = copy_clock_data;
	sampler->snapshot->reader.read_clock = read_clock;
	sampler->lookahead = brt_lookahead_init(map_zeros(size), cpu->description, &limits);
	sampler->unwinder = unwinds ? unwinder__new() : NULL;
	sampler->cpu = cpu;
}

/* The part of @request that one record holds */
static struct brt_request first_part(struct brt_request request)
{
	static struct brt_hot_data hot;

	request.hot = &hot;
	request.depth = min(request.depth, BRT_MAX_RECORDED_DEPTH);
	request.work = brt_ample_work(request.depth);
	return request;
}

int sampler__run(struct sampler *sampler, const struct trace_regs *regs, struct maps *maps,
		 const struct keys *keys, struct brt_request request)
{
	const struct brt_request part = first_part(request);
	struct snapshot *snapshot = sampler->snapshot;

	sampler->request = request;
	sampler->rest.request.time = 0;
	sampler->stack = (struct brt_stack){ .entries = sampler->entries, .stop = BRT_STOP_MODE };
	if (snapshot__begin(snapshot, regs, maps, keys))
		return snapshot->refusal;
	if (sampler->wants_chain)
		brt_lookahead_run_with_chain(sampler->lookahead, regs->user, &snapshot->reader,
					     &part, &sampler->stack, &sampler->chain,
					     BRT_MAX_FRAMES);
	else
		brt_lookahead_run(sampler->lookahead, regs->user, &snapshot->reader, &part,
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

static void list_code(const struct snapshot *snapshot, struct computed_sample *sample)
{
	const struct vma *vma;

	for (vma = snapshot->vmas; vma < snapshot->vmas + snapshot->nr_vmas; vma++)
		if (vma->access & BRT_EXEC)
			array__push(&sample->code,
				    (struct code_mapping){
					    *vma, xstrdup(maps__name(snapshot->maps, vma)) });
}

/* Begin a stack at @regs, with memory as for unwinder__run(). A 32-bit thread gets no callers. */
static struct computed_sample *begin_stack(struct sampler *sampler, const struct brt_regs *regs,
					   const struct brt_lookahead *lookahead)
{
	struct computed_sample *sample = xcalloc(1, sizeof(*sample));
	u64 callers[UNWIND_MAX_CALLERS];
	unsigned int i, nr = 0;

	sample->time = clock__now();
	sample->ip = regs->ip;
	snapshot__vma(sampler->snapshot, regs->ip, BRT_EXEC);
	if (!sampler->unwinder)
		return sample;
	if (sampler->stack.insns || sampler->stack.stop != BRT_STOP_MODE)
		nr = unwinder__run(sampler->unwinder, sampler->snapshot, regs, lookahead, callers);
	array__push(&sample->chain, PERF_CONTEXT_USER);
	array__push(&sample->chain, sample->ip);
	for (i = 0; i < nr; i++)
		array__push(&sample->chain, callers[i]);
	return sample;
}

/* A chain that is longer than the module's can be takes the room of the newest entries. */
static unsigned int entries_that_fit(const struct computed_sample *sample)
{
	size_t surplus = max(sample->chain.nr * sizeof(u64), sizeof(struct brt_chain)) -
			 sizeof(struct brt_chain);

	return BRT_MAX_RECORDED_DEPTH - (surplus + PERFDATA_ENTRY_SIZE - 1) / PERFDATA_ENTRY_SIZE;
}

static void take_entries(struct sampler *sampler, struct computed_sample *sample)
{
	const struct brt_stack *stack = &sampler->stack;

	sampler->request.depth -= stack->nr;
	sample->nr_entries = min(stack->nr, entries_that_fit(sample));
	sample->entries = xreallocarray(NULL, sample->nr_entries + 1, sizeof(*sample->entries));
	memcpy(sample->entries, stack->entries + stack->nr - sample->nr_entries,
	       sample->nr_entries * sizeof(*stack->entries));
	if (stack->nr)
		snapshot__vma(sampler->snapshot, stack->entries[0].to, BRT_EXEC);
}

static struct brt_regs end_regs(const struct sampler *sampler)
{
	struct brt_regs regs = { sampler->stack.ip };
	u64 unknown[BRT_MAX_GPRS] = {};
	unsigned int i;

	brt_lookahead_end_regs(sampler->lookahead, regs.gpr, unknown);
	for (i = 0; i < BRT_MAX_GPRS; i++)
		regs.gpr[i] = unknown[i] ? ~0ULL : regs.gpr[i];
	return regs;
}

/* The last record was full before the sample was. Return NULL if no branch follows. */
static struct computed_sample *go_on(struct sampler *sampler)
{
	const struct brt_request part = first_part(sampler->request);
	const struct brt_regs regs = end_regs(sampler);
	struct computed_sample *sample = begin_stack(sampler, &regs, sampler->lookahead);

	brt_lookahead_go_on(sampler->lookahead, &part, &sampler->stack);
	take_entries(sampler, sample);
	sample->is_continuation = true;
	if (sample->nr_entries)
		return sample;
	computed_sample__delete(sample);
	return NULL;
}

static void end_sample(struct sampler *sampler, struct computed_sample *last)
{
	const struct brt_stack *stack = &sampler->stack;
	bool is_at_call = stack->stop == BRT_STOP_SYSCALL;
	struct brt_regs regs;

	last->ends_at_call = is_at_call && stack->time_left > CALL_TIME;
	last->is_full = is_at_call ? !last->ends_at_call : stack->stop == BRT_STOP_FULL;
	if (!last->ends_at_call)
		return;
	sampler->rest.request = sampler->request;
	sampler->rest.request.follows_call = true;
	sampler->rest.request.time = stack->time_left - CALL_TIME;
	regs = end_regs(sampler);
	sampler->rest.call = (int)regs.gpr[sampler->cpu->call_number];
	sampler->rest.argument = (int)regs.gpr[sampler->cpu->call_argument];
}

struct computed_sample *sampler__keep(struct sampler *sampler)
{
	struct snapshot *snapshot = sampler->snapshot;
	struct computed_sample *first = begin_stack(sampler, snapshot->regs->user, NULL);
	struct computed_sample *last = first;

	take_entries(sampler, first);
	while (sampler->stack.stop == BRT_STOP_FULL && sampler->stack.time_left &&
	       sampler->request.depth && (last->next = go_on(sampler)))
		last = last->next;
	list_code(snapshot, first);
	if (snapshot__is_valid(snapshot)) {
		end_sample(sampler, last);
		return first;
	}
	computed_sample__delete(first);
	return NULL;
}

void computed_sample__delete(struct computed_sample *sample)
{
	if (!sample)
		return;
	array__for_each(code, &sample->code)
		free(code->path);
	free(sample->code.at);
	free(sample->chain.at);
	free(sample->entries);
	computed_sample__delete(sample->next);
	free(sample);
}
