// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "selftests/brtype/stress/x86/job.h"
#include "tools/base/ktap.h"

/* Near enough to JOB_CODE for a direct jump, at a distance that random code does not favour. */
#define MARKS	  (JOB_AREA - 0x5a3c7 * JOB_PAGE_SIZE)
#define MARK_SIZE 16
#define RET	  0xc3

mark_fn *job_mark;
static u64 right_sum;

void job__require(bool done, const char *what)
{
	if (done)
		return;
	ktap_diag("cannot %s: %s", what, strerror(errno));
	fflush(stdout);
	_exit(KSFT_FAIL);
}

void *job__map(void *addr, size_t size, int protection, int flags, int fd)
{
	flags |= (addr ? MAP_FIXED : 0) | (fd < 0 ? MAP_ANONYMOUS : 0);
	addr = mmap(addr, size, protection, flags, fd, 0);
	job__require(addr != MAP_FAILED, "map memory");
	return addr;
}

void job__start_thread(void *(*run)(void *unused))
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, run, NULL);
	job__require(!errno, "start a thread");
}

void job__map_marks(void)
{
	memset(job__map(MARKS, JOB_PAGE_SIZE, PROT_RW, MAP_PRIVATE, -1), RET, JOB_PAGE_SIZE);
	job__require(!mprotect(MARKS, JOB_PAGE_SIZE, PROT_READ | PROT_EXEC), "protect the marks");
}

mark_fn *job__mark(unsigned int number)
{
	return (mark_fn *)(MARKS + number * MARK_SIZE);
}

bool job__is_mark(u64 addr)
{
	return addr - (u64)MARKS < JOB_PAGE_SIZE;
}

bool job__reaches_mark(const struct stack_sample *sample)
{
	for (u64 i = 0; i < sample->nr; i++)
		if (job__is_mark(sample->entries[i].to))
			return true;
	return false;
}

static u64 sum(void)
{
	static volatile u64 seed = 1;
	u64 value = seed;
	double mean = 0;

	for (int i = 0; i < 20000; i++) {
		value = value % 2 ? value * 3 + i : value / 2 ^ value << 40;
		mean += ((double)(u32)value - mean) / 64;
	}
	return value + (u64)mean;
}

void job__learn_sum(void)
{
	right_sum = sum();
}

bool job__sum_is_right(void)
{
	return sum() == right_sum;
}
