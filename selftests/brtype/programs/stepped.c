// SPDX-License-Identifier: GPL-2.0
/* Programs for brtype-check --verify. Each exits with 0 unless it finds that it was harmed. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/rseq.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "selftests/brtype/harness/modes.h"

static volatile unsigned long counter;
static volatile sig_atomic_t signals;

static void branch_on(const volatile unsigned long *word)
{
	volatile unsigned long sum = 0;
	unsigned int i;

	for (i = 0; i < 100000; i++)
		if (*word & 1)
			sum += *word;
}

static void count_signal(int signal)
{
	signals++;
}

static int plain(void)
{
	cpu_set_t before, after;

	sched_getaffinity(0, sizeof(before), &before);
	while (!is_done())
		branch_on(&counter);
	sched_getaffinity(0, sizeof(after), &after);
	return !CPU_EQUAL(&before, &after);
}

static int timer(void)
{
	struct itimerval often = { { 0, 2000 }, { 0, 2000 } };

	signal(SIGALRM, count_signal);
	setitimer(ITIMER_REAL, &often, NULL);
	return plain() || !signals;
}

/* Nothing makes up for a signal of these that is lost, as the next is set only after it. */
static int one_signal_at_a_time(void)
{
	const int kinds[] = { SIGALRM, SIGRTMIN, SIGCHLD, SIGSEGV, SIGTRAP };
	struct itimerspec soon = { .it_value.tv_nsec = 7000000 };
	unsigned int i;
	timer_t timer;

	for (i = 0; i < 10 * ARRAY_SIZE(kinds) || !is_done(); i++) {
		struct sigevent event = { .sigev_signo = kinds[i % ARRAY_SIZE(kinds)] };
		time_t end = time(NULL) + 20;

		signals = 0;
		signal(event.sigev_signo, count_signal);
		REQUIRE(!timer_create(CLOCK_MONOTONIC, &event, &timer));
		REQUIRE(!timer_settime(timer, 0, &soon, NULL));
		while (!signals) {
			busy_work();
			REQUIRE(signals || time(NULL) < end);
		}
		REQUIRE(signals == 1 && !timer_delete(timer));
	}
	return 0;
}

/* With LD_BIND_NOT, each call goes through the dynamic linker. */
static int library_calls(void)
{
	unsigned int i;

	while (!is_done())
		for (i = 0; i < 1000; i++)
			counter += lrand48();
	return 0;
}

static int trap_blocked(void)
{
	sigset_t set, blocked;

	signal(SIGTRAP, count_signal);
	sigemptyset(&set);
	sigaddset(&set, SIGTRAP);
	sigprocmask(SIG_BLOCK, &set, NULL);
	plain();
	sigprocmask(SIG_UNBLOCK, &set, &blocked);
	raise(SIGTRAP);
	return !sigismember(&blocked, SIGTRAP) || signals != 1;
}

static int trap_pending(void)
{
	siginfo_t info;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGTRAP);
	sigprocmask(SIG_BLOCK, &set, NULL);
	raise(SIGTRAP);
	spend_ms(100, busy_work);
	return sigtimedwait(&set, &info, &(struct timespec){}) != SIGTRAP ||
	       info.si_pid != getpid();
}

static int trap_ignored(void)
{
	unsigned int i;

	signal(SIGTRAP, SIG_IGN);
	for (i = 0; i < 2000; i++)
		branch_on(&counter);
	return raise(SIGTRAP);
}

static void *count_up(void *arg)
{
	while (!usleep(50))
		counter++;
	return NULL;
}

static int racy_thread(void)
{
	pthread_t thread;

	return pthread_create(&thread, NULL, count_up, NULL) || plain();
}

/* Nothing shows the checker that this memory has another writer. */
static int poked(void)
{
	struct iovec iov = { (void *)&counter, sizeof(counter) };
	pid_t parent = getpid();

	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	if (fork())
		return plain();
	while (process_vm_writev(parent, &iov, 1, &iov, 1, 0) > 0) {
		counter++;
		usleep(50);
	}
	return 0;
}

