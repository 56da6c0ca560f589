// SPDX-License-Identifier: GPL-2.0
/*
 * Decoded code is kept between look-aheads. Changed code must never be run from it,
 * and only the work may depend on it. Once it is forgotten, nothing may.
 */
#include <string.h>

#include "arch/x86/exec/trace.h"
#include "selftests/brtype/harness/hex.h"
#include "selftests/brtype/harness/random.h"
#include "selftests/brtype/harness/thread.h"
#include "selftests/brtype/harness/x86/generate.h"
#include "tools/base/ktap.h"

#define CODE	 0x400000
#define ALIAS	 0x500000
#define DEPTH	 100
#define NR_CASES 20000

/* Each loop has turned many times when it changes its own `add $1, %eax` to `add $2, %eax`. */
static const struct {
	const char *name;
	const char *code;
	u64 sum;
	enum brt_stop stop;
} rewriters[] = {
	/* The store goes to RSI + RDX, and RDX becomes the distance to the code in turn 20 of 40. */
	{ "a store to an earlier instruction of its own trace",
	  "83 c0 01 83 f9 14 48 0f 44 d7 c6 44 16 02 02 ff c9 75 ed 0f 05", 21 + 2 * 19,
	  BRT_STOP_SYSCALL },
	{ "a store to the next instruction",
	  "83 f9 14 48 0f 44 d7 c6 44 16 0e 02 83 c0 01 ff c9 75 ed 0f 05", 20 + 2 * 20,
	  BRT_STOP_SYSCALL },
	{ "a store by a model", "83 f9 14 48 0f 44 d7 b3 02 86 5c 16 0f 83 c0 01 ff c9 75 ec 0f 05",
	  20 + 2 * 20, BRT_STOP_SYSCALL },
	{ "a store through another address",
	  "83 f9 14 48 0f 44 d5 c6 44 16 0e 02 83 c0 01 ff c9 75 ed 0f 05", 20, BRT_STOP_MEMORY },
};

static const struct brt_filter all = { .types = 0xffff, .levels = 0xff, .save_type = true };

static struct x86_cpu cpu;
static struct machine machine;
static u8 code[2][BRT_BLOCK_SIZE];
static u64 data[1 << 16];
static bool is_executable = true;

static struct run {
	struct x86_thread thread;
	struct test_stack stack;
} used, forgetful, fresh;

static const u8 *map(struct brt_reader *reader, u64 addr, enum brt_access access)
{
	u64 hash = (addr + 1) * 0x9e3779b97f4a7c15 >> 32;

	if (access == BRT_EXEC && (addr - CODE >= sizeof(code) || !is_executable))
		return NULL;
	if (addr - CODE < sizeof(code) || addr == ALIAS)
		return code[addr == CODE + BRT_BLOCK_SIZE];
	return (const u8 *)&data[hash % (ARRAY_SIZE(data) - BRT_BLOCK_SIZE / sizeof(u64))];
}

static const void *vector_state(struct brt_reader *reader)
{
	return machine.image;
}

static void look_ahead(struct run *run)
{
	static struct brt_reader reader = { .map = map, .vector_state = vector_state };

	x86_thread_init(&run->thread, &cpu, &machine.regs, &reader);
	thread__run(&run->thread.base, &all, DEPTH, &run->stack);
}

static void load(const char *hex)
{
	memset(code, 0xcc, sizeof(code));
	hex_parse(hex, code[0]);
	machine.regs = (struct x86_regs){
		.ip = CODE,
		.gpr = { [X86_RCX] = 40,
			 [X86_RSI] = 1 << 30,
			 [X86_RDI] = CODE - (1 << 30),
			 [X86_RBP] = ALIAS - (1 << 30) },
	};
}

static bool sums_to(u64 sum, enum brt_stop stop)
{
	look_ahead(&used);
	if (used.stack.stop == stop && used.thread.regs.gpr[X86_RAX] == sum)
		return true;
	ktap_diag("stop %s, sum %llu", brt_stop_name(used.stack.stop),
		  used.thread.regs.gpr[X86_RAX]);
	return false;
}

