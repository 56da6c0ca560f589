// SPDX-License-Identifier: GPL-2.0
/*
 * A value that is left unknown must not reach anything that counts as known. Random vector
 * code runs with all values, and again with some of them scrambled and marked as unknown.
 * No instruction is run by the CPU, so this covers AVX-512 on any machine.
 */
#include <string.h>

#include "arch/x86/exec/float.h"
#include "arch/x86/exec/trace.h"
#include "selftests/brtype/harness/hex.h"
#include "selftests/brtype/harness/random.h"
#include "selftests/brtype/harness/thread.h"
#include "selftests/brtype/harness/values.h"
#include "selftests/brtype/harness/x86/generate.h"
#include "tools/base/ktap.h"

#define CODE	     0x400000
#define AREA	     0x800000
#define CASES_A_FORM 60
#define INT3	     0xcc

static const struct brt_filter all = { .types = 0xffff, .levels = 0xff };

static struct x86_cpu cpu;
static struct machine machine;
static u8 code[BRT_BLOCK_SIZE], area[BRT_BLOCK_SIZE];
static u64 data[1 << 16];
static struct x86_thread whole, partial;

static const u8 *map(struct brt_reader *reader, u64 addr, enum brt_access access)
{
	u64 hash = (addr + 1) * 0x9e3779b97f4a7c15 >> 32;

	if (addr == CODE || addr == AREA)
		return addr == CODE ? code : area;
	return (const u8 *)&data[hash % (ARRAY_SIZE(data) - BRT_BLOCK_SIZE / sizeof(u64))];
}

static const void *vector_state(struct brt_reader *reader)
{
	return machine.image;
}

static void start(struct x86_thread *t)
{
	static struct brt_reader reader = { .map = map, .vector_state = vector_state };

	x86_thread_init(t, &cpu, &machine.regs, &reader);
	t->base.budget = brt_usual_work(1);
	x86_fpu_fetch(t);
	for (int i = 0; i < X86_NR_VECTORS; i++)
		x86_vector(t, i);
}

static enum brt_stop finish(struct x86_thread *t)
{
	static struct test_stack stack;

	thread__run(&t->base, &all, 1, &stack);
	x86_settle_flags(t);
	return stack.stop;
}

static void scramble(struct x86_fpu *fpu)
{
	u64 vectors = random_u64(), masks = random_u64();

	fpu->unknown = vectors & random_u64();
	fpu->unknown_masks = masks & random_u64();
	fpu->has_had_unknown = true;
	for (int i = 0; i < X86_NR_VECTORS; i++) {
		if (fpu->unknown >> i & 1)
			random_fill(fpu->vectors[i].b, XMM_SIZE);
		if (fpu->unknown >> X86_NR_VECTORS >> i & 1)
			random_fill(fpu->vectors[i].b + XMM_SIZE, ZMM_SIZE - XMM_SIZE);
	}
	for (int i = 0; i < X86_NR_OPMASKS; i++)
		if (fpu->unknown_masks >> i & 1)
			fpu->opmasks[i] = random_u64();
}

/* Each byte that one has stored is the same in the other, unless either has left it unknown. */
static bool stores_agree(struct brt_memory *a, struct brt_memory *b)
{
	unsigned int position = 0;
	struct brt_store store;
	u64 word;
	u8 unknown;

	while (brt_memory_next_store(a, &position, &store)) {
		for (unsigned int i = 0; i < BRT_LINE_SIZE; i++) {
			if (i % 8 == 0 && brt_memory_read_word(b, store.addr + i, &word, &unknown))
				return false;
			if (!((store.unknown >> i | unknown >> i % 8) & 1) &&
			    store.bytes[i] != (u8)(word >> i % 8 * 8))
				return false;
		}
	}
	return true;
}

static bool known_parts_agree(void)
{
	const struct x86_fpu *a = &whole.fpu, *b = &partial.fpu;
	u64 unknown = a->unknown | b->unknown;

	for (int i = 0; i < X86_NR_VECTORS; i++)
		for (size_t word = 0; word < ARRAY_SIZE(a->vectors[i].q); word++)
			if (!(unknown >> (word < 2 ? i : X86_NR_VECTORS + i) & 1) &&
			    a->vectors[i].q[word] != b->vectors[i].q[word])
				return false;
	for (int i = 0; i < X86_NR_OPMASKS; i++)
		if (!((a->unknown_masks | b->unknown_masks) >> i & 1) &&
		    a->opmasks[i] != b->opmasks[i])
			return false;
	return whole.base.ip == partial.base.ip &&
	       !((whole.regs.flags ^ partial.regs.flags) & ~(u64)whole.undefined) &&
	       !memcmp(whole.regs.gpr, partial.regs.gpr, sizeof(whole.regs.gpr)) &&
	       stores_agree(&whole.base.mem, &partial.base.mem) &&
	       stores_agree(&partial.base.mem, &whole.base.mem);
}

