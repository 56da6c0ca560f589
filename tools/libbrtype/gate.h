/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The library makes system calls of its own only between gate__enter() and gate__exit(). The
 * gate is closed before the program does anything that could make one of them harmful.
 */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_GATE_H
#define BRTYPE_TOOLS_LIBBRTYPE_GATE_H

#include "lib/base.h"

/* Return false if that cannot be done. A child of any kind of fork finds it closed. */
bool gate__open(void);

/*
 * Return false if it is closed. Otherwise all signals are blocked until the exit, which restores
 * the @mask. That is NULL in a handler that has them blocked already.
 */
bool gate__enter(u64 *mask);
void gate__exit(const u64 *mask);

/*
 * Close it, wait until no thread is inside, and call @last with all signals blocked. It returns
 * only when that is over, in whichever thread. A child of vfork() cannot close its parent's.
 */
void gate__close(void (*last)(void));

/* Close it with no system call. */
void gate__abandon(void);

bool gate__is_open(void);

/* Whether the caller is a child of vfork(), which shares the library's state with its parent */
bool gate__is_parents(void);

/* The process that has opened it */
int gate__pid(void);

#endif /* BRTYPE_TOOLS_LIBBRTYPE_GATE_H */
