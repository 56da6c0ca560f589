// SPDX-License-Identifier: GPL-2.0
/* The look-ahead's rules, on small programs: what it records, and why it stops. */
#include <stdio.h>
#include <string.h>

#include "arch/x86/exec/thread.h"
#include "lib/names.h"
#include "selftests/brtype/harness/hex.h"
#include "selftests/brtype/harness/thread.h"
#include "tools/base/ktap.h"

/*
 * A block of code that can also be written, and a block after it that is only
 * data. Then come many blocks of data, a read-only one, and the first again.
 */
#define CODE	    0x1000
#define DATA	    0x100000
#define DATA_BLOCKS 300
#define READ_ONLY   0x300000
#define ALIAS	    0x400000
#define SHADOW_TOP  (BRT_BLOCK_SIZE - 8)

#define ANY (PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_TYPE_SAVE)

/* call, ind_call, their returns, a cond that is not taken and one that is, ind, uncond */
#define ALL_TYPES \
	"e8 1b 00 00 00 b8 20 10 00 00 ff d0 31 c0 75 00 74 00 b8 19 10 00 00 ff e0 eb 00 0f 05 90 90 90 c3"

static const struct program {
	const char *name;
	const char *code;
	u64 request;
	unsigned int depth;
	enum brt_stop stop;
	const char *entries; /* offsets into the code, newest first */
} programs[] = {
	{ "every type, newest first", ALL_TYPES, ANY, 32, BRT_STOP_SYSCALL,
	  "19>1b UNCOND 17>19 IND 10>12 COND 20>c RET a>20 IND_CALL 20>5 RET 0>20 CALL " },
	{ "the depth", ALL_TYPES, ANY, 2, BRT_STOP_FULL, "20>5 RET 0>20 CALL " },
	{ "no types unless asked", ALL_TYPES, PERF_SAMPLE_BRANCH_ANY_RETURN, 2, BRT_STOP_FULL,
	  "20>c UNKNOWN 20>5 UNKNOWN " },
	{ "direct calls only", ALL_TYPES, PERF_SAMPLE_BRANCH_CALL | PERF_SAMPLE_BRANCH_TYPE_SAVE,
	  32, BRT_STOP_SYSCALL, "0>20 CALL " },
	{ "a loop without the wanted branch", "eb fe", PERF_SAMPLE_BRANCH_CALL, 32, BRT_STOP_BUDGET,
	  "" },
	{ "rdtsc", "eb 00 0f 31", ANY, 32, BRT_STOP_VOLATILE, "0>2 UNCOND " },
	{ "rdrand", "0f c7 f0", ANY, 32, BRT_STOP_VOLATILE, "" },
	{ "an MMX instruction", "0f ef c0", ANY, 32, BRT_STOP_UNMODELLED, "" },
	{ "js after imul", "0f af c0 78 00", ANY, 32, BRT_STOP_UNDEFINED, "" },
	{ "jno after imul", "0f af c0 71 00", ANY, 1, BRT_STOP_FULL, "3>5 COND " },
	{ "a division by zero", "f7 f1", ANY, 32, BRT_STOP_EXCEPTION, "" },
	{ "vectors that cannot be had", "0f 57 c0", ANY, 32, BRT_STOP_MODE, "" },
	{ "a load from nowhere", "8b 00", ANY, 32, BRT_STOP_MEMORY, "" },
	{ "a store to a read-only block", "89 04 25 00 00 30 00", ANY, 32, BRT_STOP_MEMORY, "" },
	{ "a jump to data", "e9 fb 0f 00 00", ANY, 32, BRT_STOP_MEMORY, "0>1000 UNCOND " },
	{ "a jump to the kernel", "6a ff c3", ANY, 32, BRT_STOP_MEMORY, "" },
	{ "a ret in a block's last byte", "e8 fa 0f 00 00", ANY, 2, BRT_STOP_FULL,
	  "fff>5 RET 0>fff CALL " },
	{ "an instruction that runs into data", "e9 f9 0f 00 00", ANY, 32, BRT_STOP_MEMORY,
	  "0>ffe UNCOND " },
	{ "a store, then a load by another address", "89 07 8b 04 25 00 00 40 00", ANY, 32,
	  BRT_STOP_MEMORY, "" },
	{ "a load, then a store by another address", "8b 04 25 00 00 40 00 89 07", ANY, 32,
	  BRT_STOP_MEMORY, "" },
	{ "code that changes the next jump", "c6 05 01 00 00 00 10 eb 00", ANY, 1, BRT_STOP_FULL,
	  "7>19 UNCOND " },
	{ "a loop that changes its rol to ror",
	  "b1 02 b0 40 d0 c0 c6 05 f8 ff ff ff c8 e2 f5 3c 40 74 00", ANY, 2, BRT_STOP_FULL,
	  "11>13 COND d>4 COND " },
	{ "an inc of a block's last four bytes", "ff 44 24 fc 75 00", ANY, 1, BRT_STOP_FULL,
	  "4>6 COND " },
	{ "jo after a long shift", "c1 e0 02 70 00", ANY, 32, BRT_STOP_UNDEFINED, "" },
	{ "popf", "6a 40 9d 74 00", ANY, 1, BRT_STOP_FULL, "3>5 COND " },
	{ "popf of the trap flag", "68 00 01 00 00 9d", ANY, 1, BRT_STOP_MODE, "" },
	{ "a load from what xsave wrote", "0f ae 27 8b 87 40 02 00 00 eb 00 8b 87 3c 02 00 00", ANY,
	  32, BRT_STOP_UNDEFINED, "9>b UNCOND " },
	{ "a store to it makes only those bytes known", "0f ae 27 89 07 8b 07 eb 00 48 8b 07", ANY,
	  32, BRT_STOP_UNDEFINED, "7>9 UNCOND " },
	{ "an endless rep stos", "48 ff c9 f3 aa", ANY, 32, BRT_STOP_STORES, "" },
	/* The byte at 0x50000 in the data is 1 before, and a jump tests it after. */
	{ "a long memset",
	  "c6 87 00 00 05 00 01 48 ff c7 b9 00 00 08 00 f3 aa 80 3c 25 00 00 15 00 00 74 00", ANY,
	  1, BRT_STOP_FULL, "19>1b COND " },
	{ "a long memcpy", "48 8d b7 00 00 09 00 b9 00 00 08 00 f3 a4 e3 00", ANY, 1, BRT_STOP_FULL,
	  "e>10 COND " },
	{ "a load from a long memcpy", "48 8d b7 00 00 09 00 b9 00 00 08 00 f3 a4 8a 47 ff", ANY, 1,
	  BRT_STOP_UNDEFINED, "" },
	{ "a long memcpy from nowhere", "b9 00 00 08 00 f3 a4", ANY, 1, BRT_STOP_MEMORY, "" },
	{ "an endless rep scas", "48 ff c9 f3 ae", ANY, 32, BRT_STOP_BUDGET, "" },
	{ "a walk over many blocks", "8b 07 48 81 c7 00 10 00 00 eb f5", PERF_SAMPLE_BRANCH_CALL,
	  256, BRT_STOP_PAGES, "" },
	{ "rdssp without a shadow stack", "f3 48 0f 1e c9 e3 00", ANY, 1, BRT_STOP_FULL,
	  "5>7 COND " },
};

