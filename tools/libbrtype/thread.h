/* SPDX-License-Identifier: GPL-2.0 */
/* The threads that the library knows, each with a clock and a stack for the clock's signal. */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_THREAD_H
#define BRTYPE_TOOLS_LIBBRTYPE_THREAD_H

#include <signal.h>
#include <stdatomic.h>

#include "tools/libbrtype/clock.h"

/**
 * struct thread - it lies above its signal stack, and is used again for later threads
 * @next: in the list of all, which only grows
 * @is_taken: a thread has it, or is about to
 * @tid: 0 unless that thread runs
 * @clock: sends the signal
 * @stack_is_small: the program has given it a signal stack that may not hold our frame
 * @rested: when the time of the last sample has been made up for
 * @start: the program's function for the new thread
 * @arg: for @start
 */
struct thread {
	struct thread *next;
	atomic_bool is_taken;
	atomic_int tid;
	struct thread_clock clock;
	bool stack_is_small;
	u64 rested;
	void *(*start)(void *arg);
	void *arg;
};

/* Take in the calling thread. */
void threads__init(void);

/* Return NULL if the next thread is to be left alone. */
struct thread *thread__new(void *(*start)(void *arg), void *arg);

/* The function to start a thread with */
void *thread__run(void *thread);

/* The thread could not be started. */
void thread__delete(struct thread *thread);

/* Safe in a handler. It returns NULL for a thread that the library has not seen start. */
struct thread *thread__current(void);

/* sigaltstack() has succeeded. Make it seem as if the thread had had no stack of ours. */
void thread__hide_stack(const stack_t *new, stack_t *old);

/* The thread has set its signal mask without libc, which would have left our signal open. */
void thread__check_mask(void);

void threads__start_clocks(void);
void threads__stop_clocks(void);
void threads__after_fork(void);

#endif /* BRTYPE_TOOLS_LIBBRTYPE_THREAD_H */
