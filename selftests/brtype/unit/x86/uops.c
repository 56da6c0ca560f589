// SPDX-License-Identifier: GPL-2.0
/*
 * Micro-operations and short cuts against the models, which models.c holds to the CPU. Random
 * sequences run as traces, and from the store buffer, where only models are used. So flags pass
 * between instructions in every combination.
 *
 * Usage: uops [CASES]
 */
#include <stdlib.h>
#include <string.h>

#include "arch/x86/exec/flags.h"
#include "arch/x86/exec/recipes.h"
#include "selftests/brtype/harness/hex.h"
#include "selftests/brtype/harness/random.h"
#include "selftests/brtype/harness/thread.h"
#include "selftests/brtype/harness/values.h"
#include "selftests/brtype/harness/x86/generate.h"
#include "tools/base/ktap.h"

#define DEFAULT_CASES 600000
#define CASES_A_STATE 8
#define MAX_INSNS     6
#define CODE	      0x400000
#define INT3	      0xcc

/* adc and sbb have no recipes. */
#define WITH_CARRY (BIT_ULL(ALU_ADC) | BIT_ULL(ALU_SBB))
#define ALL_KINDS                                                               \
	(GENMASK_ULL(UOP_RETURN, UOP_MODEL) & ~(WITH_CARRY << UOP_ALU_LOADED) & \
	 ~(WITH_CARRY << UOP_ALU_MEMORY))

static const u16 vector_opcodes[] = { 0x110, 0x111, 0x114, 0x128, 0x129, 0x12e, 0x12f, 0x154,
				      0x157, 0x158, 0x159, 0x15c, 0x16c, 0x16e, 0x16f, 0x17e,
				      0x17f, 0x1d6, 0x1ef, 0x299, 0x29b, 0x29d, 0x29f, 0x2a9,
				      0x2ab, 0x2ad, 0x2af, 0x2b9, 0x2bb, 0x2bd, 0x2bf, 0x11e };

/* These leave flags undefined, or read or keep them: bt, bsf, div, adc, rol, cmc and lahf. */
static const u16 other_opcodes[] = { 0x1a3, 0x1bc, 0x0f7, 0x011, 0x0c1, 0x0f5, 0x09f };

static const struct brt_filter all = { .types = 0xffff, .levels = 0xff, .save_type = true };

static struct x86_cpu cpu;
static struct machine machine;
static u8 code[BRT_BLOCK_SIZE];
static u64 data[1 << 17];

static struct run {
	struct x86_thread thread;
	struct test_stack stack;
} fast, model;

/* Nearly every address has memory, and some of it is read-only. */
static const u8 *map(struct brt_reader *reader, u64 addr, enum brt_access access)
{
	u64 hash = (addr + 1) * 0x9e3779b97f4a7c15 >> 32;

	if (addr == CODE)
		return code;
	if (hash % 32 < (access == BRT_WRITE ? 2 : 1))
		return NULL;
	return (const u8 *)&data[hash % (ARRAY_SIZE(data) - BRT_BLOCK_SIZE / sizeof(u64))];
}

static const void *vector_state(struct brt_reader *reader)
{
	return machine.image;
}

static unsigned int random_opcode(void)
{
	unsigned int opcode;

	if (!random_below(5))
		return vector_opcodes[random_below(ARRAY_SIZE(vector_opcodes))];
	if (!random_below(10))
		return other_opcodes[random_below(ARRAY_SIZE(other_opcodes))];
	do
		opcode = random_below(X86_RECIPE_OPCODES);
	while (!(x86_recipe_layouts[opcode] & ~LAYOUT_NO_MODRM) && !x86_recipes[opcode][0].kind &&
	       !x86_recipes[opcode][1].kind);
	return opcode;
}

/* Most of them have a model. Return the length. */
static unsigned int put_instruction(u8 *to)
{
	unsigned int opcode = random_opcode();
	u8 bytes[2 * X86_DECODE_WINDOW] = { 0x64 };
	struct x86_op op = {};

	do
		random_encoding(bytes + !random_below(16), opcode);
	while (!x86_decode(bytes, true, &op.insn) || (!x86_bind(&cpu, &op) && random_below(32)));
	memcpy(to, bytes, op.insn.len);
	return op.insn.len;
}

