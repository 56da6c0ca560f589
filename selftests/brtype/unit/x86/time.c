// SPDX-License-Identifier: GPL-2.0
/* Time in a look-ahead: the clocks that the code reads, and the stretch that a stack covers. */
#include <sched.h>
#include <string.h>
#include <x86intrin.h>

#include "arch/x86/exec/thread.h"
#include "selftests/brtype/harness/hex.h"
#include "tools/base/alloc.h"
#include "tools/base/ktap.h"

#define CODE	   0x1000
#define CLOCK_DATA 0x2000
#define DATA	   0x100000
#define FAR	   0x1000000ULL /* between the blocks of data */
#define DEPTH	   2000
#define TIME	   10000

static const struct brt_filter all = { .types = 0xffff, .levels = 0xff };

static struct brt_cpu cpu;
static struct brt_lookahead *lookahead;
static struct perf_branch_entry entries[DEPTH];
static struct brt_stack stack = { entries };
static u8 code[BRT_BLOCK_SIZE], data[256][BRT_BLOCK_SIZE];
static u64 gpr[BRT_MAX_GPRS], unknown[BRT_MAX_GPRS];
static unsigned int updates, readings;
static bool is_forbidden;

static const u8 *map(struct brt_reader *reader, u64 addr, enum brt_access access)
{
	if (addr >= DATA)
		return data[(addr - DATA) / FAR % ARRAY_SIZE(data)];
	return addr == CODE ? code : NULL;
}

/* The kernel updates the block during each of the next @updates copies. */
static bool copy_clock_data(struct brt_reader *reader, u64 addr, u8 copy[BRT_BLOCK_SIZE])
{
	memset(copy, 7, BRT_BLOCK_SIZE);
	copy[BRT_BLOCK_SIZE - 1] += updates;
	updates -= !!updates;
	return addr == CLOCK_DATA;
}

static bool read_clock(struct brt_reader *reader, u64 ip, struct brt_clock *clock)
{
	readings++;
	return !is_forbidden && brt_clock_read(clock);
}

static struct brt_reader reader = { map, .copy_clock_data = copy_clock_data,
				    .read_clock = read_clock };
static const struct x86_user_regs regs = {
	.base = { CODE, { [X86_RSI] = CLOCK_DATA, [X86_RDI] = DATA, [X86_RSP] = DATA + 4096 } },
	.is_64bit = true,
};

static enum brt_stop run_for(const char *hex, unsigned int time)
{
	const struct brt_request request = { all, DEPTH, brt_usual_work(DEPTH), time };

	memset(code, 0xcc, sizeof(code));
	hex_parse(hex, code);
	readings = 0;
	brt_lookahead_run(lookahead, &regs.base, &reader, &request, &stack);
	brt_lookahead_end_regs(lookahead, gpr, unknown);
	return stack.stop;
}

static bool reaches_call(const char *hex)
{
	return run_for(hex, 0) == BRT_STOP_SYSCALL;
}

static bool gives_true_count(const char *hex)
{
	u64 before = __rdtsc();
	bool passed = reaches_call(hex);
	u64 count = gpr[X86_RDX] << 32 | gpr[X86_RAX];

	return passed && !(gpr[X86_RAX] >> 32) && before <= count && count <= __rdtsc();
}

static bool has(enum x86_isa isa)
{
	return ((const struct x86_cpu *)cpu.tables)->isa & BIT(isa);
}

static void test_instructions(void)
{
	unsigned int number, node;
	cpu_set_t here;

	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	sched_setaffinity(0, sizeof(here), &here);
	getcpu(&number, &node);
	number |= node << BRT_NODE_SHIFT;

	ktap_result(gives_true_count("0f 31 0f 05"), "rdtsc");
	ktap_result(has(X86_ISA_RDTSCP) ?
			    gives_true_count("b1 ff 0f 01 f9 0f 05") && gpr[X86_RCX] == number :
			    !reaches_call("0f 01 f9 0f 05"),
		    "rdtscp, if the CPU has it");
	ktap_result(has(X86_ISA_RDPID) ?
			    reaches_call("f3 0f c7 ff 0f 05") && gpr[X86_RDI] == number :
			    !reaches_call("f3 0f c7 ff 0f 05"),
		    "rdpid, if the CPU has it");
	ktap_result(reaches_call("b0 7b 0f 03 f8 75 02 0f 05") && gpr[X86_RDI] == number &&
			    run_for("b0 33 0f 03 f8", 0) == BRT_STOP_VOLATILE,
		    "lsl of the CPU's segment, and of no other");
	/* Two readings, 10 turns of a loop apart. Interpreting those takes far longer. */
	ktap_result(reaches_call("0f 31 89 c3 b1 0a e2 fe 0f 31 29 d8 0f 05") && gpr[X86_RAX] &&
			    gpr[X86_RAX] < 200 && readings == 1,
		    "the counter goes on at the code's own speed");
	is_forbidden = true;
	ktap_result(run_for("0f 31 0f 05", 0) == BRT_STOP_VOLATILE && !stack.insns,
		    "a counter that is forbidden");
	is_forbidden = false;
}

