// SPDX-License-Identifier: GPL-2.0
/* Jobs that show whose memory the look-ahead reads, and which it leaves alone. */
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "selftests/brtype/harness/random.h"
#include "selftests/brtype/stress/x86/job.h"

#define CALLS	  2000
#define NR_SLOTS  (JOB_PAGE_SIZE / sizeof(mark_fn *))
#define JMP_REL32 0xe9
#define BIOS_ROM  0xf0000

static sigjmp_buf after_fault;

static void on_fault(int signal)
{
	siglongjmp(after_fault, 1);
}

static void fill_with_mark(void *page)
{
	for (size_t i = 0; i < NR_SLOTS; i++)
		((mark_fn **)page)[i] = job_mark;
}

static void start_secrets(void)
{
	s32 displacement = (u8 *)job_mark - (JOB_CODE + 1 + sizeof(displacement));
	u8 *code = job__map(JOB_CODE, JOB_PAGE_SIZE, PROT_RW | PROT_EXEC, MAP_PRIVATE, -1);

	code[0] = JMP_REL32;
	memcpy(code + 1, &displacement, sizeof(displacement));
}

/*
 * Several processes run this at the same addresses. Each reaches its own mark
 * through its code, a vector register, a store, and a page that it then frees.
 */
static bool secrets_round(void)
{
	mark_fn *volatile *page = job__map(JOB_DATA, JOB_PAGE_SIZE, PROT_RW, MAP_PRIVATE, -1);
	mark_fn *volatile stored;
	double vector;

	fill_with_mark(JOB_DATA);
	__asm__("movq %1, %0" : "=x"(vector) : "r"(job_mark));
	for (int i = 0; i < CALLS; i++) {
		((mark_fn *)JOB_CODE)();
		page[i % NR_SLOTS]();
		/* The mark changes no register, and 128 bytes are the red zone. */
		__asm__ volatile("movq %0, %%rax; sub $128, %%rsp; call *%%rax; add $128, %%rsp"
				 :
				 : "x"(vector)
				 : "rax");
		stored = job_mark;
		stored();
	}
	return job__sum_is_right();
}

/* Other jobs have other code at this address, and not all of it leads to a mark. */
static bool runs_foreign_code(const struct stack_sample *sample)
{
	for (u64 i = 0; i < sample->nr; i++) {
		const struct perf_branch_entry *entry = &sample->entries[i];

		if (entry->from - (u64)JOB_CODE < JOB_PAGE_SIZE && !job__is_mark(entry->to))
			return true;
	}
	return false;
}

const struct job secrets_job = {
	.name = "secrets at addresses that others use too",
	.start = start_secrets,
	.round = secrets_round,
	.is_witness = job__reaches_mark,
	.is_wrong = runs_foreign_code,
};

static void *change_the_mapping(void *unused)
{
	for (;;) {
		void *page = job__map(NULL, JOB_PAGE_SIZE, PROT_RW, MAP_PRIVATE, -1);

		fill_with_mark(page);
		job__require(mremap(page, JOB_PAGE_SIZE, JOB_PAGE_SIZE,
				    MREMAP_MAYMOVE | MREMAP_FIXED, JOB_DATA) == JOB_DATA,
			     "move a page");
		usleep(1);
		if (random_below(2))
			madvise(JOB_DATA, JOB_PAGE_SIZE, MADV_DONTNEED);
		if (random_below(2))
			mprotect(JOB_DATA, JOB_PAGE_SIZE, random_below(2) ? PROT_READ : PROT_NONE);
		if (random_below(2))
			munmap(JOB_DATA, JOB_PAGE_SIZE);
	}
	return NULL;
}

static void start_mappings(void)
{
	signal(SIGSEGV, on_fault);
	job__start_thread(change_the_mapping);
}

/* The page holds this job's mark or zeros, or is not there. Once freed it may hold any mark. */
static bool mappings_round(void)
{
	mark_fn *volatile *page = (void *)JOB_DATA;

	if (sigsetjmp(after_fault, 1))
		return true;
	for (int i = 0; i < CALLS; i++) {
		mark_fn *found = page[i % NR_SLOTS];

		if (found && found != job_mark)
			return false;
		page[(i + 7) % NR_SLOTS] = job_mark;
		if (found)
			found();
	}
	return true;
}

const struct job mappings_job = {
	.name = "mappings that change",
	.start = start_mappings,
	.round = mappings_round,
	.is_witness = job__reaches_mark,
};

static const volatile u8 *closed_pages[3];

static __opaque void load(const volatile u8 *page)
{
	(void)*page;
}

static u8 *present_page(void)
{
	return memset(job__map(NULL, JOB_PAGE_SIZE, PROT_RW, MAP_PRIVATE, -1), 1, JOB_PAGE_SIZE);
}

static void start_closed_pages(void)
{
	u8 *protected = present_page(), *keyed = present_page();
	int key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
	u8 *device = mmap(NULL, JOB_PAGE_SIZE, PROT_READ, MAP_SHARED, open("/dev/mem", O_RDONLY),
			  BIOS_ROM);

	job__require(!mprotect(protected, JOB_PAGE_SIZE, PROT_NONE), "protect a page");
	job__require(key >= 0 && !pkey_mprotect(keyed, JOB_PAGE_SIZE, PROT_RW, key), "use a key");
	job__require(device != MAP_FAILED, "map device memory");
	closed_pages[0] = protected;
	closed_pages[1] = keyed;
	closed_pages[2] = device;
	signal(SIGSEGV, on_fault);
}

/* The thread itself can read only the device. */
static bool closed_pages_round(void)
{
	static size_t turn;

	turn = (turn + 1) % ARRAY_SIZE(closed_pages);
	if (sigsetjmp(after_fault, 1))
		return turn != 2;
	/* A fault takes long, so spend time here too, within one stack of the load. */
	for (int i = 0; i < 200; i++)
		__asm__ volatile(".rept 8; pause; .endr");
	load(closed_pages[turn]);
	return turn == 2;
}

/* Entries are newest first. */
static bool ends_at_load(const struct stack_sample *sample)
{
	return sample->nr && sample->entries[0].to == (u64)load;
}

static bool passes_load(const struct stack_sample *sample)
{
	for (u64 i = 1; i < sample->nr; i++)
		if (sample->entries[i].to == (u64)load)
			return true;
	return false;
}

const struct job closed_pages_job = {
	.name = "device memory, PROT_NONE and a protection key",
	.start = start_closed_pages,
	.round = closed_pages_round,
	.is_witness = ends_at_load,
	.is_wrong = passes_load,
};
