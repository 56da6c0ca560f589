// SPDX-License-Identifier: GPL-2.0
/* Jobs whose code is random, or changes while the look-ahead reads it. */
#include <linux/hw_breakpoint.h>
#include <string.h>
#include <unistd.h>

#include "selftests/brtype/harness/random.h"
#include "selftests/brtype/harness/x86/generate.h"
#include "selftests/brtype/stress/x86/job.h"
#include "tools/live/event.h"

#define CODE_SIZE 256
#define RUNWAY	  (JOB_CODE - JOB_PAGE_SIZE)

static struct x86_cpu cpu;

static void *rewrite_the_code(void *unused)
{
	for (;;) {
		random_code(&cpu, JOB_CODE, CODE_SIZE);
		usleep(1);
	}
	return NULL;
}

/*
 * Random code crashes QEMU itself, so only the look-ahead gets to run it. Ticks
 * fall on a runway of slow no-ops, at whose end a breakpoint stops the thread.
 */
static void start_random_code(void)
{
	static const u8 pause[] = { 0xf3, 0x90 };
	struct perf_event_attr breakpoint = {
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(breakpoint),
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = (u64)JOB_CODE,
		.bp_len = sizeof(long),
		.sample_period = 1,
		.exclude_kernel = 1,
		.remove_on_exec = 1,
		.sigtrap = 1,
	};

	job__map(RUNWAY, 2 * JOB_PAGE_SIZE, PROT_RW | PROT_EXEC, MAP_PRIVATE, -1);
	for (u8 *at = RUNWAY; at < JOB_CODE; at += sizeof(pause))
		memcpy(at, pause, sizeof(pause));
	random_fill(job__map(JOB_DATA, JOB_PAGE_SIZE, PROT_RW, MAP_PRIVATE, -1), JOB_PAGE_SIZE);
	x86_cpu_probe(&cpu);
	native_init(&cpu);
	job__require(event__open(&breakpoint, 0, -1) >= 0, "set a breakpoint");
	job__start_thread(rewrite_the_code);
}

static bool random_code_round(void)
{
	static struct machine machine;
	struct x86_regs before;

	random_machine(&machine, &cpu, 4 << random_below(2), random_below(2));
	for (int i = 0; i < X86_NR_GPRS; i++)
		if (random_below(8))
			machine.regs.gpr[i] = (u64)JOB_DATA + random_below(JOB_PAGE_SIZE);
	machine.regs.ip = (u64)RUNWAY;
	before = machine.regs;
	random_code(&cpu, JOB_CODE, CODE_SIZE);
	return native_run(&machine, false) == SIGTRAP && machine.regs.ip == (u64)JOB_CODE &&
	       !memcmp(machine.regs.gpr, before.gpr, sizeof(before.gpr));
}

/* The runway has no branch, so an entry shows that the random code was run. */
static bool branches_in_the_code(const struct stack_sample *sample)
{
	return sample->ip - (u64)RUNWAY < JOB_PAGE_SIZE && sample->nr;
}

const struct job random_code_job = {
	.name = "random code and registers",
	.start = start_random_code,
	.round = random_code_round,
	.is_witness = branches_in_the_code,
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
