// SPDX-License-Identifier: GPL-2.0
/* Programs that would notice a careless profiler inside them. Each exits with 0 if it does not. */
#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <threads.h>
#include <ucontext.h>
#include <unistd.h>

#include "selftests/brtype/harness/modes.h"

#define BUSY_MS 400

static atomic_bool finished;
static volatile unsigned long sink;

static u8 *map_pages(size_t nr, int protection)
{
	u8 *pages = mmap(NULL, nr * getpagesize(), protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REQUIRE(pages != MAP_FAILED);
	return pages;
}

static void *work_until_finished(void *arg)
{
	while (!finished)
		busy_work();
	return NULL;
}

/* Spend the time in @work, beside a thread that runs @other. */
static int beside(void *(*other)(void *), void (*work)(void))
{
	pthread_t thread;

	REQUIRE(!pthread_create(&thread, NULL, other, NULL));
	spend_ms(2 * BUSY_MS, work);
	finished = true;
	return pthread_join(thread, NULL);
}

static int take_all_signals(void)
{
	struct signalfd_siginfo info;
	sigset_t all;
	int fd;

	for (fd = 3; fd < 1024; fd++)
		close(fd);
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	sigfillset(&all);
	REQUIRE(!sigprocmask(SIG_SETMASK, &all, NULL));
	fd = signalfd(-1, &all, SFD_NONBLOCK);
	spend_ms(BUSY_MS, busy_work);
	REQUIRE(read(fd, &info, sizeof(info)) < 0 && errno == EAGAIN);
	REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){}) < 0);
	return 0;
}

/* Some runtimes go past libc, which would leave its own signals alone. */
static int reset_every_handler(void)
{
	const u64 action[4] = {};

	for (int number = 1; number < NSIG; number++)
		syscall(SYS_rt_sigaction, number, action, NULL, sizeof(u64));
	spend_ms(BUSY_MS, busy_work);
	return 0;
}

static void *work(void *arg)
{
	spend_ms(BUSY_MS, busy_work);
	return NULL;
}

static int block_every_signal(void)
{
	const u64 all = ~0ULL;
	pthread_t thread;

	/* For its first thread, glibc unblocks its own signals. */
	REQUIRE(!pthread_create(&thread, NULL, work, NULL) && !pthread_join(thread, NULL));
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof(all));
	REQUIRE(!pthread_create(&thread, NULL, work, NULL));
	work(NULL);
	REQUIRE(!pthread_join(thread, NULL));
	return syscall(SYS_rt_sigtimedwait, &all, NULL, &(struct timespec){}, sizeof(all)) >= 0;
}

static void count_on(void)
{
	for (unsigned long i = 0; i < 100000; i++)
		sink += i % 3 ? i : 1;
}

static void run_coroutine(void)
{
	static ucontext_t caller, coroutine;
	static u8 *stack;

	if (!stack) {
		stack = map_pages(2, PROT_NONE) + getpagesize();
		REQUIRE(!mprotect(stack, getpagesize(), PROT_READ | PROT_WRITE));
	}
	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = 512 };
	coroutine.uc_link = &caller;
	makecontext(&coroutine, count_on, 0);
	REQUIRE(!swapcontext(&caller, &coroutine));
}

static int small_stack(void)
{
	spend_ms(BUSY_MS, run_coroutine);
	return 0;
}

#define RACED_PAGES 32

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static u8 *volatile raced;

static void *map_and_unmap(void *arg)
{
	while (!finished) {
		u8 *pages = memset(map_pages(RACED_PAGES, PROT_READ | PROT_WRITE), 1,
				   (size_t)RACED_PAGES * getpagesize());

		raced = pages;
		busy_work();
		pthread_mutex_lock(&lock);
		raced = NULL;
		pthread_mutex_unlock(&lock);
		munmap(pages, (size_t)RACED_PAGES * getpagesize());
	}
	return NULL;
}

/* The look-ahead holds the lock only in its own mind. */
static void read_under_lock(void)
{
	const volatile u8 *pages;

	busy_work();
	pthread_mutex_lock(&lock);
	pages = raced;
	for (size_t i = 0; pages && i < RACED_PAGES; i++)
		sink += pages[i * getpagesize()];
	pthread_mutex_unlock(&lock);
}

static int racing_munmap(void)
{
	return beside(map_and_unmap, read_under_lock);
}

static void open_lowest(void)
{
	static int lowest;
	int fd = dup(STDERR_FILENO);

	lowest = lowest ?: fd;
	REQUIRE(fd == lowest && !close(fd));
}

