// SPDX-License-Identifier: GPL-2.0
/*
 * The functions of libc that the library must see. The recorder admits only code that makes no
 * system call by itself, so these are all the ways to what could make a tick harmful.
 *
 * They are defined under other names, since their prototypes vary. Most end in a jump to the next
 * function of their name, which then sees the program as its caller.
 */
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <threads.h>

#include "tools/libbrtype/cpu.h"
#include "tools/libbrtype/gate.h"
#include "tools/libbrtype/handlers.h"
#include "tools/libbrtype/process.h"
#include "tools/libbrtype/symbols.h"
#include "tools/libbrtype/thread.h"

/* The recorder traces a thread for less than this many milliseconds, unless it is starved. */
#define MAX_PTRACE_TRIES 250

/* The headers of Linux 5.10 have no names for these. */
#define SET_SYSCALL_USER_DISPATCH 59
#define NR_LANDLOCK_RESTRICT_SELF 446
#define IOCTL_NEW_USERFAULTFD	  0xaa00

#ifdef __x86_64__
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

typedef long call_fn(long a, long b, long c, long d, long e, long f);

static long fail(long error)
{
	errno = (int)error;
	return -1;
}

/* A program that probes for a function finds ours, although its glibc may have none. */
static long lack(void)
{
	return fail(ENOSYS);
}

static void *find_next(void *_Atomic *known, const char *name)
{
	if (!*known)
		*known = symbols__next(name) ?: (void *)lack;
	return *known;
}

