/* SPDX-License-Identifier: GPL-2.0 */
/* What the look-ahead source needs of a CPU. kernel/CPU/thread.c provides it. */
#ifndef BRTYPE_KERNEL_THREAD_H
#define BRTYPE_KERNEL_THREAD_H

#include <linux/pgtable.h>
#include <linux/ptrace.h>

#include "lib/lookahead.h"

/* Called once, at load. */
void brt_arch_thread_probe(void);

/* The size of one CPU's workspace. It is page-aligned, and zeroed when it is allocated. */
extern const size_t brt_arch_workspace_size;

/*
 * The next two are called in the timer interrupt, which has come straight
 * from the current thread's user code.
 */

/* Set up a thread in @workspace from @regs, or return NULL if its mode has no model. */
struct brt_thread *brt_arch_thread_init(void *workspace, struct pt_regs *regs,
					struct brt_reader *reader);

/* Save the live vector registers in @workspace, as brt_reader.vector_state describes. */
const void *brt_arch_vector_state(void *workspace);

bool brt_arch_pte_user_exec(pte_t pte);

#endif /* BRTYPE_KERNEL_THREAD_H */
