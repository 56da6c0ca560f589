// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <sys/mman.h>

#include "tools/libbrtype/client.h"
#include "tools/libbrtype/cpu.h"
#include "tools/libbrtype/gate.h"
#include "tools/libbrtype/symbols.h"
#include "tools/libbrtype/thread.h"

/* Go wants as much if it finds a signal stack. A tick touches one or two pages. */
#define MIN_AREA_SIZE (32 * 1024ULL)

/* Each takes a queued signal and a mapping. Further threads are left to ptrace. */
#define MAX_THREADS (CHANNEL_MIN_SIGPENDING / 2)

/* The library does not see a thread end. It looks at so many before it maps another stack. */
#define MAX_LOOKS 8

#define THREAD_FREE	0
#define THREAD_STARTING (-1)

static struct thread *_Atomic all, *_Atomic next_look;
static atomic_uint nr_threads;
static size_t area_size;

static stack_t stack_of(const struct thread *thread)
{
	return (stack_t){ .ss_sp = thread->stack, .ss_size = area_size - sizeof(*thread) };
}

struct thread *thread__of_stack(const stack_t *stack)
{
	struct thread *thread = (struct thread *)((u8 *)stack->ss_sp + stack->ss_size);

	if (!area_size || stack->ss_size != area_size - sizeof(*thread))
		return NULL;
	return thread->stack == stack->ss_sp ? thread : NULL;
}

static struct thread *own_thread(void)
{
	stack_t stack = {};

	sys(sigaltstack, NULL, &stack);
	return thread__of_stack(&stack);
}

static void start_clock(struct thread *thread)
{
	if (thread_clock__start(&thread->clock, thread->tid, client__period()))
		client__mark(thread->tid, true);
}

void thread__stop_clock(struct thread *thread)
{
	if (thread->clock.period)
		client__mark(thread->tid, false);
	thread_clock__stop(&thread->clock);
}

static bool is_alive(int tid)
{
	return tid == THREAD_STARTING || (tid && sys(tgkill, gate__pid(), tid, 0) != -ESRCH);
}

static struct thread *reuse_thread(void)
{
	unsigned int i;

	for (i = 0; i < min(nr_threads, (unsigned int)MAX_LOOKS) && all; i++) {
		struct thread *thread = atomic_load(&next_look) ?: atomic_load(&all);
		int tid = thread->tid;

		next_look = thread->next;
		if (!is_alive(tid) &&
		    atomic_compare_exchange_strong(&thread->tid, &tid, THREAD_STARTING)) {
			thread_clock__stop(&thread->clock);
			return thread;
		}
	}
	return NULL;
}

static struct thread *take_thread(void)
{
	struct thread *thread = reuse_thread();
	long area;

	if (thread || nr_threads >= MAX_THREADS)
		return thread;
	area = sys(mmap, NULL, area_size, PROT_READ | PROT_WRITE,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
	if (area < 0)
		return NULL;
	thread = (struct thread *)(area + area_size) - 1;
	thread->stack = (void *)area;
	thread->tid = THREAD_STARTING;
	thread->next = all;
	while (!atomic_compare_exchange_weak(&all, &thread->next, thread))
		;
	nr_threads++;
	return thread;
}

/* Return false if the thread is running on a signal stack. */
static bool begin(struct thread *thread)
{
	const stack_t stack = stack_of(thread);
	bool has_begun = !sys(sigaltstack, &stack, &thread->programs_stack);

	thread->has_left = false;
	thread->tid = has_begun ? (int)sys(gettid) : THREAD_FREE;
	return has_begun;
}

void threads__start(void)
{
	struct thread *thread;

	/* SVE and AMX make the kernel's frame large. */
	for (area_size = MIN_AREA_SIZE; area_size < 2 * symbols__auxval(AT_MINSIGSTKSZ);)
		area_size *= 2;
	thread = own_thread();
	if (thread || ((thread = take_thread()) && begin(thread)))
		start_clock(thread);
}

bool threads__stop(void)
{
	struct thread *thread, *own = own_thread();
	bool are_gone = true;

	if (own && !sys(sigaltstack, &own->programs_stack, NULL))
		own->has_left = true;
	for (thread = all; thread; thread = thread->next) {
		thread__stop_clock(thread);
		are_gone &= thread->has_left || thread->tid <= 0 || !is_alive(thread->tid);
	}
	return are_gone;
}

/* The child has the signal stack of the thread that forked, and no clock. */
void threads__after_fork(void)
{
	struct thread *thread, *own = own_thread();

	for (thread = all; thread; thread = thread->next) {
		thread->clock.period = 0;
		thread->tid = thread == own ? gate__pid() : THREAD_FREE;
	}
	if (own)
		start_clock(own);
}

struct thread *thread__new(void *(*start)(void *arg), void *arg)
{
	struct thread *thread;
	u64 mask;

	if (!gate__enter(&mask))
		return NULL;
	thread = take_thread();
	if (thread) {
		thread->start = start;
		thread->arg = arg;
	}
	gate__exit(&mask);
	return thread;
}

/* glibc's helper threads, and so their children, have our signal blocked. */
static __attribute__((noinline)) void begin_new(struct thread *thread)
{
	u64 mask;

	if (!gate__enter(&mask)) {
		thread__delete(thread);
		return;
	}
	if (mask & CLOCK_SIGSET)
		thread__delete(thread);
	else if (begin(thread))
		start_clock(thread);
	gate__exit(&mask);
}

/* It ends in a jump, so that the program's backtraces do not show it. */
void *thread__run(void *arg)
{
	struct thread *thread = arg;
	void *(*start)(void *arg) = thread->start;

	arg = thread->arg;
	begin_new(thread);
	return start(arg);
}

void thread__delete(struct thread *thread)
{
	thread->tid = THREAD_FREE;
}

void thread__leave(struct thread *thread, const stack_t *stack)
{
	if (!gate__is_parents()) {
		if (gate__enter(NULL)) {
			thread__stop_clock(thread);
			gate__exit(NULL);
		}
		thread->has_left = true;
	}
	sys(sigaltstack, stack, NULL);
}

/* The kernel judges the call itself, with the program's stack in place for that moment. */
long threads__sigaltstack(const stack_t *new, stack_t *old)
{
	struct thread *thread = area_size ? own_thread() : NULL;
	bool stays;
	stack_t ours;
	long result;
	u64 mask;

	if (!thread)
		return sys(sigaltstack, new, old);
	stays = !gate__is_parents() && gate__enter(&mask);
	sys(sigaltstack, &thread->programs_stack, NULL);
	result = sys(sigaltstack, new, old);
	if (stays) {
		ours = stack_of(thread);
		if (sys(sigaltstack, &ours, &thread->programs_stack)) {
			thread__stop_clock(thread);
			thread->has_left = true;
		}
		gate__exit(&mask);
	}
	return result;
}