/* The shadow stack holds one address, that of the code's 16th byte, and has a block of room. */
static const struct program shadowed_programs[] = {
	{ "shadow stack: every type", ALL_TYPES, ANY, 32, BRT_STOP_SYSCALL,
	  "19>1b UNCOND 17>19 IND 10>12 COND 20>c RET a>20 IND_CALL 20>5 RET 0>20 CALL " },
	{ "shadow stack: a changed return address", "e8 01 00 00 00 90 fe 04 24 c3", ANY, 32,
	  BRT_STOP_EXCEPTION, "0>6 CALL " },
	{ "shadow stack: a return to an earlier caller", "68 10 10 00 00 c3", ANY, 1, BRT_STOP_FULL,
	  "5>10 RET " },
	{ "shadow stack: a return to elsewhere", "68 11 10 00 00 c3", ANY, 1, BRT_STOP_EXCEPTION,
	  "" },
	{ "shadow stack: a call that only fetches the ip", "e8 00 00 00 00 68 10 10 00 00 c3",
	  PERF_SAMPLE_BRANCH_ANY_RETURN, 1, BRT_STOP_FULL, "a>10 UNKNOWN " },
	{ "shadow stack: rdssp", "f3 48 0f 1e c8 ff 20", ANY, 1, BRT_STOP_FULL, "5>10 IND " },
	{ "shadow stack: endless recursion", "e8 fb ff ff ff", PERF_SAMPLE_BRANCH_ANY_RETURN, 1,
	  BRT_STOP_STORES, "" },
};