/* A store through one address decides a branch through the other. */
static int aliased(void)
{
	int fd = memfd_create("alias", 0);
	volatile unsigned long *in, *out;
	unsigned long i;

	if (ftruncate(fd, sizeof(*in)))
		return 1;
	in = mmap(NULL, sizeof(*in), PROT_WRITE | PROT_READ, MAP_SHARED, fd, 0);
	out = mmap(NULL, sizeof(*out), PROT_READ, MAP_PRIVATE, fd, 0);
	while (!is_done()) {
		for (i = 0; i < 100000; i++) {
			if (i % 8 == 0)
				*in = i / 8;
			if (i % 8 == 0 && (*out & 1))
				counter++;
		}
	}
	return 0;
}

/* The coarse clock comes from the vDSO's data alone, with no instruction that ends a stack. */
static int coarse_clock(void)
{
	struct timespec now;
	unsigned int i;

	while (!is_done()) {
		for (i = 0; i < 10000; i++) {
			clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
			counter += now.tv_nsec;
		}
	}
	return 0;
}

static void move_parent_about(pid_t parent)
{
	cpu_set_t allowed, one;
	unsigned int cpu;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (cpu = 0; getppid() == parent; cpu = (cpu + 1) % CPU_SETSIZE) {
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		if (CPU_ISSET(cpu, &allowed) && !sched_setaffinity(parent, sizeof(one), &one))
			usleep(2000);
	}
}

/* libc takes the number from the rseq area, which the kernel rewrites after each move. */
static int cpu_number(void)
{
	pid_t parent = getpid();
	unsigned int i;

	if (!fork()) {
		move_parent_about(parent);
		return 0;
	}
	while (!is_done())
		for (i = 0; i < 10000; i++)
			counter += sched_getcpu();
	return 0;
}

#ifdef __x86_64__
/* Each pass is a restartable sequence, which the kernel aborts at every step. */
static void count_restartably(void)
{
	struct rseq *area = (struct rseq *)((char *)__builtin_thread_pointer() + __rseq_offset);

	asm volatile(".pushsection .data; .balign 32\n"
		     "3: .long 0, 0; .quad 1f, 2f - 1f, 4f\n"
		     ".popsection\n"
		     "0: lea 3b(%%rip), %%rax; mov %%rax, %0\n"
		     "1: mov %1, %%rax; inc %%rax; mov %%rax, %1\n"
		     "2: jmp 5f; .long %c2\n"
		     "4: jmp 0b\n"
		     "5:"
		     : "=m"(area->rseq_cs), "+m"(counter)
		     : "i"(RSEQ_SIG)
		     : "rax", "cc");
}

static int restartable(void)
{
	unsigned long passes = 0;
	unsigned int i;

	while (!is_done()) {
		for (i = 0; i < 20000; i++, passes++)
			count_restartably();
		branch_on(&passes);
	}
	return counter != passes;
}

static int trap_flag(void)
{
	static char from[200], to[200];
	unsigned long flags = 0, i;

	while (!(flags & 0x100) && !is_done()) {
		for (i = 0; i < 20000 && !(flags & 0x100); i++) {
			unsigned long count = sizeof(to);
			char *source = from, *target = to;

			/* The red zone is not ours to push onto. */
			asm volatile("sub $128, %%rsp; cmp %%eax, %%eax; pushf; pop %0\n"
				     "add $128, %%rsp; rep movsb"
				     : "=&r"(flags), "+S"(source), "+D"(target), "+c"(count)
				     :
				     : "memory", "cc");
		}
	}
	return !!(flags & 0x100);
}
#endif

static const struct mode modes[] = {
	{ "plain", plain },
	{ "timer", timer },
	{ "one-signal-at-a-time", one_signal_at_a_time },
	{ "library-calls", library_calls },
	{ "trap-blocked", trap_blocked },
	{ "trap-pending", trap_pending },
	{ "trap-ignored", trap_ignored },
	{ "racy-thread", racy_thread },
	{ "poked", poked },
	{ "aliased", aliased },
	{ "coarse-clock", coarse_clock },
	{ "cpu-number", cpu_number },
#ifdef __x86_64__
	{ "restartable", restartable },
	{ "trap-flag", trap_flag },
#endif
};

int main(int argc, char **argv)
{
	return modes__main(modes, ARRAY_SIZE(modes), argv);
}
