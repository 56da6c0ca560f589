/* SPDX-License-Identifier: GPL-2.0 */
/* A job is a process that repeats one kind of work while the look-ahead samples it. */
#ifndef BRTYPE_SELFTESTS_STRESS_JOB_H
#define BRTYPE_SELFTESTS_STRESS_JOB_H

#include <sys/mman.h>

#include "selftests/brtype/harness/sampler.h"

#define JOB_PAGE_SIZE 4096UL
#define PROT_RW	      (PROT_READ | PROT_WRITE)

/*
 * Every job has private pages of its own at these addresses, which are far from
 * all other mappings.
 */
#define JOB_AREA ((u8 *)0x100000000000)
#define JOB_CODE JOB_AREA
#define JOB_DATA (JOB_AREA + 16 * JOB_PAGE_SIZE)

#define __opaque __attribute__((noinline, used))

typedef void mark_fn(void);

/**
 * struct job - one kind of work
 * @name: for the report
 * @start: called once in the job's process, if not NULL
 * @round: does the work once, and returns false if the outcome is wrong
 * @is_witness: whether a stack shows what the job is about; NULL if any entry does
 * @is_wrong: whether a stack shows what it must not, if not NULL
 */
struct job {
	const char *name;
	void (*start)(void);
	bool (*round)(void);
	bool (*is_witness)(const struct stack_sample *sample);
	bool (*is_wrong)(const struct stack_sample *sample);
};

extern const struct job random_code_job, rewritten_code_job;
extern const struct job secrets_job, mappings_job, closed_pages_job;
extern const struct job processes_job, signals_job, debugger_job;

/*
 * Each job has a mark, an empty function at an address of its own. No job knows
 * another's, so a branch to that in its stacks can only come from a leak.
 */
extern mark_fn *job_mark;
void job__map_marks(void);
mark_fn *job__mark(unsigned int number);
bool job__is_mark(u64 addr);
bool job__reaches_mark(const struct stack_sample *sample);

/* A sum of integer and floating-point work, to show that no register was disturbed. */
void job__learn_sum(void);
bool job__sum_is_right(void);

/* These end the process if they fail. A @fd of -1 gives zeroed memory. */
void *job__map(void *addr, size_t size, int protection, int flags, int fd);
void job__start_thread(void *(*run)(void *unused));
void job__require(bool done, const char *what);

#endif /* BRTYPE_SELFTESTS_STRESS_JOB_H */