static void *map_shared_memory(void *arg)
{
	while (!finished) {
		void *page = mmap(NULL, 1, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

		busy_work();
		munmap(page, 1);
	}
	return NULL;
}

static int descriptors(void)
{
	return beside(map_shared_memory, open_lowest);
}

static void change_group(void)
{
	busy_work();
	REQUIRE(!setgid(getgid()));
}

/* glibc sends every thread a signal, whose handler runs on the library's stack. */
static int credentials(void)
{
	return beside(work_until_finished, change_group);
}

static void *work_until_cancelled(void *arg)
{
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	return work_until_finished(arg);
}

static int work_and_return(void *arg)
{
	spend_ms(BUSY_MS, busy_work);
	return -42;
}

static int thread_ends(void)
{
	pthread_t thread;
	void *result;
	thrd_t other;
	int status;

	REQUIRE(thrd_create(&other, work_and_return, NULL) == thrd_success);
	REQUIRE(thrd_join(other, &status) == thrd_success && status == -42);
	for (int i = 0; i < 20; i++) {
		REQUIRE(!pthread_create(&thread, NULL, work_until_cancelled, NULL));
		usleep(5000);
		REQUIRE(!pthread_cancel(thread) && !pthread_join(thread, &result));
		REQUIRE(result == PTHREAD_CANCELED);
	}
	return 0;
}

static __attribute__((noipa)) void never_reached(void)
{
	abort();
}

static volatile unsigned long *first_view, *second_view;

static __attribute__((noipa)) void use_both_views(void)
{
	for (unsigned long i = 0; i < 10000; i++) {
		*first_view = i;
		if (*second_view != i)
			never_reached();
	}
}

static int two_views(void)
{
	int fd = memfd_create("views", 0);

	spend_ms(BUSY_MS / 4, busy_work);
	REQUIRE(!ftruncate(fd, getpagesize()));
	first_view = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	second_view = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	spend_ms(BUSY_MS, use_both_views);
	return 0;
}

static int attached_twice(void)
{
	int id = shmget(IPC_PRIVATE, getpagesize(), 0600);

	spend_ms(BUSY_MS / 4, busy_work);
	first_view = shmat(id, NULL, 0);
	second_view = shmat(id, NULL, SHM_RDONLY);
	REQUIRE(!shmctl(id, IPC_RMID, NULL));
	spend_ms(BUSY_MS, use_both_views);
	return 0;
}

static int remapped(void)
{
	first_view = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	spend_ms(BUSY_MS / 4, busy_work);
	second_view = mremap((void *)first_view, 0, getpagesize(), MREMAP_MAYMOVE);
	spend_ms(BUSY_MS, use_both_views);
	return 0;
}

static void notice_timer(union sigval value)
{
	finished = true;
}

/* glibc starts threads of its own for these. */
static int hidden_threads(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD,
				  .sigev_notify_function = notice_timer };
	struct aiocb request = { .aio_fildes = open("/dev/null", O_RDONLY) };
	timer_t timer;

	REQUIRE(!aio_read(&request) && !timer_create(CLOCK_MONOTONIC, &event, &timer));
	REQUIRE(!timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_nsec = 1 }, NULL));
	work_until_finished(NULL);
	spend_ms(BUSY_MS, busy_work);
	return 0;
}

static sigjmp_buf recovery;
static volatile u8 *closed;

static void recover(int signal)
{
	siglongjmp(recovery, 1);
}

static __attribute__((noipa)) void touch_closed(void)
{
	static unsigned int turn;

	if (sigsetjmp(recovery, true))
		return;
	busy_work();
	if (turn++ % 3 == 0)
		closed[0] = 1;
	else if (turn % 3 == 2)
		sink = closed[getpagesize()];
	else
		((void (*)(void))closed)();
	never_reached();
}

/* A store to a read-only page, a load from a closed one, and a call into data */
static int own_faults(void)
{
	closed = memset(map_pages(2, PROT_READ | PROT_WRITE), 0xc3, 2UL * getpagesize());
	REQUIRE(!mprotect((u8 *)closed, getpagesize(), PROT_READ));
	REQUIRE(!mprotect((u8 *)closed + getpagesize(), getpagesize(), PROT_NONE));
	signal(SIGSEGV, recover);
	spend_ms(2 * BUSY_MS, touch_closed);
	return 0;
}

static int scribble(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	u32 *start = NULL, *end = NULL;
	char line[512];

	while (!start && fgets(line, sizeof(line), maps))
		if (strstr(line, "brtype-channel"))
			REQUIRE(sscanf(line, "%p-%p", (void **)&start, (void **)&end) == 2);
	REQUIRE(start);
	spend_ms(BUSY_MS, busy_work);
	srand(1);
	/* The library may let go of that memory, and the kernel then just refuses the copy. */
	for (int round = 0; round < 20; round++) {
		u32 noise[end - start];

		for (size_t i = 0; i < ARRAY_SIZE(noise); i++)
			noise[i] = rand() % 3 ? rand() % 8U : rand() % 2 ? (u32)rand() : ~0U;
		process_vm_writev(getpid(), &(struct iovec){ noise, sizeof(noise) }, 1,
				  &(struct iovec){ start, sizeof(noise) }, 1, 0);
		spend_ms(10, busy_work);
	}
	return 0;
}

static int killed(void)
{
	spend_ms(BUSY_MS, busy_work);
	return raise(SIGKILL);
}

static const struct mode modes[] = {
	{ "take-all-signals", take_all_signals },
	{ "reset-every-handler", reset_every_handler },
	{ "block-every-signal", block_every_signal },
	{ "small-stack", small_stack },
	{ "racing-munmap", racing_munmap },
	{ "descriptors", descriptors },
	{ "credentials", credentials },
	{ "thread-ends", thread_ends },
	{ "two-views", two_views },
	{ "attached-twice", attached_twice },
	{ "remapped", remapped },
	{ "hidden-threads", hidden_threads },
	{ "own-faults", own_faults },
	{ "scribble", scribble },
	{ "killed", killed },
};

int main(int argc, char **argv)
{
	return modes__main(modes, ARRAY_SIZE(modes), argv);
}
