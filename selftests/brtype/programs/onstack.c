// SPDX-License-Identifier: GPL-2.0
/* Programs with signal stacks, or with handlers that ask for one. Each exits with 0 if all is well. */
#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "selftests/brtype/harness/modes.h"

#define BUSY_MS	   150
#define STACK_SIZE (64 * 1024UL)
#define PATTERN	   0x5a

#define STACK_AUTODISARM ((int)BIT(31))

static __thread u8 *volatile handler_frame;
static __thread sigjmp_buf recovery;
static stack_t own;

/* Below it lies a closed page. */
static stack_t new_stack(size_t size)
{
	u8 *area = mmap(NULL, getpagesize() + size, PROT_READ | PROT_WRITE,
			MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(area != MAP_FAILED && !mprotect(area, getpagesize(), PROT_NONE));
	return (stack_t){ .ss_sp = memset(area + getpagesize(), PATTERN, size), .ss_size = size };
}

static void use_stack(size_t size)
{
	own = new_stack(size);
	REQUIRE(!sigaltstack(&own, NULL));
}

static bool is_on_own(const u8 *address)
{
	return (size_t)(address - (u8 *)own.ss_sp) < own.ss_size;
}

static void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags)
{
	struct sigaction action = { .sa_sigaction = handler,
				    .sa_flags = SA_ONSTACK | SA_SIGINFO | flags };

	sigaddset(&action.sa_mask, SIGHUP);
	REQUIRE(!sigaction(signal, &action, NULL));
}

static void *work(void *arg)
{
	spend_ms(BUSY_MS, busy_work);
	return NULL;
}

static void in_thread(void *(*function)(void *))
{
	pthread_t thread;

	REQUIRE(!pthread_create(&thread, NULL, function, NULL) && !pthread_join(thread, NULL));
}

static void note_frame(int signal, siginfo_t *info, void *context)
{
	void *frames[16];
	sigset_t mask;

	handler_frame = __builtin_frame_address(0);
	REQUIRE(info->si_signo == signal && (u8 *)context - handler_frame < 1024);
	REQUIRE(!sigprocmask(SIG_BLOCK, NULL, &mask) && sigismember(&mask, signal));
	REQUIRE(sigismember(&mask, SIGHUP) && !sigismember(&mask, SIGTERM));
	REQUIRE(backtrace(frames, ARRAY_SIZE(frames)) >= 5);
}

/* A collector scans from its handler's frame to the base of the thread's stack. */
static void *expect_handler_here(void *arg)
{
	volatile double kept = 1.5;
	double value = kept * 3;

	REQUIRE(!raise(SIGUSR1) && value == 4.5);
	REQUIRE((size_t)((u8 *)__builtin_frame_address(0) - handler_frame) < STACK_SIZE);
	return work(NULL);
}

static int no_stack(void)
{
	handle(SIGUSR1, note_frame, 0);
	expect_handler_here(NULL);
	in_thread(expect_handler_here);
	return 0;
}

static int one_thread_has_a_stack(void)
{
	handle(SIGUSR1, note_frame, 0);
	use_stack(STACK_SIZE);
	work(NULL);
	in_thread(expect_handler_here);
	REQUIRE(!raise(SIGUSR1) && is_on_own(handler_frame));
	return 0;
}

static pthread_barrier_t barrier;

static void *wait_and_expect_handler_here(void *arg)
{
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return expect_handler_here(NULL);
}

/* The library stops while another thread sleeps. */
static int after_giving_up(void)
{
	pthread_t thread;

	pthread_barrier_init(&barrier, NULL, 2);
	REQUIRE(!pthread_create(&thread, NULL, wait_and_expect_handler_here, NULL));
	pthread_barrier_wait(&barrier);
	work(NULL);
	syscall(SYS_mlockall, 0);
	handle(SIGUSR1, note_frame, 0);
	pthread_barrier_wait(&barrier);
	return pthread_join(thread, NULL);
}

static __attribute__((noipa)) void count_for_long(volatile u8 *scratch)
{
	for (unsigned int i = 0; i < 100000000; i++)
		scratch[i % 512] = i;
}

static void fill_stack(int signal, siginfo_t *info, void *context)
{
	volatile u8 scratch[(u8 *)__builtin_frame_address(0) - (u8 *)own.ss_sp - 1024];

	count_for_long(scratch);
}

static int full_stack(void)
{
	use_stack(STACK_SIZE);
	handle(SIGUSR1, fill_stack, 0);
	work(NULL);
	return raise(SIGUSR1);
}

static void *share_stack(void *arg)
{
	REQUIRE(!sigaltstack(&own, NULL));
	return work(NULL);
}

