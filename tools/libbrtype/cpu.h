/* SPDX-License-Identifier: GPL-2.0 */
/* The part of the library that depends on the CPU. Each CPU's folder implements it. */
#ifndef BRTYPE_TOOLS_LIBBRTYPE_CPU_H
#define BRTYPE_TOOLS_LIBBRTYPE_CPU_H

#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "tools/libbrtype/channel.h"

typedef void handler_fn(int signal, siginfo_t *info, void *context);

/* A handler's arguments, and where it returns to */
struct signal_frame {
	int signal;
	siginfo_t *info;
	ucontext_t *context;
	void *restorer;
};

/* It returns a negative errno, and touches neither errno nor anything else of libc's. */
long cpu__syscall(long nr, long a, long b, long c, long d, long e, long f);

#define SYS_ARGS(nr, a, b, c, d, e, f, ...) \
	nr, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)
#define sys(name, ...) cpu__syscall(SYS_ARGS(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0))

/* Call this outside a handler. It returns false if the thread has a shadow stack. */
bool cpu__init(void);

/* Call @ask with the interrupted thread's state, and return its result. */
int cpu__with_tick(const ucontext_t *context, int (*ask)(const struct tick *tick, void *arg),
		   void *arg);

/* The interrupted code keeps nothing on its stack below this address. */
u8 *cpu__free_stack(const ucontext_t *context);

/* The lowest address of a frame that the kernel has built */
u8 *cpu__frame_start(const struct signal_frame *frame);

/* Enter @handler as the kernel does, for a @frame that was copied by @distance and ends at @top. */
_Noreturn void cpu__enter_copy(const struct signal_frame *frame, long distance, u8 *top,
			       handler_fn *handler);

/* Where a signal handler returns to */
void cpu__sigreturn(void);

#endif /* BRTYPE_TOOLS_LIBBRTYPE_CPU_H */
