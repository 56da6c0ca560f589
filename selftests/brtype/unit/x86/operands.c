// SPDX-License-Identifier: GPL-2.0
/*
 * The vector forms against Zydis, with every extension turned on. What has a form must be an
 * instruction, with the same memory operand. For a form that this machine's CPU lacks, that and
 * the worked examples below, which follow the manual, are all the check there is.
 */
#include <Zydis/Zydis.h>
#include <string.h>

#include "arch/x86/exec/vector.h"
#include "selftests/brtype/harness/hex.h"
#include "selftests/brtype/harness/thread.h"
#include "selftests/brtype/harness/x86/generate.h"
#include "tools/base/ktap.h"

#define CASES_A_FORM 100
#define CODE	     0x400000
#define DATA	     0x800000
#define LOW_52	     (BIT_ULL(52) - 1)

static struct x86_cpu cpu;

static const char *difference(const u8 *code, const struct x86_op *op)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction insn;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, op->insn.len, &insn, operands)))
		return "no instruction";
	for (int i = 0; i < insn.operand_count_visible; i++) {
		const ZydisDecodedOperand *operand = &operands[i];
		unsigned int size = op->insn.flags & X86_INSN_BROADCAST ? op->size : op->src_size;

		if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
			continue;
		if (operand->mem.disp.value != x86_displacement(&op->insn, code) * op->disp_scale)
			return "another displacement";
		if (operand->size != 8 * size)
			return "another size";
	}
	return NULL;
}

static void test_forms(void)
{
	unsigned int compared = 0, wrong = 0;
	u8 code[2 * X86_DECODE_WINDOW];
	struct x86_op op;

	for (unsigned int index = 0; index < cpu.first_form[X86_NR_OPCODES]; index++) {
		const struct x86_form *form = x86_form_at(&cpu, index);
		const char *what = NULL;

		if (!form->lanes && !(form->flags & INDEXED))
			continue;
		for (int i = 0; i < CASES_A_FORM && !what; i++, compared++)
			what = random_encoding_of(&cpu, index, code, &op) ? difference(code, &op) :
									    "no encoding";
		if (what && wrong++ < 20)
			ktap_diag("%s: %s", what, hex_bytes(code, op.insn.len));
	}
	ktap_diag("%u encodings", compared);
	ktap_result(!wrong, "the operands agree with Zydis");
}

/* zmm0 is all 5s, zmm1 is @a, zmm2 is all 3s, k1 is 0x0b, and RDI points at the words 100, 101... */
static const struct example {
	const char *name;
	const char *code;
	u64 a[4];
	u64 result[4];
} examples[] = {
	{ "vpmadd52luq",
	  "62 f2 f5 28 b4 c2",
	  { 2, LOW_52, BIT_ULL(52) + 1 },
	  { 11, LOW_52 + 3, 8, 5 } },
	{ "vpmadd52huq",
	  "62 f2 f5 28 b5 c2",
	  { 2, LOW_52, BIT_ULL(63) | BIT_ULL(51) },
	  { 5, 7, 6, 5 } },
	{ "vpopcntq", "62 f2 fd 28 55 c1", { 0, ~0ULL, 0x8001, 7 }, { 0, 64, 2, 3 } },
	{ "vpopcntb", "62 f2 7d 28 54 c1", { 0xff0307 }, { 0x080203 } },
	{ "vgatherqpd", "62 f2 fd 29 93 44 cf 01", { 3, 0, 1, -1 }, { 104, 101, 5, 100 } },
	{ "vpgatherdq",
	  "62 f2 fd 29 90 04 cf",
	  { 2ULL << 32 | 1, 7ULL << 32 },
	  { 101, 102, 5, 107 } },
	{ "vpscatterqq, and a load",
	  "62 f2 fd 29 a1 0c cf c5 fe 6f 07",
	  { 3, 0, 1, 2 },
	  { 0, 101, 2, 3 } },
};

static u8 code_block[BRT_BLOCK_SIZE];
static u64 data[BRT_BLOCK_SIZE / sizeof(u64)];

static const u8 *map(struct brt_reader *reader, u64 addr, enum brt_access access)
{
	return addr == CODE ? code_block : addr == DATA ? (const u8 *)data : NULL;
}

static const void *vector_state(struct brt_reader *reader)
{
	static const u8 image[X86_XSAVE_MAX_SIZE];

	return image;
}

static bool works_out(struct x86_thread *t, const struct example *example)
{
	static struct brt_reader reader = { .map = map, .vector_state = vector_state };
	static struct test_stack stack;

	hex_parse("0f 05", code_block + hex_parse(example->code, code_block));
	x86_thread_init(t, &cpu, &(struct x86_regs){ .ip = CODE, .gpr[X86_RDI] = DATA }, &reader);
	x86_fpu_fetch(t);
	for (size_t i = 0; i < ARRAY_SIZE(example->a); i++) {
		x86_vector(t, 0)->q[i] = 5;
		x86_vector(t, 1)->q[i] = example->a[i];
		x86_vector(t, 2)->q[i] = 3;
	}
	t->fpu.opmasks[1] = 0x0b;
	thread__run(&t->base, &(struct brt_filter){}, 1, &stack);
	return stack.stop == BRT_STOP_SYSCALL &&
	       !memcmp(x86_vector(t, 0), example->result, sizeof(example->result));
}

int main(void)
{
	static struct x86_thread thread;

	imagine_cpu(&cpu, ~0U, ALL_XSTATES);
	thread__add_storage(&thread.base);
	for (size_t i = 0; i < ARRAY_SIZE(data); i++)
		data[i] = 100 + i;
	ktap_begin(1 + ARRAY_SIZE(examples));
	test_forms();
	for (size_t i = 0; i < ARRAY_SIZE(examples); i++)
		ktap_result(works_out(&thread, &examples[i]), "%s", examples[i].name);
	return ktap_end();
}