static void look_ahead(struct run *run)
{
	static struct brt_reader reader = { .map = map, .vector_state = vector_state };

	x86_thread_init(&run->thread, &cpu, &machine.regs, &reader);
	if (run == &model) {
		run->thread.base.budget = brt_usual_work(1);
		if (brt_memory_write(&run->thread.base.mem, CODE, code,
				     MAX_INSNS * X86_MAX_INSN_LEN + 1))
			abort();
		run->thread.fpu.has_had_unknown = true; /* which turns the short cuts off */
	}
	thread__run(&run->thread.base, &all, 1, &run->stack);
}

/* Whether @b sees the same in each line that @a has stored to. */
static bool sees_stores(struct brt_memory *a, struct brt_memory *b)
{
	unsigned int position = 0;
	u8 theirs[BRT_LINE_SIZE];
	struct brt_store store;

	while (brt_memory_next_store(a, &position, &store))
		if (store.unknown ||
		    brt_memory_read(b, store.addr, theirs, sizeof(theirs), BRT_READ) ||
		    memcmp(store.bytes, theirs, sizeof(theirs)))
			return false;
	return true;
}

static const char *vector_difference(struct x86_thread *a, struct x86_thread *b)
{
	if (!a->fpu.image && !b->fpu.image)
		return NULL;
	x86_fpu_fetch(a);
	x86_fpu_fetch(b);
	for (unsigned int i = 0; i < X86_NR_VECTORS; i++)
		if (memcmp(x86_vector(a, i), x86_vector(b, i), ZMM_SIZE))
			return "a vector";
	return a->fpu.mxcsr != b->fpu.mxcsr ? "MXCSR" : NULL;
}

/* An instruction that was not completed may have left anything. */
static bool is_complete(const struct run *run, u64 end)
{
	return run->stack.stop == BRT_STOP_FULL || run->thread.base.ip == end;
}

static const char *difference(u64 end)
{
	const struct perf_branch_entry *x = fast.stack.entries, *y = model.stack.entries;
	struct x86_thread *a = &fast.thread, *b = &model.thread;

	if (a->base.ip != b->base.ip || a->base.insns != b->base.insns)
		return "the end";
	if (fast.stack.stop != model.stack.stop)
		return "the reason to stop";
	if (fast.stack.nr != model.stack.nr ||
	    (fast.stack.nr && (x->from != y->from || x->to != y->to || x->type != y->type)))
		return "the entry";
	if (!is_complete(&fast, end))
		return NULL;
	if (memcmp(a->regs.gpr, b->regs.gpr, sizeof(a->regs.gpr)))
		return "a register";
	x86_settle_flags(a);
	x86_settle_flags(b);
	if (a->undefined != b->undefined || ((a->regs.flags ^ b->regs.flags) & ~(u64)a->undefined))
		return "a flag";
	if (!sees_stores(&a->base.mem, &b->base.mem) || !sees_stores(&b->base.mem, &a->base.mem))
		return "memory";
	return vector_difference(a, b);
}

int main(int argc, char **argv)
{
	unsigned long cases = argc > 1 ? strtoul(argv[1], NULL, 0) : DEFAULT_CASES;
	unsigned long wrong = 0;
	u64 kinds = 0;

	x86_cpu_probe(&cpu);
	thread__add_storage(&fast.thread.base);
	thread__add_storage(&model.thread.base);
	random_elements(data, sizeof(data), sizeof(double), true);
	ktap_begin(2);
	for (unsigned long i = 0; i < cases; i++) {
		unsigned int len = 0;
		const struct x86_trace *trace;
		const char *what;

		if (i % CASES_A_STATE == 0)
			random_machine(&machine, &cpu, sizeof(double), true);
		machine.regs.ip = CODE;
		machine.regs.fs_base = random_u64();
		for (int n = 1 + random_below(MAX_INSNS); n; n--)
			len += put_instruction(code + len);
		code[len] = INT3;

		look_ahead(&fast);
		look_ahead(&model);
		what = difference(CODE + len);
		trace = fast.thread.base.insns ? x86_find_trace(&fast.thread, CODE, &(u32){ 0 }) :
						 NULL;
		kinds |= trace ? BIT_ULL(trace->uops[0].kind) : 0;
		if (what && wrong++ < 10)
			ktap_diag("%s differs (%s, %s): %s", what, brt_stop_name(fast.stack.stop),
				  brt_stop_name(model.stack.stop), hex_bytes(code, len));
	}
	ktap_result(!wrong, "the fast ways agree with the models");
	ktap_result(!(ALL_KINDS & ~kinds), "and every kind of micro-operation was run");
	return ktap_end();
}