/* No signal comes, so nothing may write to it. It is as small as Rust's. */
static int unused_stack(void)
{
	size_t i;

	use_stack(max(getauxval(AT_MINSIGSTKSZ), 8192UL));
	handle(SIGSEGV, note_frame, 0);
	in_thread(share_stack);
	work(NULL);
	for (i = 0; i < own.ss_size; i++)
		REQUIRE(((u8 *)own.ss_sp)[i] == PATTERN);
	REQUIRE(!munmap(own.ss_sp, own.ss_size));
	return !!work(NULL);
}

static void recover(int signal, siginfo_t *info, void *context)
{
	const stack_t *stack = &((ucontext_t *)context)->uc_stack;
	stack_t now;

	REQUIRE(is_on_own(__builtin_frame_address(0)) && stack->ss_sp == own.ss_sp);
	REQUIRE(!sigaltstack(NULL, &now));
	if (own.ss_flags)
		REQUIRE(now.ss_flags == SS_DISABLE);
	else
		REQUIRE(now.ss_flags == SS_ONSTACK && sigaltstack(&own, NULL) && errno == EPERM);
	siglongjmp(recovery, 1);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static __attribute__((noipa)) int recurse(const volatile u8 *caller)
{
	volatile u8 local[256] = { *caller };

	return local[0] ? recurse(local) + local[1] : 0;
}

static void *overflow_twice(void *arg)
{
	volatile int round;

	for (round = 0; round < 2; round++) {
		REQUIRE(!sigaltstack(&own, NULL));
		work(NULL);
		REQUIRE(sigsetjmp(recovery, true) || !recurse(&(u8){ 1 }));
	}
	return NULL;
}

static int overflow(void)
{
	own = new_stack(STACK_SIZE);
	handle(SIGSEGV, recover, 0);
	in_thread(overflow_twice);
	own.ss_flags = STACK_AUTODISARM;
	in_thread(overflow_twice);
	return 0;
}

static void exit_at_once(int signal, siginfo_t *info, void *context)
{
	_exit(1);
}

static void *overflow_once(void *arg)
{
	return (void *)(long)recurse(&(u8){ 1 });
}

/* With no room for its frame, the handler does not run. */
static int overflow_kills(void)
{
	int status;

	use_stack(STACK_SIZE);
	handle(SIGSEGV, exit_at_once, 0);
	if (!fork()) {
		prctl(PR_SET_DUMPABLE, 0L);
		in_thread(overflow_once);
	}
	work(NULL);
	return wait(&status) < 0 || !WIFSIGNALED(status) || WTERMSIG(status) != SIGSEGV;
}

static void expect_action_back(void)
{
	struct sigaction old;

	handle(SIGUSR2, note_frame, SA_RESTART);
	REQUIRE(!sigaction(SIGUSR2, NULL, &old) && old.sa_sigaction == note_frame);
	REQUIRE((old.sa_flags & SA_ONSTACK) && (old.sa_flags & SA_RESTART));
	REQUIRE(sigismember(&old.sa_mask, SIGHUP) && !sigismember(&old.sa_mask, SIGTERM));
	REQUIRE((void *)signal(SIGUSR2, (void *)note_frame) == note_frame);
	REQUIRE(!sigaction(SIGUSR2, NULL, &old) && !(old.sa_flags & SA_ONSTACK));
}

static int queries(void)
{
	stack_t old;

	REQUIRE(!sigaltstack(NULL, &old) && old.ss_flags == SS_DISABLE && !old.ss_sp);
	expect_action_back();
	REQUIRE(sigaltstack(&(stack_t){ .ss_size = 1 }, NULL) && errno == ENOMEM);
	use_stack(STACK_SIZE);
	expect_action_back();
	REQUIRE(!sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, &old) && old.ss_sp == own.ss_sp);
	REQUIRE(!sigaltstack(NULL, &old) && old.ss_flags == SS_DISABLE);
	return !!work(NULL);
}

static const struct mode modes[] = {
	{ "no-stack", no_stack },
	{ "one-thread-has-a-stack", one_thread_has_a_stack },
	{ "after-giving-up", after_giving_up },
	{ "full-stack", full_stack },
	{ "unused-stack", unused_stack },
	{ "overflow", overflow },
	{ "overflow-kills", overflow_kills },
	{ "queries", queries },
};

int main(int argc, char **argv)
{
	/* This loads the unwinder, which a handler must not do. */
	backtrace(&(void *){ NULL }, 1);
	return modes__main(modes, ARRAY_SIZE(modes), argv);
}
