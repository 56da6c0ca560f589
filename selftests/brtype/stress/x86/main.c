// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: stress SECONDS
 *
 * Run all jobs at once under the look-ahead, at its highest rate and depth. For
 * root in a guest only: one job maps device memory.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "selftests/brtype/stress/x86/job.h"
#include "tools/base/ktap.h"

#define NR_CPUS		 2
#define PATIENCE_SECONDS 300
#define WITNESSES_WANTED 3
#define ROUNDS_WANTED	 3

/*
 * Far shorter than a look-ahead is here. At cpu-clock's limit of 10 us even an empty tick takes
 * longer than the period, and newer kernels then pause the CPU's timers for up to 100 ms.
 */
#define PERIOD 500000

static const struct job *const jobs[] = {
	&random_code_job,  &rewritten_code_job, &secrets_job, &secrets_job,  &mappings_job,
	&closed_pages_job, &processes_job,	&signals_job, &debugger_job,
};

#define NR_JOBS ARRAY_SIZE(jobs)

static struct run {
	pid_t pid;
	/* An inherited event has a buffer only if it is bound to a CPU. */
	struct sampler samplers[NR_CPUS];
	u64 stacks, entries, witnesses, wrong;
} runs[NR_JOBS];

static volatile struct shared {
	bool stop;
	u64 rounds[NR_JOBS];
} * shared;

static __attribute__((noreturn)) void work(unsigned int number)
{
	const struct job *job = jobs[number];

	job_mark = job__mark(number);
	raise(SIGSTOP);
	if (job->start)
		job->start();
	for (; !shared->stop; shared->rounds[number]++)
		if (!job->round())
			_exit(KSFT_FAIL);
	_exit(KSFT_PASS);
}

static void start(unsigned int number)
{
	struct perf_event_attr attr = sampler__attr(BRTYPE_SOURCE_LOOKAHEAD);
	struct run *run = &runs[number];

	run->pid = fork();
	job__require(run->pid >= 0, "fork");
	if (!run->pid)
		work(number);
	waitpid(run->pid, NULL, WUNTRACED);

	attr.config |= BRTYPE_DEPTH_MAX << BRTYPE_CONFIG_DEPTH_SHIFT;
	attr.sample_period = PERIOD;
	attr.inherit = 1;
	for (int cpu = 0; cpu < NR_CPUS; cpu++)
		sampler__open(&run->samplers[cpu], &attr, run->pid, cpu);
}

static bool is_wrong(unsigned int number, const struct stack_sample *sample)
{
	if (sample->nr > BRTYPE_DEPTH_MAX ||
	    sample->header.size != sizeof(*sample) + sample->nr * sizeof(*sample->entries))
		return true;
	for (u64 i = 0; i < sample->nr; i++) {
		const struct perf_branch_entry *entry = &sample->entries[i];

		if ((s64)(entry->from | entry->to) < 0 ||
		    (job__is_mark(entry->to) && entry->to != (u64)job__mark(number)))
			return true;
	}
	return jobs[number]->is_wrong && jobs[number]->is_wrong(sample);
}

static void drain(unsigned int number)
{
	const struct job *job = jobs[number];
	const struct stack_sample *sample;
	struct run *run = &runs[number];

	for (int cpu = 0; cpu < NR_CPUS; cpu++) {
		while ((sample = sampler__next(&run->samplers[cpu]))) {
			run->stacks++;
			run->entries += sample->nr;
			run->wrong += is_wrong(number, sample);
			run->witnesses +=
				job->is_witness ? job->is_witness(sample) : sample->nr > 0;
		}
	}
}

static bool has_shown_enough(unsigned int number)
{
	return runs[number].witnesses >= WITNESSES_WANTED &&
	       shared->rounds[number] >= ROUNDS_WANTED;
}

static void watch(long seconds)
{
	time_t end = time(NULL) + seconds;
	bool enough = false;

	while (time(NULL) < end + (enough ? 0 : PATIENCE_SECONDS)) {
		usleep(20000);
		enough = true;
		for (unsigned int i = 0; i < NR_JOBS; i++) {
			drain(i);
			enough &= has_shown_enough(i);
		}
	}
}

static void finish(unsigned int number)
{
	struct run *run = &runs[number];
	int status = -1;

	waitpid(run->pid, &status, 0);
	drain(number);
	ktap_diag("%llu rounds, %llu stacks, %llu entries, %llu witnesses, %llu wrong, status %#x",
		  shared->rounds[number], run->stacks, run->entries, run->witnesses, run->wrong,
		  status);
	ktap_result(!status && !run->wrong && has_shown_enough(number), "%s", jobs[number]->name);
}

int main(int argc, char **argv)
{
	if (argc != 2 || access("/.boot", F_OK)) {
		fputs("This program runs only in a guest. Use make stress.\n", stderr);
		return 2;
	}
	shared = job__map(NULL, sizeof(*shared), PROT_RW, MAP_SHARED, -1);
	job__map_marks();
	job__learn_sum();

	ktap_begin(NR_JOBS);
	fflush(stdout);
	for (unsigned int i = 0; i < NR_JOBS; i++)
		start(i);
	for (unsigned int i = 0; i < NR_JOBS; i++)
		kill(runs[i].pid, SIGCONT);
	watch(strtol(argv[1], NULL, 10));
	shared->stop = true;
	for (unsigned int i = 0; i < NR_JOBS; i++)
		finish(i);
	return ktap_end();
}