#define NEXT(name)                          \
	({                                  \
		static void *_Atomic known; \
		find_next(&known, #name);   \
	})

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_WRAPPER(name)                     \
	EXPORTED call_fn wrap_##name asm(#name); \
	long wrap_##name(long a, long b, long c, long d, long e, long f)

/*
 * Before glibc 2.34, code learns whether libpthread or libdl is loaded from a weak reference to
 * a function there. Such a reference has no version, and so does not find these.
 */
#define DEFINE_VERSIONED_WRAPPER(name)                                 \
	asm(".symver versioned_" #name ", " #name "@" FIRST_GLIBC "\n" \
	    ".symver versioned_" #name ", " #name "@GLIBC_2.34");      \
	DEFINE_WRAPPER(versioned_##name)
/* NOLINTEND(bugprone-macro-parentheses) */

#define CALL_NEXT(name) ((call_fn *)NEXT(name))(a, b, c, d, e, f)

#define BEFORE(name, action)            \
	DEFINE_WRAPPER(name)            \
	{                               \
		action;                 \
		return CALL_NEXT(name); \
	}

#define CALLER __builtin_return_address(0)

/* What limits the library limits it in the programs that this one starts, too. */
static void give_up_for_all(void)
{
	process__give_up();
	process__withdraw();
}

static void before_filter(void)
{
	give_up_for_all();
	handlers__expect_filter();
}

/* The dynamic linker would complain of a library that is no longer in reach. */
static void before_unshare(long flags)
{
	if (flags & CLONE_NEWNS)
		process__withdraw();
}

static void before_limit(int resource, long new_limit)
{
	if (new_limit &&
	    (resource == RLIMIT_AS || resource == RLIMIT_DATA || resource == RLIMIT_SIGPENDING))
		give_up_for_all();
}

static void before_protection(int protection, const void *caller)
{
	if (protection & PROT_EXEC)
		process__check_generator(caller);
}

static void before_prctl(int option)
{
	if (option == PR_SET_SECCOMP || option == SET_SYSCALL_USER_DISPATCH)
		before_filter();
	else if (option == PR_SET_DUMPABLE)
		process__before_closing();
}

static void before_ioctl(unsigned int request)
{
	if (request == IOCTL_NEW_USERFAULTFD)
		process__give_up();
}

static void before_syscall(long nr, long a, long b, long c, const void *caller)
{
	switch (nr) {
	case SYS_prctl:
		return before_prctl((int)a);
	case SYS_setrlimit:
		return before_limit((int)a, b);
	case SYS_prlimit64:
		return before_limit((int)b, c);
	case SYS_mmap:
	case SYS_mprotect:
		return before_protection((int)c, caller);
	case SYS_seccomp:
		return before_filter();
	case SYS_ptrace:
		return give_up_for_all();
	case SYS_mlockall:
	case SYS_pkey_mprotect:
	case SYS_userfaultfd:
		return process__give_up();
	case SYS_ioctl:
		return before_ioctl((unsigned int)b);
	case SYS_unshare:
	case SYS_clone:
		return before_unshare(a);
	case NR_LANDLOCK_RESTRICT_SELF:
	case SYS_setns:
	case SYS_chroot:
	case SYS_pivot_root:
		return process__withdraw();
	case SYS_rt_sigprocmask:
		/* Some libraries probe an address with a call that is sure to fail. */
		if (b && ((int)a == SIG_BLOCK || (int)a == SIG_SETMASK))
			process__give_up();
		return;
	case SYS_rt_sigaction:
	case SYS_sigaltstack:
		return process__give_up_on_unseen_calls();
	}
}

/* Asked for one object's definition, or for the next, dlsym() finds libc's own. */
static void before_lookup(const void *handle, const char *name)
{
	static const char *const names[] = { "ioctl",	  "mlockall",	   "mmap",
					     "mprotect",  "pkey_mprotect", "prctl",
					     "prlimit",	  "ptrace",	   "setrlimit",
					     "sigaction", "sigaltstack",   "syscall" };
	size_t i;

	for (i = 0; handle != RTLD_DEFAULT && i < ARRAY_SIZE(names); i++)
		if (!strcmp(names[i], name))
			process__give_up_on_unseen_calls();
}

/* GNU make sets the ids that it has already. */
static void before_new_id(long id, unsigned long own_id_type)
{
	if ((int)id == -1 || (u32)id == symbols__auxval(own_id_type))
		return;
	process__before_closing();
	if (own_id_type == AT_UID)
		process__withdraw();
}

/* clang-format off */
BEFORE(prctl,		before_prctl((int)a))
BEFORE(ioctl,		before_ioctl((unsigned int)b))
BEFORE(setrlimit,	before_limit((int)a, b))
BEFORE(setrlimit64,	before_limit((int)a, b))
BEFORE(prlimit,		before_limit((int)b, c))
BEFORE(prlimit64,	before_limit((int)b, c))
BEFORE(mmap,		before_protection((int)c, CALLER))
BEFORE(mmap64,		before_protection((int)c, CALLER))
BEFORE(mprotect,	before_protection((int)c, CALLER))
BEFORE(mlockall,	process__give_up())
BEFORE(pkey_mprotect,	process__give_up())
BEFORE(dlmopen,		process__give_up_on_unseen_calls())
BEFORE(dlsym,		before_lookup((void *)a, (char *)b))
BEFORE(dlvsym,		before_lookup((void *)a, (char *)b))
BEFORE(execve,		process__before_exec((char **)c))
BEFORE(unshare,		before_unshare(a))
BEFORE(setns,		process__withdraw())
BEFORE(mount,		process__withdraw())
BEFORE(chroot,		process__withdraw())
BEFORE(pivot_root,	process__withdraw())
BEFORE(setuid,		before_new_id(a, AT_UID))
BEFORE(setreuid,	before_new_id(a, AT_UID); before_new_id(b, AT_EUID))
BEFORE(setresuid,	before_new_id(a, AT_UID); before_new_id(b, AT_EUID))
BEFORE(seteuid,		before_new_id(a, AT_EUID))
BEFORE(setgid,		before_new_id(a, AT_EGID))
BEFORE(setegid,		before_new_id(a, AT_EGID))
BEFORE(setregid,	before_new_id(b, AT_EGID))
BEFORE(setresgid,	before_new_id(b, AT_EGID))
/* clang-format on */

EXPORTED long wrap_syscall(long nr, long a, long b, long c, long d, long e, long f) asm("syscall");
long wrap_syscall(long nr, long a, long b, long c, long d, long e, long f)
{
	before_syscall(nr, a, b, c, CALLER);
	return ((typeof(wrap_syscall) *)NEXT(syscall))(nr, a, b, c, d, e, f);
}

/* A thread has one tracer at a time. */
DEFINE_WRAPPER(ptrace)
{
	static const struct timespec pause = { .tv_nsec = NSEC_PER_MSEC };
	int tries = MAX_PTRACE_TRIES;
	long result;

	if (!process__may_compete_with_recorder())
		give_up_for_all();
	if (!process__may_compete_with_recorder() ||
	    ((int)a != PTRACE_TRACEME && (int)a != PTRACE_ATTACH && (int)a != PTRACE_SEIZE))
		return CALL_NEXT(ptrace);
	while ((result = CALL_NEXT(ptrace)) && errno == EPERM && --tries)
		sys(clock_nanosleep, CLOCK_MONOTONIC, 0, &pause, NULL);
	return result;
}

DEFINE_WRAPPER(sigaltstack)
{
	long result;

	if (a)
		handlers__expect_stacks();
	result = threads__sigaltstack((stack_t *)a, (stack_t *)b);
	return result ? fail(-result) : 0;
}

#define DEFINE_SIGACTION(name)                                                                    \
	DEFINE_WRAPPER(name)                                                                      \
	{                                                                                         \
		return handlers__sigaction((int)a, (struct sigaction *)b, (struct sigaction *)c); \
	}

#define DEFINE_SIGNAL(name)                                                             \
	DEFINE_WRAPPER(name)                                                            \
	{                                                                               \
		return (long)handlers__replaced((int)a, (sighandler_t)CALL_NEXT(name)); \
	}

/* clang-format off */
DEFINE_SIGACTION(sigaction)
DEFINE_SIGACTION(__sigaction)
DEFINE_SIGNAL(signal)
DEFINE_SIGNAL(sigset)
DEFINE_SIGNAL(bsd_signal)
DEFINE_SIGNAL(sysv_signal)
DEFINE_SIGNAL(__sysv_signal)
/* clang-format on */

DEFINE_VERSIONED_WRAPPER(dlopen)
{
	if (b & RTLD_DEEPBIND)
		process__give_up_on_unseen_calls();
	return CALL_NEXT(dlopen);
}

DEFINE_VERSIONED_WRAPPER(pthread_cancel)
{
	process__give_up();
	return CALL_NEXT(pthread_cancel);
}

DEFINE_VERSIONED_WRAPPER(pthread_create)
{
	struct thread *thread = thread__new((void *)c, (void *)d);
	int err;

	if (!thread)
		return CALL_NEXT(pthread_create);
	c = (long)thread__run;
	d = (long)thread;
	err = (int)CALL_NEXT(pthread_create);
	if (err)
		thread__delete(thread);
	return err;
}

/* The two kinds of function differ only in the width of their result. */
DEFINE_WRAPPER(thrd_create)
{
	struct thread *thread = thread__new((void *)b, (void *)c);
	int result;

	if (!thread)
		return CALL_NEXT(thrd_create);
	b = (long)thread__run;
	c = (long)thread;
	result = (int)CALL_NEXT(thrd_create);
	if (result != thrd_success)
		thread__delete(thread);
	return result;
}

/* Each object's _init() calls this if anything defines it, before the object's constructors. */
EXPORTED void before_constructors(void) asm("__gmon_start__");
void before_constructors(void)
{
	process__check_objects();
}
