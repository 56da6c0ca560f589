// SPDX-License-Identifier: GPL-2.0
/*
 * The functions of libc that the library must see. Each goes on to the next of its name, which
 * may be a sanitizer's. They are defined under other names, since their prototypes vary.
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <threads.h>

#include "tools/libbrtype/code.h"
#include "tools/libbrtype/cpu.h"
#include "tools/libbrtype/process.h"
#include "tools/libbrtype/sample.h"
#include "tools/libbrtype/thread.h"

/* Each of these takes up to six words, and does nothing but make the system call of its name. */
#define FOR_EACH_CALL(action)                                                                     \
	action(mmap, mmap) action(mmap64, mmap) action(munmap, munmap) action(mprotect, mprotect) \
		action(pkey_mprotect, pkey_mprotect) action(prctl, prctl)                         \
			action(sigaltstack, sigaltstack)

typedef long call_fn(long a, long b, long c, long d, long e, long f);

#define DECLARE_NEXT(name, nr) static call_fn *next_##name;
FOR_EACH_CALL(DECLARE_NEXT)

static long (*next_syscall)(long nr, long a, long b, long c, long d, long e, long f);

/* dlsym() may allocate, and an allocator maps memory. So until now, calls go to the kernel. */
static __attribute__((constructor(101))) void find_next(void)
{
#define FIND_NEXT(name, nr) next_##name = dlsym(RTLD_NEXT, #name);
	FOR_EACH_CALL(FIND_NEXT)
	next_syscall = dlsym(RTLD_NEXT, "syscall");
}

static long call_kernel(long nr, long a, long b, long c, long d, long e, long f)
{
	long result = cpu__syscall(nr, a, b, c, d, e, f);

	if (result >= 0 || result < -4095)
		return result;
	errno = (int)-result;
	return -1;
}

/*
 * A seccomp filter may kill the process for our system calls. With a userfaultfd, we could wait
 * for a fault that the interrupted thread has to serve. Without our handler, our signal is fatal.
 */
static __always_inline bool is_too_risky(long nr, long a, long b)
{
	return nr == SYS_seccomp || (nr == SYS_prctl && (int)a == PR_SET_SECCOMP) ||
	       nr == SYS_userfaultfd || (nr == SYS_rt_sigaction && (int)a == CLOCK_SIGNAL && b);
}

static __always_inline bool changes_mappings(long nr)
{
	return nr == SYS_mmap || nr == SYS_munmap || nr == SYS_mprotect || nr == SYS_pkey_mprotect;
}

/* It is called before the change for our own sake, and after it for other threads'. */
static __always_inline void note_mappings(long nr, long start, long size, long flags)
{
	if (!changes_mappings(nr))
		return;
	if (nr == SYS_mmap && (flags & MAP_SHARED))
		code__expire();
	else if (nr != SYS_mmap || (flags & MAP_FIXED))
		code__expire_range(start, size);
}

static __always_inline long watch(long nr, call_fn *next, long a, long b, long c, long d, long e,
				  long f)
{
	stack_t new;
	long result;

	if (is_too_risky(nr, a, b))
		process__give_up();
	note_mappings(nr, a, b, d);
	result = next ? next(a, b, c, d, e, f) : call_kernel(nr, a, b, c, d, e, f);
	note_mappings(nr, a, b, d);
	if (nr == SYS_sigaltstack && !(int)result) {
		sys(sigaltstack, NULL, &new);
		thread__hide_stack(a ? &new : NULL, (stack_t *)b);
	}
	if (nr == SYS_rt_sigprocmask && b && !result)
		thread__check_mask();
	return result;
}

#define DEFINE_CALL(name, nr)                                             \
	EXPORTED call_fn watch_##name asm(#name);                         \
	long watch_##name(long a, long b, long c, long d, long e, long f) \
	{                                                                 \
		return watch(SYS_##nr, next_##name, a, b, c, d, e, f);    \
	}
FOR_EACH_CALL(DEFINE_CALL)

EXPORTED long watch_syscall(long nr, long a, long b, long c, long d, long e, long f) asm("syscall");
long watch_syscall(long nr, long a, long b, long c, long d, long e, long f)
{
	if (is_too_risky(nr, a, b) || changes_mappings(nr) || nr == SYS_sigaltstack ||
	    nr == SYS_rt_sigprocmask || !next_syscall)
		return watch(nr, NULL, a, b, c, d, e, f);
	return next_syscall(nr, a, b, c, d, e, f);
}

/* Another library of the same name may come to lie at the same place. */
EXPORTED int watch_dlclose(void *handle) asm("dlclose");
int watch_dlclose(void *handle)
{
	int result = ((typeof(dlclose) *)dlsym(RTLD_NEXT, "dlclose"))(handle);

	code__expire();
	return result;
}

static void after_create(struct thread *thread, bool has_started)
{
	if (thread && !has_started)
		thread__delete(thread);
	if (process__enter()) {
		sample__keep_handler();
		process__exit();
	}
}

/* The constructor of another library may call it before ours has run. */
EXPORTED typeof(pthread_create) watch_pthread_create asm("pthread_create");
int watch_pthread_create(pthread_t *id, const pthread_attr_t *attr, void *(*start)(void *),
			 void *arg)
{
	static typeof(pthread_create) *_Atomic next;
	struct thread *thread;
	int err;

	process__init();
	if (!next)
		next = dlsym(RTLD_NEXT, "pthread_create");
	thread = thread__new(start, arg);
	err = thread ? next(id, attr, thread__run, thread) : next(id, attr, start, arg);
	after_create(thread, !err);
	return err;
}

/* The two kinds of function differ only in the width of their result. */
EXPORTED typeof(thrd_create) watch_thrd_create asm("thrd_create");
int watch_thrd_create(thrd_t *id, thrd_start_t start, void *arg)
{
	typeof(thrd_create) *next = dlsym(RTLD_NEXT, "thrd_create");
	struct thread *thread;
	int result;

	process__init();
	thread = thread__new((void *)start, arg);
	result = thread ? next(id, (void *)thread__run, thread) : next(id, start, arg);
	after_create(thread, result == thrd_success);
	return result;
}

/* Otherwise gcc's AddressSanitizer refuses to start after another library. */
EXPORTED const char *asan_options(void) asm("__asan_default_options");
const char *asan_options(void)
{
	return "verify_asan_link_order=0";
}
