// SPDX-License-Identifier: GPL-2.0
/*
 * Which pages the module lets the look-ahead use. A round dawdles, makes one
 * access and then calls beyond(). A stack that shows the access either goes on
 * to that call or ends, whatever the real access does a moment later.
 */
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/clock.h"
#include "selftests/brtype/harness/clock.h"
#include "selftests/brtype/harness/sampler.h"
#include "tools/base/ktap.h"
#include "tools/live/maps.h"

#define STACKS_WANTED 10
#define PATIENCE_MS   30000
#define HUGE_SIZE     (2UL << 20)
#define RANGE_SIZE    (1UL << 15)
#define BIOS_ROM      0xf0000
#define RW	      (PROT_READ | PROT_WRITE)

#define __opaque __attribute__((noinline, used))

static size_t page_size;
static sigjmp_buf after_fault;
static int key = -1;

static __opaque void nothing(void)
{
	__asm__ volatile("");
}

static __opaque void beyond(void)
{
	__asm__ volatile("nop");
}

static __opaque void load(char *page)
{
	(void)*(volatile char *)page;
}

static __opaque void store(char *page)
{
	*(volatile char *)page = 1;
}

static __opaque void call(char *page)
{
	((void (*)(void))page)();
}

static __opaque void tell_time(char *page)
{
	clock_gettime(CLOCK_MONOTONIC, (struct timespec *)page);
}

static __opaque void read_counter(char *page)
{
	brt_clock_read((struct brt_clock *)page);
}

/* One instruction, which the look-ahead takes without touching the pages. */
static __opaque void clear(char *range)
{
#ifdef __x86_64__
	size_t size = RANGE_SIZE;

	__asm__ volatile("rep stosb" : "+D"(range), "+c"(size) : "a"(0) : "memory");
#endif
}

/* Slow, yet with few enough branches for a stack that starts here to reach the access. */
static void dawdle(void)
{
	volatile unsigned long x = 1000003;
	int i;

	for (i = 0; i < 200; i++)
		x = x * x / (x | 3) / (x | 5) / (x | 7) + x / (x | 9) / (x | 11) + 1000003;
}

static char *map(int flags, int fd, off_t offset)
{
	char *page = mmap(NULL, page_size, RW, flags, fd, offset);

	return page == MAP_FAILED ? NULL : page;
}

static char *with_code(char *page)
{
	memcpy(page, nothing, 16);
	__builtin___clear_cache(page, page + 16);
	return page;
}

