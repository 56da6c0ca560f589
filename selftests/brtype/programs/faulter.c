// SPDX-License-Identifier: GPL-2.0
/* Programs whose accesses fault, and that go on afterwards. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/userfaultfd.h>

#include "selftests/brtype/harness/modes.h"

#define AREA_SIZE (1 << 20)
#define RW	  (PROT_READ | PROT_WRITE)

#define SERVED 'x'

/* Since Linux 6.1 */
#define NEW_USERFAULTFD _IO(0xaa, 0)

#define __opaque __attribute__((noinline, noclone))

static char *area;
static sigjmp_buf after_fault;
static volatile unsigned int count;
static enum {
	LOAD,
	STORE,
	LONG_STORE
} kind;

static void map_area(int flags, int fd)
{
	area = mmap(NULL, AREA_SIZE, RW, MAP_PRIVATE | flags, fd, 0);
	REQUIRE(area != MAP_FAILED);
}

/* Slow, yet with few branches, so that many stacks reach the access that follows. */
static __opaque void dawdle(void)
{
	volatile unsigned long x = 1000003;
	unsigned int i;

	for (i = 0; i < 200; i++)
		x = x * x / (x | 3) / (x | 5) / (x | 7) + 1000003;
}

static __opaque void past_the_fault(void)
{
	_exit(1);
}

/* Each page must begin with @first. */
static __opaque void read_new_pages(char first)
{
	unsigned int offset;

	for (offset = 0; offset < AREA_SIZE; offset += getpagesize()) {
		dawdle();
		if (((volatile char *)area)[offset] != first)
			past_the_fault();
	}
	madvise(area, AREA_SIZE, MADV_DONTNEED);
}

static void read_zeros(void)
{
	read_new_pages(0);
}

static int new_pages(void)
{
	map_area(MAP_ANONYMOUS, -1);
	madvise(area, AREA_SIZE, MADV_NOHUGEPAGE);
	spend_ms(800, read_zeros);
	return 0;
}

static void *serve_faults(void *arg)
{
	static char contents[1 << 16] = { SERVED };
	int faults = *(int *)arg;
	struct uffd_msg fault;

	while (read(faults, &fault, sizeof(fault)) == sizeof(fault)) {
		struct uffdio_copy page = { fault.arg.pagefault.address & -getpagesize(),
					    (unsigned long)contents, getpagesize() };

		REQUIRE((pid_t)fault.arg.pagefault.feat.ptid == getpid());
		busy_work();
		ioctl(faults, UFFDIO_COPY, &page);
	}
	return NULL;
}

/* Print whether this user may serve the faults that the kernel takes too. */
static int may_serve(void)
{
	int faults = syscall(SYS_userfaultfd, 0);

	REQUIRE(faults >= 0 || errno == EPERM || errno == ENOSYS);
	puts(faults >= 0 ? "yes" : "no");
	return 0;
}

/* A fault from any other thread is a failure, and one that is never served a hang. */
static int serve_own_faults(int faults)
{
	struct uffdio_api api = { UFFD_API, UFFD_FEATURE_THREAD_ID };
	struct uffdio_register range = { .mode = UFFDIO_REGISTER_MODE_MISSING };
	unsigned int round;
	pthread_t thread;

	map_area(MAP_ANONYMOUS, -1);
	range.range = (struct uffdio_range){ (unsigned long)area, AREA_SIZE };
	REQUIRE(!ioctl(faults, UFFDIO_API, &api) && !ioctl(faults, UFFDIO_REGISTER, &range));
	REQUIRE(!pthread_create(&thread, NULL, serve_faults, &faults));
	for (round = 0; round < 100; round++)
		read_new_pages(SERVED);
	return 0;
}

static int own_faults(void)
{
	return serve_own_faults(syscall(SYS_userfaultfd, 0));
}

static int own_faults_by_device(void)
{
	return serve_own_faults(ioctl(open("/dev/userfaultfd", O_RDWR), NEW_USERFAULTFD, 0));
}

static __opaque void touch(void)
{
#ifdef __x86_64__
	size_t size = kind == LONG_STORE ? AREA_SIZE : 0;
	char *to = area;

	__asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(0) : "memory");
	if (kind == LONG_STORE)
		return;
#endif
	if (kind == LOAD)
		count += *(volatile char *)area;
	else
		*(volatile char *)area = 1;
}

static void run_into_fault(void)
{
	if (sigsetjmp(after_fault, 1))
		return;
	dawdle();
	touch();
	past_the_fault();
}

static void on_fault(int signal)
{
	siglongjmp(after_fault, 1);
}

static int keep_faulting(void)
{
	signal(SIGSEGV, on_fault);
	signal(SIGBUS, on_fault);
	spend_ms(400, run_into_fault);
	return 0;
}

static int behind_key(unsigned int rights)
{
	int key = pkey_alloc(0, rights);

	REQUIRE(key > 0 && !pkey_mprotect(area, AREA_SIZE, RW, key));
	return keep_faulting();
}

static int key_load(void)
{
	map_area(MAP_ANONYMOUS | MAP_POPULATE, -1);
	return behind_key(PKEY_DISABLE_ACCESS);
}

static int key_store(void)
{
	kind = STORE;
	map_area(MAP_ANONYMOUS | MAP_POPULATE, -1);
	return behind_key(PKEY_DISABLE_WRITE);
}

static int key_long_store(void)
{
	kind = LONG_STORE;
	map_area(MAP_ANONYMOUS | MAP_POPULATE, -1);
	return behind_key(PKEY_DISABLE_WRITE);
}

/* Neither the mapping's bounds nor the thread's registers change with the key. */
static int key_later(void)
{
	map_area(MAP_POPULATE, open("/proc/self/exe", O_RDONLY));
	signal(SIGSEGV, on_fault);
	spend_ms(100, busy_work);
	return behind_key(PKEY_DISABLE_ACCESS);
}

static int past_the_end(void)
{
	kind = LONG_STORE;
	map_area(0, memfd_create("empty", 0));
	return keep_faulting();
}

static const struct mode modes[] = {
	{ "own-faults", own_faults },
	{ "key-load", key_load },
	{ "key-store", key_store },
	{ "key-long-store", key_long_store },
	{ "key-later", key_later },
	{ "past-the-end", past_the_end },
	{ "may-serve", may_serve },
	{ "new-pages", new_pages },
	{ "own-faults-by-device", own_faults_by_device },
};

int main(int argc, char **argv)
{
	return modes__main(modes, ARRAY_SIZE(modes), argv);
}
