// SPDX-License-Identifier: GPL-2.0
/*
 * Programs that confine themselves or their children. Each exits with 0 if all is well. This file
 * calls ptrace() and mlockall() only through syscall(), and makes no call by itself, so the
 * library is admitted.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/filter.h>
#include <linux/seccomp.h>

#include "selftests/brtype/harness/modes.h"

#define BUSY_MS 150
#define NOBODY	65534

static long count;

static void *work(void *arg)
{
	spend_ms(BUSY_MS, busy_work);
	return NULL;
}

static void count_some(void)
{
	for (volatile long i = 0; i < 10000; i++)
		count++;
}

/* The filter allows no clock, so it counts as far as it did before. */
static _Noreturn void count_and_exit(void)
{
	for (volatile long i = 0; i < count; i++)
		;
	syscall(SYS_exit, 0);
	__builtin_unreachable();
}

static const struct sock_fprog *only_exit(void)
{
	static struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};
	static const struct sock_fprog program = { ARRAY_SIZE(code), code };

	spend_ms(BUSY_MS, count_some);
	REQUIRE(!prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L));
	return &program;
}

static int filter_by_prctl(void)
{
	REQUIRE(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, only_exit()));
	count_and_exit();
}

static volatile int step;

static void *count_when_told(void *arg)
{
	for (step = 1; step == 1;)
		;
	count_and_exit();
}

static int filter_all_threads(void)
{
	pthread_t thread;

	REQUIRE(!pthread_create(&thread, NULL, count_when_told, NULL));
	while (!step)
		;
	REQUIRE(!syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
			 only_exit()));
	step = 2;
	count_and_exit();
}

static __thread volatile bool has_faulted;
static u8 *closed_page;

static void open_page(int signal)
{
	has_faulted = !mprotect(closed_page, 1, PROT_READ);
}

static void *fault_when_told(void *arg)
{
	for (step = 1; step == 1;)
		;
	REQUIRE(!*(volatile u8 *)closed_page && has_faulted);
	count_and_exit();
}

/* The handler asks for a signal stack, as all of Python's do, and the thread has the library's. */
static int filter_and_handler(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit, 3, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigreturn, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	pthread_t thread;

	closed_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = open_page, .sa_flags = SA_ONSTACK },
		  NULL);
	REQUIRE(!pthread_create(&thread, NULL, fault_when_told, NULL));
	while (!step)
		;
	work(NULL);
	REQUIRE(!prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L));
	REQUIRE(!syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
			 &(struct sock_fprog){ ARRAY_SIZE(code), code }));
	step = 2;
	count_and_exit();
}

/* As Python's ctypes does */
static int filter_by_lookup(void)
{
	const struct sock_fprog *program = only_exit();
	typeof(prctl) *call = dlsym(dlopen("libc.so.6", RTLD_NOW), "prctl");

	REQUIRE(!call(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program));
	count_and_exit();
}

/* The plug-in's function takes three arguments, and then the number of the call. */
static int filter_by_plugin(void)
{
	const struct sock_fprog *program = only_exit();
	long (*call)(long, long, const void *, long) =
		dlsym(dlopen(mode_args[0], RTLD_NOW), "call");

	REQUIRE(!call(SECCOMP_SET_MODE_FILTER, 0, program, SYS_seccomp));
	count_and_exit();
}

static int filter_by_generated_code(void)
{
#ifdef __x86_64__
	static const u8 code[] = { 0x89, 0xc8, 0x0f, 0x05,
				   0xc3 }; /* mov %ecx, %eax; syscall; ret */
#else
	static const u32 code[] = { 0xaa0303e8, 0xd4000001, 0xd65f03c0 }; /* mov x8, x3; svc; ret */
#endif
	const struct sock_fprog *program = only_exit();
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	long (*call)(long, long, const void *, long) = memcpy(page, code, sizeof(code));

	__builtin___clear_cache(page, page + sizeof(code));
	REQUIRE(!mprotect(page, 1, PROT_READ | PROT_EXEC));
	REQUIRE(!call(SECCOMP_SET_MODE_FILTER, 0, program, SYS_seccomp));
	count_and_exit();
}

/* The command may open files only to read them, as under a judge of contest entries. */
static int read_only(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_readlinkat, 4, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_timer_create, 3, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
		BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_ACCMODE, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	char *environment[4] = {}, **from, **to = environment;

	/* A launcher may have its own copy of the environment. */
	for (from = environ; *from && to < environment + 3; from++)
		if (!strncmp(*from, "LD_PRELOAD=", 11) || !strncmp(*from, "BRTYPE_", 7))
			*to++ = strdup(*from);
	REQUIRE(!prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L));
	REQUIRE(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		       &(struct sock_fprog){ ARRAY_SIZE(code), code }));
	return execvpe(mode_args[0], mode_args, environment);
}

static int trace_me(void)
{
	int status;

	if (!fork()) {
		/* The recorder may be tracing it at this moment. */
		while (syscall(SYS_ptrace, PTRACE_TRACEME, 0, 0, 0))
			REQUIRE(errno == EPERM);
		_exit(!!work(NULL));
	}
	work(NULL);
	return wait(&status) < 0 || status;
}

static void drop_root(void)
{
	REQUIRE(getuid() || (!setgid(NOBODY) && !setuid(NOBODY)));
}

/* The limit is this program's size without the library, and a little more. */
static int lock_memory(void)
{
	work(NULL);
	REQUIRE(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 4 << 20, 4 << 20 }));
	drop_root();
	return (int)syscall(SYS_mlockall, MCL_CURRENT | MCL_FUTURE);
}

static void *wait_for_end(void *arg)
{
	pause();
	return NULL;
}

static int small_threads(void)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 128 * 1024UL);
	for (int i = 0; i < 64; i++)
		REQUIRE(!pthread_create(&thread, &attr, wait_for_end, NULL));
	return !!work(NULL);
}

static int few_signals(void)
{
	timer_t timer;

	REQUIRE(!setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){ 512, 512 }));
	for (int i = 0; i < 8; i++)
		small_threads();
	return timer_create(CLOCK_MONOTONIC, NULL, &timer);
}

static int worker(void)
{
	drop_root();
	REQUIRE(!prctl(PR_SET_DUMPABLE, 0L));
	return !!work(NULL);
}

static int child_of_worker(void)
{
	REQUIRE(!worker());
	if (!fork())
		_exit(!!work(NULL));
	return wait(NULL) < 0;
}

static const struct mode modes[] = {
	{ "filter-by-prctl", filter_by_prctl },
	{ "filter-all-threads", filter_all_threads },
	{ "filter-and-handler", filter_and_handler },
	{ "filter-by-lookup", filter_by_lookup },
	{ "filter-by-plugin", filter_by_plugin },
	{ "filter-by-generated-code", filter_by_generated_code },
	{ "read-only", read_only },
	{ "trace-me", trace_me },
	{ "lock-memory", lock_memory },
	{ "small-threads", small_threads },
	{ "few-signals", few_signals },
	{ "worker", worker },
	{ "child-of-worker", child_of_worker },
};

int main(int argc, char **argv)
{
	return modes__main(modes, ARRAY_SIZE(modes), argv);
}