/* Return whether the instruction was completed in both runs. */
static bool run_case(const struct x86_op *op)
{
	for (int i = 0; i < X86_NR_GPRS; i++)
		machine.regs.gpr[i] = random_u64() >> 20 << 6;
	code[op->insn.len] = INT3;
	start(&whole);
	start(&partial);
	scramble(&partial.fpu);
	if (x86_has_memory(&op->insn) && !random_below(4)) {
		partial.disp = x86_displacement(&op->insn, code) * op->disp_scale;
		x86_forget(&partial, x86_address(&partial, &op->insn) + random_below(16), 1);
	}
	finish(&whole);
	finish(&partial);
	return whole.base.insns && partial.base.insns;
}

static void test_forms(void)
{
	unsigned int compared = 0, wrong = 0;
	struct x86_op op;

	for (unsigned int form = 0; form < cpu.first_form[X86_NR_OPCODES]; form++) {
		if (!x86_form_at(&cpu, form)->lanes &&
		    (x86_form_at(&cpu, form)->when & LEGACY) == LEGACY)
			continue;
		for (int i = 0; i < CASES_A_FORM && random_encoding_of(&cpu, form, code, &op);
		     i++) {
			if (i % 10 == 0)
				random_machine(&machine, &cpu, 4 << random_below(2),
					       random_below(2));
			machine.regs.ip = CODE;
			machine.legacy.mxcsr |= FP_EXCEPTIONS << MXCSR_MASKS_SHIFT;
			if (!run_case(&op))
				continue;
			compared++;
			if (!known_parts_agree() && wrong++ < 10)
				ktap_diag("wrong: %s", hex_bytes(code, op.insn.len));
		}
	}
	ktap_diag("%u cases", compared);
	ktap_result(!wrong && compared > 20000, "nothing known depends on what is unknown");
}

/* RDI points at zeros. Each program ends in a system call if it gets through. */
static const struct program {
	const char *name;
	const char *code;
	enum brt_stop stop;
	u32 unmasked;
} programs[] = {
	{ "an estimate that nothing needs", "0f 53 c0 0f 58 c8 0f 11 0f 0f 05", BRT_STOP_SYSCALL },
	{ "one that a comparison needs", "0f 53 c0 0f 2e c0 0f 05", BRT_STOP_UNDEFINED },
	{ "one that is needed through memory", "0f 53 c0 0f 11 07 8b 07 0f 05",
	  BRT_STOP_UNDEFINED },
	{ "one that is overwritten", "0f 53 c0 0f 57 c0 0f 2e c0 0f 05", BRT_STOP_SYSCALL },
	{ "one that could trap later", "0f 53 c0 0f 05", BRT_STOP_UNDEFINED, FP_INVALID },
	{ "ldmxcsr that lets it trap", "0f 53 c0 0f ae 17 0f 05", BRT_STOP_UNDEFINED },
	{ "stmxcsr after it", "0f 53 c0 0f ae 1f 0f 05", BRT_STOP_UNDEFINED },
	/* 100 turns of vmulps on 16 elements are more than the budget. */
	{ "costly results that nothing needs", "b1 64 62 f1 7c 48 59 c1 fe c9 75 f6 0f 05",
	  BRT_STOP_SYSCALL },
	{ "and that are needed", "b1 64 62 f1 7c 48 59 c1 fe c9 75 f6 0f 2e c0 0f 05",
	  BRT_STOP_BUDGET },
	/* ECX goes through xmm0, which is cleared in between. A difference leads to int3. */
	{ "xrstor after xsavec",
	  "66 0f 6e c1 0f c7 27 0f 57 c0 0f ae 2f 66 0f 7e c3 39 cb 74 01 cc 0f 05",
	  BRT_STOP_SYSCALL },
	{ "xrstor of an area that was stored to", "0f c7 27 89 4f 18 0f ae 2f 0f 05",
	  BRT_STOP_UNDEFINED },
	{ "or stored to with unknown bytes", "0f c7 27 0f 53 c0 0f 11 47 20 0f ae 2f 0f 05",
	  BRT_STOP_UNDEFINED },
	{ "xrstor of a header that was not blank", "89 8f 30 02 00 00 0f c7 27 0f ae 2f 0f 05",
	  BRT_STOP_UNDEFINED },
};

static bool stops_as_expected(const struct program *program)
{
	static const struct brt_filter none = {};
	static struct test_stack stack;

	hex_parse(program->code, code);
	machine.regs = (struct x86_regs){
		.ip = CODE,
		.gpr = { [X86_RAX] = ALL_XSTATES - 1, [X86_RCX] = 7, [X86_RDI] = AREA },
	};
	machine.legacy.mxcsr = (FP_EXCEPTIONS & ~program->unmasked) << MXCSR_MASKS_SHIFT;
	start(&whole);
	thread__run(&whole.base, &none, 1, &stack);
	if (stack.stop != program->stop)
		ktap_diag("stop %s at %llx", brt_stop_name(stack.stop), whole.base.ip - CODE);
	return stack.stop == program->stop;
}

int main(void)
{
	imagine_cpu(&cpu, ~0U, ALL_XSTATES);
	thread__add_storage(&whole.base);
	thread__add_storage(&partial.base);
	random_elements(data, sizeof(data), sizeof(double), true);
	ktap_begin(1 + ARRAY_SIZE(programs));
	test_forms();
	for (size_t i = 0; i < ARRAY_SIZE(programs); i++)
		ktap_result(stops_as_expected(&programs[i]), "%s", programs[i].name);
	return ktap_end();
}
