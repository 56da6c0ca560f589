// SPDX-License-Identifier: GPL-2.0
#include "lib/lookahead.h"

void brt_thread_init(struct brt_thread *thread, struct brt_reader *reader, u64 ip)
{
	thread->ip = ip;
	thread->insns = 0;
	thread->stop = BRT_GO;
	brt_memory_init(&thread->mem, reader);
}

static void put_newest_first(struct brt_stack *stack)
{
	unsigned int i;

	for (i = 0; i < stack->nr / 2; i++) {
		struct brt_branch older = stack->entries[i];

		stack->entries[i] = stack->entries[stack->nr - 1 - i];
		stack->entries[stack->nr - 1 - i] = older;
	}
}

void brt_lookahead(struct brt_thread *thread, const struct brt_filter *filter, unsigned int depth,
		   struct brt_stack *stack)
{
	enum brt_stop stop = BRT_GO;
	unsigned int nr = 0;

	thread->budget = brt_lookahead_budget(depth);
	while (nr < depth) {
		struct brt_branch *branch = &stack->entries[nr];

		stop = thread->run(thread, branch);
		if (stop)
			break;
		nr += brt_filter_keeps(filter, branch->type, PERF_BR_PRIV_USER);
		if (!filter->save_type)
			branch->type = PERF_BR_UNKNOWN;
	}
	stack->stop = stop ? stop : BRT_STOP_FULL;
	stack->nr = nr;
	put_newest_first(stack);
}
