// SPDX-License-Identifier: GPL-2.0
/* Programs for brtype record to follow. Each spends its time in functions that a test can name. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "selftests/brtype/harness/modes.h"
#include "tools/base/clock.h"

#define NAMED_WORK(name)                                   \
	static __attribute__((noinline)) void name(void)   \
	{                                                  \
		volatile unsigned int i;                   \
                                                           \
		for (i = 0; i < 5000 + sizeof(#name); i++) \
			;                                  \
	}

NAMED_WORK(heavy_work)
NAMED_WORK(lighter_work)

static unsigned int number(unsigned int index)
{
	REQUIRE(mode_args[index]);
	return strtoul(mode_args[index], NULL, 10);
}

static int spin(void)
{
	spend_ms(number(0), busy_work);
	return 0;
}

static int spin_until_done(void)
{
	printf("%d\n", getpid());
	fflush(stdout);
	while (!is_done())
		spend_ms(5, busy_work);
	puts("finished");
	return 0;
}

static pthread_t start_thread(void *(*run)(void *))
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 18);
	REQUIRE(!pthread_create(&thread, &small, run, NULL));
	return thread;
}

static void *work_a_little(void *arg)
{
	spend_ms(5, busy_work);
	return NULL;
}

static void *sleep_for_ever(void *arg)
{
	pause();
	return NULL;
}

static int threads(void)
{
	pthread_t all[200];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(all); i++)
		all[i] = start_thread(work_a_little);
	for (i = 0; i < ARRAY_SIZE(all); i++)
		pthread_join(all[i], NULL);
	return 0;
}

/* crowd MS THREADS MAPPINGS: one busy thread among sleeping ones, and many mappings. */
static int crowd(void)
{
	size_t page = sysconf(_SC_PAGESIZE), i;
	char *area =
		mmap(NULL, (number(2) + 1) * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (i = 0; i < number(1); i++)
		start_thread(sleep_for_ever);
	for (i = 0; i < number(2); i += 2)
		REQUIRE(!mprotect(area + i * page, page, PROT_NONE));
	return number(0) ? spin() : spin_until_done();
}

static void *tick(void *arg)
{
	while (!usleep(30000))
		;
	return NULL;
}

/* One busy thread among many that wake often, and do nothing. */
static int tickers(void)
{
	unsigned int i;

	for (i = 0; i < 400; i++)
		start_thread(tick);
	spend_ms(1000, heavy_work);
	return 0;
}

static void *work_in_bursts(void *arg)
{
	unsigned int i;

	prctl(PR_SET_NAME, "bursts");
	for (i = 0; i < 100; i++) {
		spend_ms(2, lighter_work);
		usleep(4000);
	}
	return NULL;
}

/* Two threads that live equally long, of which one uses three times the CPU time. */
static int shares(void)
{
	pthread_t thread = start_thread(work_in_bursts);

	start_thread(sleep_for_ever);
	spend_ms(600, heavy_work);
	return pthread_join(thread, NULL);
}

static int children(void)
{
	unsigned int i;
	int status;

	for (i = 0; i < 1000; i++) {
		pid_t child = fork();

		if (!child) {
			unsigned int n;

			for (n = 0; n < 40; n++)
				heavy_work();
			_exit(i % 100);
		}
		REQUIRE(waitpid(child, &status, 0) == child && WIFEXITED(status));
		REQUIRE(WEXITSTATUS(status) == i % 100);
	}
	return 0;
}

/* short-lives COUNT MS: children that live so long, one after the other */
static int short_lives(void)
{
	unsigned int i;

	for (i = 0; i < number(0); i++) {
		if (!fork()) {
			spend_ms(number(1), heavy_work);
			_exit(0);
		}
		wait(NULL);
	}
	return 0;
}

/* A daemon, whose parent is gone at once. We stay until it has ended. */
static int orphan(void)
{
	int fds[2];

	REQUIRE(!pipe(fds));
	if (!fork()) {
		REQUIRE(!daemon(1, 1));
		spend_ms(300, heavy_work);
		_exit(0);
	}
	close(fds[1]);
	return read(fds[0], fds, 1);
}

/* Print the longest time for which we did not run, in milliseconds. */
static int longest_pause(void)
{
	u64 last = clock__now(), end = last + number(0) * NSEC_PER_MSEC, longest = 0, now;

	for (; last < end; last = now) {
		busy_work();
		now = clock__now();
		longest = max(longest, now - last);
	}
	printf("%llu\n", longest / NSEC_PER_MSEC);
	return 0;
}

static void *exec_arguments(void *arg)
{
	spend_ms(50, lighter_work);
	execv(mode_args[0], mode_args);
	_exit(1);
}

static int thread_exec(void)
{
	start_thread(sleep_for_ever);
	start_thread(exec_arguments);
	spend_ms(600000, heavy_work);
	return 1;
}

static void *outlive(void *arg)
{
	spend_ms(100, lighter_work);
	return NULL;
}

static int main_exits_first(void)
{
	spend_ms(30, heavy_work);
	start_thread(outlive);
	pthread_exit(NULL);
}

static void *work_until_done(void *arg)
{
	spin_until_done();
	return NULL;
}

static int leader_leaves(void)
{
	start_thread(work_until_done);
	pthread_exit(NULL);
}

static int crash(void)
{
	volatile char *closed = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	spend_ms(100, busy_work);
	return *closed;
}

/* plugins FILE...: load each in turn, which puts them all at one address, and print that. */
static int plugins(void)
{
	char **file;

	for (file = mode_args; *file; file++) {
		void *plugin = dlopen(*file, RTLD_NOW);
		void *entry;

		REQUIRE(plugin && (entry = dlsym(plugin, "entry")));
		printf("%p\n", entry);
		spend_ms(60, entry);
		dlclose(plugin);
	}
	return 0;
}

static void read_clock(void)
{
	unsigned int i;

	for (i = 0; i < 1000; i++)
		time(NULL);
}

static int vdso(void)
{
	spend_ms(100, read_clock);
	return 0;
}

#ifdef __x86_64__
/* Write a loop and run it, and then another in its place. Print the branch of each. */
static int jit(void)
{
	/* mov $10000, %ecx; 1: dec %ecx; jnz 1b; ret */
	static const u8 loop[] = { 0xb9, 0x10, 0x27, 0, 0, 0xff, 0xc9, 0x75, 0xfc, 0xc3 };
	u8 *code = mmap(NULL, 64, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned int shift;

	for (shift = 0; shift <= 16; shift += 16) {
		REQUIRE(!mprotect(code, 64, PROT_READ | PROT_WRITE));
		spend_ms(20, busy_work);
		memset(code, 0x90, shift);
		memcpy(code + shift, loop, sizeof(loop));
		REQUIRE(!mprotect(code, 64, PROT_READ | PROT_EXEC));
		printf("%p/%p\n", code + shift + 7, code + shift + 5);
		spend_ms(50, (void (*)(void))code);
	}
	return 0;
}
#endif

static const struct mode modes[] = {
	{ "spin", spin },
	{ "spin-until-done", spin_until_done },
	{ "threads", threads },
	{ "crowd", crowd },
	{ "tickers", tickers },
	{ "shares", shares },
	{ "children", children },
	{ "short-lives", short_lives },
	{ "orphan", orphan },
	{ "longest-pause", longest_pause },
	{ "leader-leaves", leader_leaves },
	{ "thread-exec", thread_exec },
	{ "main-exits-first", main_exits_first },
	{ "crash", crash },
	{ "plugins", plugins },
	{ "vdso", vdso },
#ifdef __x86_64__
	{ "jit", jit },
#endif
};

int main(int argc, char **argv)
{
	return modes__main(modes, ARRAY_SIZE(modes), argv);
}