static struct memory {
	u8 code[2][BRT_BLOCK_SIZE];
	u8 data[DATA_BLOCKS][BRT_BLOCK_SIZE];
	u8 read_only[BRT_BLOCK_SIZE];
} memory, before;

static struct x86_cpu cpu;
static struct x86_thread thread;
static bool refused, asked_after_refusal;

static const u8 *find_block(u64 addr, enum brt_access access)
{
	if (addr == CODE)
		return memory.code[0];
	if (access == BRT_EXEC)
		return NULL;
	if (addr == CODE + BRT_BLOCK_SIZE)
		return memory.code[1];
	if (addr - DATA < sizeof(memory.data))
		return memory.data[(addr - DATA) / BRT_BLOCK_SIZE];
	if (addr == READ_ONLY && access == BRT_READ)
		return memory.read_only;
	return addr == ALIAS ? memory.data[0] : NULL;
}

static const u8 *map(struct brt_reader *reader, u64 addr, enum brt_access access)
{
	const u8 *block = find_block(addr, access);

	asked_after_refusal |= refused;
	refused = !block;
	return block;
}

static bool allows(struct brt_reader *reader, u64 addr, u64 size, enum brt_access access)
{
	return addr >= DATA && addr + size <= DATA + sizeof(memory.data);
}

static const void *no_vector_state(struct brt_reader *reader)
{
	return NULL;
}

static bool behaves(const struct program *program, u64 ssp)
{
	static struct brt_reader reader = { map, no_vector_state, allows };
	static struct test_stack stack;
	struct x86_regs regs = {
		.ip = CODE,
		.gpr = { [X86_RDI] = DATA, [X86_RSP] = DATA + sizeof(memory.data) },
	};
	struct brt_filter filter;
	char entries[1024] = "";
	int len = 0;

	memset(memory.code, 0xcc, sizeof(memory.code));
	hex_parse(program->code, memory.code[0]);
	/* At the very end, a ret, which is also the start of a jump's offset. */
	hex_parse("e9 c3", memory.code[0] + BRT_BLOCK_SIZE - 2);
	hex_parse("10 10 00 00 00 00 00 00", memory.read_only + SHADOW_TOP);
	before = memory;
	refused = false;

	brt_filter_init(&filter, program->request | PERF_SAMPLE_BRANCH_USER,
			PERF_SAMPLE_BRANCH_USER);
	x86_thread_init(&thread, &cpu, &regs, &reader);
	thread.base.shadow_stack.pointer = ssp;
	thread__run(&thread.base, &filter, program->depth, &stack);

	for (unsigned int i = 0; i < stack.nr; i++)
		len += sprintf(entries + len, "%llx>%llx %s ", stack.entries[i].from - CODE,
			       stack.entries[i].to - CODE, brt_type_name(stack.entries[i].type));
	if (stack.stop == program->stop && !strcmp(entries, program->entries))
		return !memcmp(&memory, &before, sizeof(memory));
	ktap_diag("stop %s, entries %s", brt_stop_name(stack.stop), entries);
	return false;
}

int main(void)
{
	x86_cpu_probe(&cpu);
	thread__add_storage(&thread.base);
	ktap_begin(ARRAY_SIZE(programs) + ARRAY_SIZE(shadowed_programs) + 1);
	for (size_t i = 0; i < ARRAY_SIZE(programs); i++)
		ktap_result(behaves(&programs[i], 0), "%s", programs[i].name);
	for (size_t i = 0; i < ARRAY_SIZE(shadowed_programs); i++)
		ktap_result(behaves(&shadowed_programs[i], READ_ONLY + SHADOW_TOP), "%s",
			    shadowed_programs[i].name);
	ktap_result(!asked_after_refusal, "the reader is left alone once it has refused");
	return ktap_end();
}
