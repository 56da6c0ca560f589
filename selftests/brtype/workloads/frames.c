// SPDX-License-Identifier: GPL-2.0
/* frames MODE MILLISECONDS: spend CPU time below the kinds of frame that unwinders get wrong. */
#include <alloca.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* It is neither inlined nor cloned, and what follows a call of it keeps that from being a jump. */
#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

static volatile unsigned long sink, divisor = 7;
static clock_t end;

static APART unsigned long spin(unsigned long x, long n)
{
	while (n--)
		x = x * 6364136223846793005UL + 1;
	return x;
}

static APART void heavy(void)
{
	sink = spin(sink, 300000);
}

static APART void light(void)
{
	sink = spin(sink, 100000);
}

static APART void leaves(void)
{
	while (clock() < end) {
		heavy();
		light();
	}
}

/* GCC keeps this frame's address in memory, and describes it by an expression. */
static APART void realigned(int a, int b, int c, int d, int e, int f, int g, int h, int size)
{
	volatile char aligned[64] __attribute__((aligned(64))), *room = alloca(size);

	aligned[0] = room[0] = (char)(a + b + c + d + e + f + g + h);
	leaves();
	sink += aligned[0] + room[0];
}

static APART void large_frame(void)
{
	volatile char room[100000];

	room[0] = 0;
	realigned(1, 2, 3, 4, 5, 6, 7, 8, 10000 + (int)divisor);
	sink += room[0];
}

/* The call is its last instruction, so the return address is in no function. */
static APART _Noreturn void leave(void)
{
	leaves();
	exit(0);
}

static APART void no_return(void)
{
	leave();
}

static APART void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else
		leaves();
	sink++;
}

static APART void recursion(void)
{
	descend(499);
	sink++;
}

static APART int compare(const void *a, const void *b)
{
	leaves();
	return 0;
}

static APART void callback(void)
{
	qsort((int[]){ 1, 2 }, 2, sizeof(int), compare);
	sink++;
}

static APART void handler(int signal)
{
	leaves();
	sink++;
}

static APART void signalled(void)
{
	static char room[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof(room) }, NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK },
		  NULL);
	raise(SIGUSR1);
	sink++;
}

static APART void *in_thread(void *arg)
{
	leaves();
	return arg;
}

static APART void thread(void)
{
	pthread_t id;

	if (!pthread_create(&id, NULL, in_thread, NULL))
		pthread_join(id, NULL);
}

static void *idle(void *arg)
{
	pause();
	return arg;
}

/* Through the PLT and the vDSO. With a second thread, write() has a frame around its call. */
static APART void library(void)
{
	int fd = open("/dev/null", O_WRONLY), i;
	struct timespec now;
	pthread_t id;

	pthread_create(&id, NULL, idle, NULL);
	while (clock() < end) {
		for (i = 0; i < 2000; i++) {
			clock_gettime(CLOCK_MONOTONIC, &now);
			sink += write(fd, "x", 1);
		}
	}
}

static inline __attribute__((always_inline)) unsigned long divide(unsigned long x)
{
	return (((x | 1UL << 63) / divisor | 1UL << 63) / divisor | 1UL << 63) / divisor;
}

/* Nearly all of its time is in divide(), which has no branch. */
static APART unsigned long quotient(unsigned long x)
{
	return divide(x) + 1;
}

static APART void inlined(void)
{
	unsigned long x = 1, i;

	while (clock() < end)
		for (i = 0; i < 100000; i++)
			x = quotient(x);
	sink = x;
}

int main(int argc, char **argv)
{
#define MODE(name)          \
	{                   \
#name, name \
	}
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = { MODE(leaves),    MODE(large_frame), MODE(no_return),
		      MODE(recursion), MODE(callback),	  MODE(signalled),
		      MODE(thread),    MODE(library),	  MODE(inlined) };
	size_t i;

	for (i = 0; argc == 3 && i < sizeof(modes) / sizeof(*modes); i++) {
		if (!strcmp(argv[1], modes[i].name)) {
			end = strtol(argv[2], NULL, 10) * (CLOCKS_PER_SEC / 1000);
			modes[i].run();
			return 0;
		}
	}
	return 2;
}
