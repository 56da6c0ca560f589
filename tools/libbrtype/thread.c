// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "tools/libbrtype/cpu.h"
#include "tools/libbrtype/process.h"
#include "tools/libbrtype/sample.h"
#include "tools/libbrtype/thread.h"

/* The program's own handlers run here too if they ask for such a stack. Few pages are touched. */
#define STACK_SIZE (256 * 1024UL)

/* What our handler needs before it moves to a workspace */
#define HANDLER_STACK 512

#define NR_HINTS 1024

static struct thread *_Atomic all;
static struct thread *_Atomic hints[NR_HINTS];
static pthread_key_t key;
static bool has_key;
static size_t frame_size;

static stack_t stack_of(const struct thread *thread)
{
	return (stack_t){ .ss_sp = (u8 *)thread - STACK_SIZE, .ss_size = STACK_SIZE };
}

static struct thread *take_thread(void)
{
	struct thread *thread;
	long area;

	for (thread = all; thread; thread = thread->next)
		if (!thread->is_taken && !atomic_exchange(&thread->is_taken, true))
			return thread;
	area = sys(mmap, NULL, STACK_SIZE + 2 * process.page_size, PROT_READ | PROT_WRITE,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
	if (area < 0)
		return NULL;
	/* Neighbouring areas merge, and a huge page would make them all resident. */
	sys(madvise, area, STACK_SIZE + 2 * process.page_size, MADV_NOHUGEPAGE);
	thread = (struct thread *)(area + STACK_SIZE);
	thread->clock.page = (u8 *)thread + process.page_size;
	thread->is_taken = true;
	thread->next = all;
	while (!atomic_compare_exchange_weak(&all, &thread->next, thread))
		;
	sample__add_workspace();
	return thread;
}

struct thread *thread__current(void)
{
	int tid = (int)sys(gettid);
	struct thread *thread = hints[tid % NR_HINTS];

	if (thread && thread->tid == tid)
		return thread;
	for (thread = all; thread && thread->tid != tid; thread = thread->next)
		;
	hints[tid % NR_HINTS] = thread;
	return thread;
}

/* Our frame may come on top of one of the program's. */
static void use_stack(struct thread *thread, const stack_t *own)
{
	stack_t ours = stack_of(thread);
	bool has_own = !(own->ss_flags & SS_DISABLE);

	thread->stack_is_small = has_own && own->ss_size < 2 * frame_size + HANDLER_STACK;
	if (!has_own)
		sys(sigaltstack, &ours, NULL);
	if (thread->stack_is_small)
		thread_clock__stop(&thread->clock, thread->tid);
	else if (process__is_sampling())
		thread_clock__start(&thread->clock, thread->tid);
}

static void begin(struct thread *thread)
{
	stack_t own = {};

	thread->tid = (int)sys(gettid);
	thread->rested = 0;
	pthread_setspecific(key, thread);
	sys(sigaltstack, NULL, &own);
	use_stack(thread, &own);
}

static void end(void *arg)
{
	struct thread *thread = arg;
	stack_t now = {};

	if (!process__enter())
		return;
	thread_clock__stop(&thread->clock, atomic_exchange(&thread->tid, 0));
	sys(sigaltstack, NULL, &now);
	if (now.ss_sp != stack_of(thread).ss_sp ||
	    !sys(sigaltstack, &(stack_t){ .ss_flags = SS_DISABLE }, NULL))
		thread__delete(thread);
	process__exit();
}

void threads__init(void)
{
	struct thread *thread;

	/* Kernels that do not tell have no larger frame than this. */
	frame_size = getauxval(AT_MINSIGSTKSZ) ?: 4096;
	has_key = !pthread_key_create(&key, end);
	thread = has_key ? take_thread() : NULL;
	if (thread)
		begin(thread);
}

struct thread *thread__new(void *(*start)(void *arg), void *arg)
{
	struct thread *thread = NULL;

	if (!has_key || !process__enter())
		return NULL;
	if (sys(getpid) == process.pid)
		thread = take_thread();
	if (thread) {
		thread->start = start;
		thread->arg = arg;
		sample__before_thread();
	}
	process__exit();
	return thread;
}

void *thread__run(void *arg)
{
	struct thread *thread = arg;

	if (process__enter()) {
		/* The creator may not get to that before our first tick. */
		sample__keep_handler();
		begin(thread);
		process__exit();
	}
	return thread->start(thread->arg);
}

void thread__delete(struct thread *thread)
{
	thread->is_taken = false;
}

void thread__hide_stack(const stack_t *new, stack_t *old)
{
	struct thread *thread = has_key ? pthread_getspecific(key) : NULL;

	if (thread && old && old->ss_sp == stack_of(thread).ss_sp)
		*old = (stack_t){ .ss_flags = SS_DISABLE };
	if (!thread || !new || !process__enter())
		return;
	if (sys(gettid) == thread->tid)
		use_stack(thread, new);
	process__exit();
}

void thread__check_mask(void)
{
	struct thread *thread = has_key ? pthread_getspecific(key) : NULL;
	u64 mask = 0;

	if (!thread || !process__enter())
		return;
	if (process__is_sampling() && !sys(rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof(mask)) &&
	    (mask & CLOCK_SIGSET) && sys(gettid) == thread->tid)
		thread_clock__stop(&thread->clock, thread->tid);
	process__exit();
}

void threads__start_clocks(void)
{
	struct thread *thread;

	for (thread = all; thread; thread = thread->next)
		if (thread->tid && !thread->stack_is_small)
			thread_clock__start(&thread->clock, thread->tid);
}

void threads__stop_clocks(void)
{
	struct thread *thread;

	for (thread = all; thread; thread = thread->next)
		thread_clock__stop(&thread->clock, thread->tid);
}

/* The child has the signal stack of the thread that forked, and no clock. */
void threads__after_fork(void)
{
	struct thread *thread, *self = has_key ? pthread_getspecific(key) : NULL;

	for (thread = all; thread; thread = thread->next) {
		thread_clock__forget(&thread->clock);
		thread->tid = thread == self ? process.pid : 0;
		thread->is_taken = thread == self;
	}
	if (process__is_sampling())
		threads__start_clocks();
}
