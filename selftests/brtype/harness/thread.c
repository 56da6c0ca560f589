// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "selftests/brtype/harness/thread.h"

void *thread__add_storage(struct brt_thread *thread)
{
	const struct brt_limits limits = { TEST_MAX_BLOCKS, 512 };
	u8 *storage;

	if (posix_memalign((void **)&storage, BRT_WORKSPACE_ALIGN,
			   TEST_CACHE_SIZE + brt_memory_size(&limits)))
		abort();
	thread->cache = memset(storage, 0, TEST_CACHE_SIZE);
	thread->cache_size = TEST_CACHE_SIZE;
	thread->cache_used = 0;
	brt_memory_init(&thread->mem, storage + TEST_CACHE_SIZE, &limits);
	return storage;
}

void thread__run(struct brt_thread *thread, const struct brt_filter *filter, unsigned int depth,
		 struct test_stack *stack)
{
	struct brt_stack result = { stack->entries };

	brt_thread_run(thread, &(struct brt_request){ *filter, depth, brt_usual_work(depth) },
		       &result);
	stack->stop = result.stop;
	stack->nr = result.nr;
}
