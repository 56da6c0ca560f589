// SPDX-License-Identifier: GPL-2.0
/* Jobs whose code is random, or changes while the look-ahead reads it. */
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftests/brtype/harness/random.h"
#include "selftests/brtype/harness/x86/generate.h"
#include "selftests/brtype/stress/x86/job.h"

#define NOBODY	  65534
#define CODE_SIZE 256
#define REWRITES  400

static struct x86_cpu cpu;
static u8 *writable_code;

static bool starts_in_job_code(const struct stack_sample *sample)
{
	return sample->ip - (u64)JOB_CODE < JOB_PAGE_SIZE;
}

static void start_random_code(void)
{
	int fd = memfd_create("code", 0);

	job__require(fd >= 0 && !ftruncate(fd, JOB_PAGE_SIZE), "make a file for the code");
	job__map(JOB_CODE, JOB_PAGE_SIZE, PROT_READ | PROT_EXEC, MAP_SHARED, fd);
	writable_code = job__map(NULL, JOB_PAGE_SIZE, PROT_RW, MAP_SHARED, fd);
	random_fill(job__map(JOB_DATA, JOB_PAGE_SIZE, PROT_RW, MAP_PRIVATE, -1), JOB_PAGE_SIZE);
	x86_cpu_probe(&cpu);
	native_init(&cpu);
}

/* The code may make any system call, so it gets no rights and no files. */
static __attribute__((noreturn)) void run_random_code(void)
{
	static struct machine machine;

	job__require(!setrlimit(RLIMIT_NPROC, &(struct rlimit){}) && !setuid(NOBODY) &&
			     !close_range(0, ~0U, 0),
		     "drop rights");
	for (;;) {
		random_machine(&machine, &cpu, 4 << random_below(2), random_below(2));
		for (int i = 0; i < X86_NR_GPRS; i++)
			if (random_below(4))
				machine.regs.gpr[i] = (u64)JOB_DATA + random_below(JOB_PAGE_SIZE);
		machine.regs.ip = (u64)JOB_CODE + random_below(CODE_SIZE);
		native_run(&machine, false);
	}
}

/* The child may crash or loop. Only its parent, which rewrites its code meanwhile, has to last. */
static bool random_code_round(void)
{
	pid_t child = fork();

	job__require(child >= 0, "fork");
	if (!child)
		run_random_code();
	for (int i = 0; i < REWRITES; i++)
		random_code(&cpu, writable_code, CODE_SIZE);
	kill(child, SIGKILL);
	return waitpid(child, NULL, 0) == child && job__sum_is_right();
}

const struct job random_code_job = {
	.name = "random code and registers",
	.start = start_random_code,
	.round = random_code_round,
	.is_witness = starts_in_job_code,
};

/* A jump to one of two functions. Its displacement and their results are rewritten. */
static const u8 two_ways[] = {
	0xeb, 0x00, /* jmp 1f or 2f */
	0xb0, 0x00, 0xc3, /* 1: mov $0, %al; ret */
	0xb0, 0x00, 0xc3, /* 2: the same */
};

#define DISPLACEMENT 1
#define FIRST_WAY    2
#define SECOND_WAY   5

static void *flip_the_jump(void *unused)
{
	for (;;) {
		((volatile u8 *)JOB_CODE)[DISPLACEMENT] ^= SECOND_WAY - FIRST_WAY;
		usleep(1);
	}
	return NULL;
}

static void start_rewritten_code(void)
{
	job__map(JOB_CODE, JOB_PAGE_SIZE, PROT_RW | PROT_EXEC, MAP_PRIVATE, -1);
	memcpy(JOB_CODE, two_ways, sizeof(two_ways));
	job__start_thread(flip_the_jump);
}

static bool rewritten_code_round(void)
{
	volatile u8 *code = JOB_CODE;

	for (unsigned int value = 0; value < 256; value++) {
		code[FIRST_WAY + 1] = value;
		code[SECOND_WAY + 1] = value;
		for (int i = 0; i < 100; i++)
			if (((u8(*)(void))JOB_CODE)() != value)
				return false;
	}
	return true;
}

static bool jumps_to(const struct stack_sample *sample, bool a_way)
{
	for (u64 i = 0; i < sample->nr; i++) {
		u64 to = sample->entries[i].to - (u64)JOB_CODE;

		if (sample->entries[i].from == (u64)JOB_CODE &&
		    a_way == (to == FIRST_WAY || to == SECOND_WAY))
			return true;
	}
	return false;
}

static bool takes_a_way(const struct stack_sample *sample)
{
	return jumps_to(sample, true);
}

static bool jumps_elsewhere(const struct stack_sample *sample)
{
	return jumps_to(sample, false);
}

const struct job rewritten_code_job = {
	.name = "self-modifying code",
	.start = start_rewritten_code,
	.round = rewritten_code_round,
	.is_witness = takes_a_way,
	.is_wrong = jumps_elsewhere,
};