static void test_clock_data(void)
{
	static const char load_last[] = "8a 86 ff 0f 00 00 0f 05";

	updates = 1;
	ktap_result(reaches_call(load_last) && gpr[X86_RAX] == 7, "a torn copy is made again");
	updates = 100;
	ktap_result(run_for(load_last, 0) == BRT_STOP_MEMORY, "but not for ever");
	updates = 0;
	ktap_result(run_for("f3 90 f6 06 01 75 f9", 0) == BRT_STOP_VOLATILE && stack.nr == 1,
		    "no stack waits for an update to end");
	ktap_result(run_for("8a 06 88 06", 0) == BRT_STOP_MEMORY, "a store to the data");
	ktap_result(reaches_call("0f 31 8a 06 0f 31 0f 05") && readings == 2,
		    "the counter is no older than the data");
}

/* Each loop loads from another block in each turn. Return its turns in four times TIME. */
static unsigned int turns_of(const char *hex)
{
	return run_for(hex, 4 * TIME) == BRT_STOP_FULL ? stack.nr : 0;
}

static void test_patterns(unsigned int fast)
{
	unsigned int strided, scattered, linked, indexed, at = 0;

	/* A walk through all blocks, with the next pointer at 0 and the next index at 8 */
	do {
		unsigned int next = (5 * at + 1) % ARRAY_SIZE(data);
		u64 links[] = { DATA + next * FAR, next * FAR / 8 };

		memcpy(data[at], links, sizeof(links));
		at = next;
	} while (at);
	strided = turns_of("8b 07 48 81 c7 00 00 00 01 eb f5");
	scattered = turns_of("8b 1c 0f 8d 8c c9 00 00 00 01 eb f4");
	linked = turns_of("48 8b 3f eb fb");
	indexed = turns_of("8b 44 c7 08 eb fa");
	ktap_diag("turns: %u, %u, %u and %u", strided, scattered, linked, indexed);
	ktap_result(
		strided < 4 * fast && scattered < strided / 4 && linked && linked < scattered / 3 &&
			indexed && indexed < scattered / 3,
		"scattered loads take longer than strided ones, and a chain of them far longer");
}

static void test_budget(void)
{
	static const char call_in_loop[] = "e8 02 00 00 00 eb f9 b1 40 e2 fe c3";
	struct brt_request request = { all, DEPTH, brt_usual_work(DEPTH), TIME };
	struct brt_chain chain;
	unsigned int fast;

	ktap_result(run_for("eb fe", TIME) == BRT_STOP_FULL && stack.nr < DEPTH && !stack.time_left,
		    "a stack that has covered its time is full");
	fast = stack.nr;
	test_patterns(fast);
	ktap_result(run_for("eb fe", 100 * TIME) == BRT_STOP_FULL && stack.nr == DEPTH,
		    "the depth still holds");
	ktap_result(run_for("b1 0a e2 fe 0f 05", TIME) == BRT_STOP_SYSCALL && stack.time_left &&
			    stack.time_left < TIME,
		    "a system call leaves the rest");

	run_for(call_in_loop, TIME);
	request.filter.types = BIT(PERF_BR_CALL);
	brt_lookahead_run_with_chain(lookahead, &regs.base, &reader, &request, &stack, &chain,
				     BRT_MAX_FRAMES);
	ktap_result(
		stack.stop == BRT_STOP_FULL && stack.nr && stack.nr < fast / 30 &&
			chain.ips[1] == entries[0].to,
		"branches that a filter drops take time too, and the chain is the newest entry's");
}

int main(void)
{
	const struct brt_limits limits = { 1023, 512 };
	size_t size;

	x86_describe_cpu(&cpu);
	size = brt_lookahead_size(&cpu, &limits);
	lookahead = brt_lookahead_init(memset(xalign(BRT_WORKSPACE_ALIGN, size), 0, size), &cpu,
				       &limits);
	ktap_begin(16);
	test_instructions();
	test_clock_data();
	test_budget();
	return ktap_end();
}