static void test_changes_between_samples(void)
{
	struct x86_trace *trace;
	bool passed;

	load("83 c0 01 ff c9 75 f9 0f 05");
	passed = sums_to(40, BRT_STOP_SYSCALL);
	/* Only a change behind the cache's back shows that a trace is used again. */
	trace = x86_find_trace(&used.thread, CODE, &(u32){ 0 });
	trace->uops[0].disp = 0;
	ktap_result(passed && sums_to(0, BRT_STOP_SYSCALL), "a trace is kept");
	code[0][2] = 3;
	ktap_result(sums_to(120, BRT_STOP_SYSCALL), "other code at the same address");
	is_executable = false;
	ktap_result(sums_to(0, BRT_STOP_MEMORY), "the same code, which may no longer be run");
	is_executable = true;
}

/* A loop near the end of a block or across it, with a jump that depends on the data. */
static u8 *write_random_loop(void)
{
	unsigned int size = 4 + random_below(60);
	u8 *start = code[1] - random_below(100), *end = start + size;

	memset(start, 0x90, size);
	random_code(&cpu, start, random_below(4) ? min(size, 12U) : size);
	memcpy(end, (u8[]){ 0x70 | random_below(16), 0, 0xeb, -(size + 4) }, 4);
	machine.regs.ip = CODE + (start - code[0]);
	return start;
}

static bool are_alike(const struct run *a, const struct run *b)
{
	const struct brt_thread *x = &a->thread.base, *y = &b->thread.base;

	return a->stack.stop == b->stack.stop && a->stack.nr == b->stack.nr && x->ip == y->ip &&
	       x->insns == y->insns &&
	       !memcmp(a->stack.entries, b->stack.entries,
		       a->stack.nr * sizeof(a->stack.entries[0])) &&
	       !memcmp(a->thread.regs.gpr, b->thread.regs.gpr, sizeof(a->thread.regs.gpr));
}

static bool is_cut_by_work(const struct run *run)
{
	return run->stack.stop == BRT_STOP_BUDGET;
}

static void test_random_history(void)
{
	unsigned int wrong = 0, leaks = 0, with_traces = 0;
	u8 *start = NULL;

	for (int i = 0; i < NR_CASES; i++) {
		if (i % 64 == 0)
			random_machine(&machine, &cpu, sizeof(double), true);
		if (i % 4 == 0)
			start = write_random_loop();
		else if (i % 4 > 1)
			start[random_below(X86_TRACE_BYTES)] ^= BIT(random_below(8));
		memset(fresh.thread.base.cache, 0, TEST_CACHE_SIZE);
		fresh.thread.cache = (struct x86_trace_cache){};
		fresh.thread.base.cache_used = forgetful.thread.base.cache_used = 0;
		look_ahead(&used);
		look_ahead(&forgetful);
		look_ahead(&fresh);
		with_traces += used.thread.base.budget > fresh.thread.base.budget;
		leaks += !are_alike(&forgetful, &fresh) ||
			 forgetful.thread.base.budget != fresh.thread.base.budget;
		if (!is_cut_by_work(&used) && !is_cut_by_work(&fresh) &&
		    !are_alike(&used, &fresh) && wrong++ < 10)
			ktap_diag("case %d differs: %s", i, hex_bytes(start, X86_TRACE_BYTES));
	}
	ktap_diag("%u of %u cases ran kept traces", with_traces, NR_CASES);
	ktap_result(!wrong && with_traces > NR_CASES / 8, "a used cache acts like an empty one");
	ktap_result(!leaks, "one that has forgotten its code also takes the same work");
}

int main(void)
{
	x86_cpu_probe(&cpu);
	thread__add_storage(&used.thread.base);
	thread__add_storage(&forgetful.thread.base);
	thread__add_storage(&fresh.thread.base);
	random_fill(data, sizeof(data));
	ktap_begin(5 + ARRAY_SIZE(rewriters));
	test_changes_between_samples();
	for (size_t i = 0; i < ARRAY_SIZE(rewriters); i++) {
		load(rewriters[i].code);
		ktap_result(sums_to(rewriters[i].sum, rewriters[i].stop), "%s", rewriters[i].name);
	}
	test_random_history();
	return ktap_end();
}
