/* SPDX-License-Identifier: GPL-2.0 */
/* The part of the library that depends on the CPU. Each CPU's folder implements it. */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_CPU_H
#define BRTYPE_TOOLS_LIBBRTYPE_CPU_H

#include <sys/syscall.h>
#include <ucontext.h>

#include "lib/lookahead.h"

#ifdef __x86_64__
#include "arch/x86/lookahead.h"

struct interrupted {
	struct x86_user_regs regs;
	const void *vectors;
};
#else
#include "arch/arm64/lookahead.h"

struct interrupted {
	struct arm64_user_regs regs;
	const void *vectors;
	struct arm64_vector_state copy;
};
#endif

/* It returns a negative errno, and touches neither errno nor anything else of libc's. */
long cpu__syscall(long nr, long a, long b, long c, long d, long e, long f);

#define SYS_ARGS(nr, a, b, c, d, e, f, ...) \
	nr, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)
#define sys(name, ...) cpu__syscall(SYS_ARGS(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0))

/* Call this outside a handler. It returns false if the thread has a shadow stack. */
bool cpu__init(void);

void cpu__describe(struct brt_cpu *cpu);
void cpu__copy_state(struct interrupted *state, const ucontext_t *context);
void cpu__call_on_stack(void (*function)(void *arg), void *arg, void *top);

/* Where a signal handler returns to */
void cpu__sigreturn(void);

#endif /* BRTYPE_TOOLS_LIBBRTYPE_CPU_H */