static char *anonymous(void)
{
	return with_code(map(MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

static char *huge(void)
{
	char *area = mmap(NULL, 2 * HUGE_SIZE, RW, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	area += -(unsigned long)area % HUGE_SIZE;
	return madvise(area, HUGE_SIZE, MADV_HUGEPAGE) ? NULL : with_code(area);
}

static char *private_file(void)
{
	return map(MAP_PRIVATE, open("/proc/self/exe", O_RDONLY), 0);
}

static char *range_of(int flags, int fd)
{
#ifdef __x86_64__
	return mmap(NULL, RANGE_SIZE, RW, MAP_PRIVATE | flags, fd, 0);
#else
	return NULL;
#endif
}

static char *anonymous_range(void)
{
	return range_of(MAP_ANONYMOUS, -1);
}

static char *empty_file_range(void)
{
	return range_of(0, memfd_create("empty", 0));
}

static char *device(void)
{
#ifdef __x86_64__
	char *rom =
		mmap(NULL, page_size, PROT_READ, MAP_SHARED, open("/dev/mem", O_RDONLY), BIOS_ROM);

	return rom == MAP_FAILED ? NULL : rom;
#else
	return NULL;
#endif
}

static char *vdso(void)
{
	return (char *)getauxval(AT_SYSINFO_EHDR);
}

static void find_clock_data(const struct vma *vma, const char *name, void *arg)
{
	if (!strcmp(name, "[vvar]"))
		*(char **)arg = (char *)vma->start;
}

static char *clock_data(void)
{
	char *page = NULL;

	maps__for_each(getpid(), find_clock_data, &page);
	return page;
}

static char *forbid_counter(void)
{
	return prctl(PR_SET_TSC, PR_TSC_SIGSEGV) ? NULL : anonymous();
}

static char *keyed(void)
{
	char *page = anonymous();

	if (key < 0)
		key = pkey_alloc(0, 0);
	return key < 0 || pkey_mprotect(page, page_size, RW, key) ? NULL : page;
}

static void drop(char *page)
{
	madvise(page, page_size, MADV_DONTNEED);
}

/* This leaves the zero page or the file's own page, mapped read-only. */
static void drop_and_load(char *page)
{
	drop(page);
	load(page);
}

static void drop_half_of_range(char *range)
{
	madvise(range, RANGE_SIZE / 2, MADV_DONTNEED);
}

static void drop_huge_and_load(char *page)
{
	madvise(page, HUGE_SIZE, MADV_DONTNEED);
	load(page);
}

static void forbid_access(char *page)
{
	pkey_set(key, PKEY_DISABLE_ACCESS);
}

static void forbid_write(char *page)
{
	pkey_set(key, PKEY_DISABLE_WRITE);
}

/**
 * struct page_case - one access to one kind of page
 * @name: for the report
 * @passes: the look-ahead must get beyond the access; otherwise it must not
 * @access: the access
 * @create: returns the page, or NULL if this machine has no such thing
 * @protection: unless 0, the PROT_* bits to set afterwards; -1 is PROT_NONE
 * @prepare: called before each round, if not NULL
 */
static const struct page_case {
	const char *name;
	bool passes;
	void (*access)(char *page);
	char *(*create)(void);
	long protection;
	void (*prepare)(char *page);
} cases[] = {
	{ "load", true, load, anonymous },
	{ "store", true, store, anonymous },
	{ "call", true, call, anonymous, PROT_READ | PROT_EXEC },
	{ "call into a huge page", true, call, huge, PROT_READ | PROT_EXEC },
	{ "load from the vDSO", true, load, vdso, 0, load },
	{ "load from the zero page", true, load, anonymous, 0, drop_and_load },
	{ "load from the huge zero page", true, load, huge, 0, drop_huge_and_load },
	{ "store to the zero page", true, store, anonymous, 0, drop_and_load },
	{ "store to a copy-on-write page", true, store, private_file, 0, drop_and_load },
	{ "load from a page whose key forbids writes", true, load, keyed, 0, forbid_write },
	{ "long store to untouched memory", true, clear, anonymous_range, 0, drop_half_of_range },
	{ "load from the vDSO's clock data", true, load, clock_data, 0, load },
	{ "clock_gettime()", true, tell_time, anonymous, 0, tell_time },
	{ "read of the counter", true, read_counter, anonymous },

	{ "load from PROT_NONE", false, load, anonymous, -1 },
	{ "load from an absent page", false, load, anonymous, 0, drop },
	{ "load from device memory", false, load, device },
	{ "store to a read-only page", false, store, anonymous, PROT_READ },
	{ "store to the vDSO", false, store, vdso, 0, load },
	{ "store to the vDSO's clock data", false, store, clock_data, 0, load },
	{ "long store past the end of a file", false, clear, empty_file_range },
	{ "call into data", false, call, anonymous },
	{ "call into data in a huge page", false, call, huge },
	{ "load from a page whose key forbids it", false, load, keyed, 0, forbid_access },
	{ "store to a page whose key forbids it", false, store, keyed, 0, forbid_write },
	/* This lasts, so it comes last. */
	{ "read of a counter that is forbidden", false, read_counter, forbid_counter },
};

static void run_round(const struct page_case *c, char *page)
{
	if (sigsetjmp(after_fault, 1))
		return;
	if (c->prepare)
		c->prepare(page);
	/* No stack gets past a system call, so none sees the page as it was before. */
	getppid();
	dawdle();
	c->access(page);
	beyond();
	getppid();
}

/* Entries are newest first. Return -1 if none goes there. */
static int oldest_branch_to(const struct stack_sample *sample, void *target)
{
	int i = sample->nr - 1;

	while (i >= 0 && sample->entries[i].to != (unsigned long)target)
		i--;
	return i;
}

static void run_case(const struct page_case *c)
{
	struct perf_event_attr attr = sampler__attr(BRTYPE_SOURCE_LOOKAHEAD);
	u64 deadline = thread_milliseconds() + PATIENCE_MS;
	unsigned int reached = 0, passed = 0;
	const struct stack_sample *sample;
	char *page = c->create();
	struct sampler sampler;

	if (!page) {
		ktap_skip(c->name, "no such page can be had here");
		return;
	}
	if (c->protection)
		mprotect(page, c->create == huge ? HUGE_SIZE : page_size,
			 max(c->protection, PROT_NONE));

	attr.config |= BRTYPE_DEPTH_MAX << BRTYPE_CONFIG_DEPTH_SHIFT;
	sampler__open(&sampler, &attr, 0, -1);
	while (reached < STACKS_WANTED && thread_milliseconds() < deadline) {
		run_round(c, page);
		while ((sample = sampler__next(&sampler))) {
			if (oldest_branch_to(sample, c->access) < 0 || sample->nr < 20)
				continue;
			reached++;
			passed += oldest_branch_to(sample, beyond) >= 0;
		}
	}
	sampler__close(&sampler);

	if (!ktap_result(reached >= STACKS_WANTED && passed == (c->passes ? reached : 0), "%s: %s",
			 c->passes ? "follows" : "stops at", c->name))
		ktap_diag("%u of %u stacks went beyond the access", passed, reached);
}

static void on_fault(int signal)
{
	siglongjmp(after_fault, 1);
}

int main(void)
{
	struct sigaction action = { .sa_handler = on_fault };
	size_t i;

	page_size = sysconf(_SC_PAGESIZE);
	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGBUS, &action, NULL);
	/* The dynamic linker's first pass through a call is long. */
	getppid();

	ktap_begin(ARRAY_SIZE(cases));
	for (i = 0; i < ARRAY_SIZE(cases); i++)
		run_case(&cases[i]);
	return ktap_end();
}
