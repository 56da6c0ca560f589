/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The threads that have a clock. The kernel's signal stack for each is the library's, so that a
 * tick writes to no memory of the program's. The one that the program has set is kept in a copy.
 */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_THREAD_H
#define BRTYPE_TOOLS_LIBBRTYPE_THREAD_H

#include <signal.h>
#include <stdatomic.h>

#include "tools/libbrtype/clock.h"

/**
 * struct thread - it lies at the top of its signal stack, and is used again for later threads
 * @stack: the start of that
 * @next: in the list of all, which only grows
 * @tid: of the thread that has it, or THREAD_*
 * @has_left: the kernel has the program's signal stack again
 * @clock: sends the signal
 * @programs_stack: as the program has set it
 * @start: the program's function for the new thread
 * @arg: for @start
 */
struct thread {
	void *stack;
	struct thread *next;
	atomic_int tid;
	bool has_left;
	struct thread_clock clock;
	stack_t programs_stack;
	void *(*start)(void *arg);
	void *arg;
} __aligned(64);

/* These are for a thread that is inside the gate, or is closing it. */

/* Take in the calling thread. */
void threads__start(void);

/* Stop all clocks. Return true if no thread has a stack of the library's any more. */
bool threads__stop(void);

void threads__after_fork(void);

void thread__stop_clock(struct thread *thread);

/* These may be called at any time. */

/* Return NULL if the next thread is to be left alone. */
struct thread *thread__new(void *(*start)(void *arg), void *arg);

/* The function to start a thread with */
void *thread__run(void *thread);

/* The thread could not be started. */
void thread__delete(struct thread *thread);

/* Return NULL unless @stack, the kernel's signal stack for a thread, is the library's. */
struct thread *thread__of_stack(const stack_t *stack);

/* Stop the caller's clock and give the kernel @stack. All signals are blocked. */
void thread__leave(struct thread *thread, const stack_t *stack);

/* Do what sigaltstack() does without the library. Return 0 or a negative errno. */
long threads__sigaltstack(const stack_t *new, stack_t *old);

#endif /* BRTYPE_TOOLS_LIBBRTYPE_THREAD_H */
