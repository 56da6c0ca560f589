// SPDX-License-Identifier: GPL-2.0
/*
 * Every modelled instruction against the real CPU. Encodings are random, valid
 * or not, and whatever the model completes must leave the registers, the defined
 * flags and memory just as the CPU does.
 *
 * Usage: models [CASES [OPCODE]]
 */
#include <asm/prctl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch/x86/classify.h"
#include "arch/x86/exec/float.h"
#include "arch/x86/exec/trace.h"
#include "selftests/brtype/harness/hex.h"
#include "selftests/brtype/harness/random.h"
#include "selftests/brtype/harness/thread.h"
#include "selftests/brtype/harness/values.h"
#include "selftests/brtype/harness/x86/generate.h"
#include "tools/base/ktap.h"

#define DEFAULT_CASES  400 /* for each form of each opcode */
#define TRIES_PER_CASE 2000
#define INT3	       0xcc
#define GS_BASE	       128

/* The arena's blocks. The ones around it are closed. */
enum {
	CODE,
	CODE_2,
	DATA,
	DATA_2,
	READ_ONLY,
	NR_BLOCKS
};

struct tally {
	unsigned int compared;
	unsigned int wrong;
	unsigned int always_stops;
};

static struct x86_cpu cpu;
static struct x86_thread model, real;
static struct machine machine;
static u8 *arena;

static u8 *block(unsigned int n)
{
	return arena + n * BRT_BLOCK_SIZE;
}

static const u8 *map(struct brt_reader *reader, u64 addr, enum brt_access access)
{
	static const u8 allowed[] = { BRT_READ | BRT_EXEC, BRT_READ | BRT_EXEC,
				      BRT_READ | BRT_WRITE, BRT_READ | BRT_WRITE, BRT_READ };
	u64 n = (addr - (u64)arena) / BRT_BLOCK_SIZE;

	return n < NR_BLOCKS && (allowed[n] & access) ? block(n) : NULL;
}

static const void *vector_state(struct brt_reader *reader)
{
	return machine.image;
}

static struct brt_reader reader = { .map = map, .vector_state = vector_state };

/* Mostly aligned, and often across two lines or two blocks. */
static u64 random_address(void)
{
	u64 addr = (u64)block(random_below(16) ? DATA_2 : READ_ONLY) + random_below(256) - 128;

	return addr & -BIT(random_below(2) ? 6 : random_below(5));
}

static void aim_memory_operand(const struct x86_op *op, const u8 *code)
{
	const struct x86_insn *insn = &op->insn;
	u64 *gpr = machine.regs.gpr;
	u64 offset = x86_displacement(insn, code) * op->disp_scale +
		     (insn->segment == X86_TERM_GS ? GS_BASE : 0);

	if (insn->index < X86_NR_GPRS) {
		/* A gather takes its index from a vector instead, which is small at best. */
		gpr[insn->index] = random_below(2) ? random_u64() : random_below(8);
		offset += gpr[insn->index] << insn->scale;
	}
	if (insn->base < X86_NR_GPRS)
		gpr[insn->base] = random_address() - offset;
}

/* Point a displacement without a base register at the data. */
static void aim_displacement(u8 *code, u64 ip)
{
	struct x86_insn insn;
	u32 value;

	if (!x86_decode(code, true, &insn))
		return;
	if (!insn.map && (insn.opcode & 0xfc) == 0xa0)
		brt_put_le64(code + insn.head_len, random_address());
	if (!x86_has_memory(&insn) || insn.base < X86_NR_GPRS)
		return;
	value = random_address() - (insn.base == X86_TERM_RIP ? ip + insn.len : 0);
	memcpy(code + insn.head_len, &value, sizeof(value));
}

static bool is_xrstor(const struct x86_insn *insn)
{
	return insn->map == X86_MAP_0F && insn->opcode == 0xae && x86_has_memory(insn) &&
	       (insn->reg & 7) == 5;
}

/* Give it an area whose header is mostly valid, in either format. */
static void prepare_xrstor(const struct x86_op *op, const u8 *code)
{
	u8 *area = block(DATA_2) - 1024;
	u64 format = random_below(2) ? BIT_ULL(63) | (cpu.xstates & ~random_below(8)) : 0;

	machine.regs.gpr[X86_RAX] = cpu.xstates & ~BIT(X86_XSTATE_X87);
	machine.regs.gpr[X86_RDX] = 0;
	if (op->insn.base < X86_NR_GPRS)
		machine.regs.gpr[op->insn.base] = (u64)area - x86_displacement(&op->insn, code);
	random_fill(area, X86_XSAVE_MAX_SIZE);
	memset(area + XSAVE_HEADER, 0, BRT_LINE_SIZE);
	brt_put_le(area + offsetof(struct _fpstate, mxcsr), 4, random_below(BIT(16) + 1000));
	brt_put_le64(area + XSAVE_HEADER, random_u64() & cpu.xstates);
	brt_put_le64(area + XSAVE_HEADER + 8, format);
	if (!random_below(4))
		area[XSAVE_HEADER + random_below(BRT_LINE_SIZE)] ^= BIT(random_below(8));
}

static void prepare(const struct x86_op *op, u64 ip)
{
	static const u8 pointers[] = { X86_RSP, X86_RBP, X86_RSI, X86_RDI };
	bool floating = random_below(2);
	unsigned int elem = floating ? 4 << random_below(2) : 1 << random_below(4);

	if (op->form->lanes && op->size >= 4 && random_below(4))
		elem = op->size;
	random_machine(&machine, &cpu, elem, floating);
	machine.regs.ip = ip;
	machine.regs.gs_base = GS_BASE;
	random_elements(block(DATA_2) - 256, 512, elem, floating);
	if (!random_below(4))
		memcpy(block(DATA_2) - 64, machine.regs.gpr, sizeof(machine.regs.gpr));
	for (size_t i = 0; i < ARRAY_SIZE(pointers); i++)
		if (random_below(4))
			machine.regs.gpr[pointers[i]] = random_address();
	if (random_below(2))
		machine.regs.gpr[X86_RCX] = random_below(100);
	if (x86_has_memory(&op->insn))
		aim_memory_operand(op, (const u8 *)ip);
	if (is_xrstor(&op->insn))
		prepare_xrstor(op, (const u8 *)ip);
}

static bool differs(const char *what, unsigned int n, const void *ours, const void *theirs,
		    size_t size)
{
	if (!memcmp(ours, theirs, size))
		return false;
	ktap_diag("%s %u, model: %s", what, n, hex_bytes(ours, size));
	ktap_diag("%s %u, CPU:   %s", what, n, hex_bytes(theirs, size));
	return true;
}

static bool word_differs(const char *what, unsigned int n, u64 ours, u64 theirs, u64 mask)
{
	if ((ours ^ theirs) & mask)
		ktap_diag("%s %u: model %#llx, CPU %#llx", what, n, ours & mask, theirs & mask);
	return (ours ^ theirs) & mask;
}

static bool fpu_differs(void)
{
	const struct x87 *ours = &model.fpu.x87, *theirs = &real.fpu.x87;
	bool wrong = word_differs("mxcsr", 0, model.fpu.mxcsr, real.fpu.mxcsr,
				  model.fpu.has_had_unknown ? ~FP_EXCEPTIONS : ~0);

	for (int i = 0; i < X86_NR_VECTORS; i++) {
		const u8 *bytes = model.fpu.vectors[i].b, *real_bytes = x86_vector(&real, i)->b;

		if (!(model.fpu.unknown >> i & 1))
			wrong |= differs("xmm", i, bytes, real_bytes, XMM_SIZE);
		if (!(model.fpu.unknown >> X86_NR_VECTORS >> i & 1))
			wrong |= differs("above xmm", i, bytes + XMM_SIZE, real_bytes + XMM_SIZE,
					 ZMM_SIZE - XMM_SIZE);
	}
	for (int i = 0; i < X86_NR_OPMASKS; i++)
		wrong |= word_differs("k", i, model.fpu.opmasks[i], real.fpu.opmasks[i],
				      (model.fpu.unknown_masks >> i & 1) - 1ULL);
	wrong |= word_differs("x87 control", 0, ours->control, theirs->control, ~0ULL);
	wrong |= word_differs("x87 status", 0, ours->status, theirs->status, ~ours->undefined);
	wrong |= word_differs("x87 tags", 0, ours->in_use, theirs->in_use, ~0ULL);
	for (int i = 0; i < X87_NR_REGS; i++)
		if (ours->in_use & BIT(i))
			wrong |= differs("x87", i, &ours->regs[i], &theirs->regs[i], 10);
	return wrong;
}

/* Run the CPU over the instruction that the model has completed. */
static bool cpu_differs(bool branch)
{
	static u8 expected[2 * BRT_BLOCK_SIZE];
	bool unknown[sizeof(expected) / BRT_LINE_SIZE];
	int signal;
	bool wrong;

	/* The model's view lies over the very state that the CPU is about to change. */
	for (size_t at = 0; at < sizeof(expected); at += BRT_LINE_SIZE)
		unknown[at / BRT_LINE_SIZE] =
			brt_memory_read(&model.base.mem, (u64)block(DATA) + at, expected + at,
					BRT_LINE_SIZE, BRT_READ) == BRT_STOP_UNDEFINED;
	x86_settle_flags(&model);
	x86_fpu_fetch(&model);
	for (int i = 0; i < X86_NR_VECTORS; i++)
		x86_vector(&model, i);

	signal = native_run(&machine, branch);
	if (signal != SIGTRAP) {
		ktap_diag("the CPU raises %s", strsignal(signal));
		return true;
	}
	x86_thread_init(&real, &cpu, &machine.regs, &reader);
	x86_fpu_fetch(&real);

	wrong = word_differs("ip", 0, model.base.ip, machine.regs.ip - !branch, ~0ULL);
	wrong |= word_differs("flags", 0, model.regs.flags, machine.regs.flags,
			      (FLAGS_STATUS | FLAG_DF) & ~model.undefined);
	for (int i = 0; i < X86_NR_GPRS; i++)
		wrong |= word_differs("register", i, model.regs.gpr[i], machine.regs.gpr[i], ~0ULL);
	for (size_t at = 0; at < sizeof(expected); at += BRT_LINE_SIZE)
		wrong |= !unknown[at / BRT_LINE_SIZE] &&
			 differs("memory", at, expected + at, block(DATA) + at, BRT_LINE_SIZE);
	return wrong | fpu_differs();
}

static void write_code(u64 ip, const u8 *code, size_t len)
{
	/* The code is closed to the instruction under test, so it is written through another mapping. */
	u8 *writable = block(NR_BLOCKS + 1) + (ip - (u64)arena);

	memcpy(writable, code, len);
	memset(writable + len, INT3, X86_MAX_INSN_LEN);
}

static void run_case(struct tally *tally, const u8 *code, const struct x86_op *op, u64 ip)
{
	static const struct brt_filter all = { .types = 0xffff, .levels = 0xff };
	static struct test_stack stack;
	enum brt_stop stop;

	write_code(ip, code, op->insn.len);
	prepare(op, ip);
	x86_thread_init(&model, &cpu, &machine.regs, &reader);
	thread__run(&model.base, &all, 1, &stack);
	stop = stack.stop;

	if (model.base.insns) {
		tally->compared++;
		if (cpu_differs(x86_branch_class(&op->insn, code))) {
			ktap_diag("wrong: %s", hex_bytes(code, op->insn.len));
			tally->wrong++;
		}
	} else if (stop == BRT_STOP_SYSCALL || stop == BRT_STOP_VOLATILE ||
		   (op->form->flags & KERNEL_ONLY) ||
		   (stop == BRT_STOP_EXCEPTION && op->form->arg == stop && !op->form->lanes)) {
		tally->always_stops++;
	}
}

static bool needs_more(const struct tally *tally, unsigned int cases)
{
	return !tally->wrong && !tally->always_stops && tally->compared < cases;
}

/* Without the encoding, a form cannot be reached on this CPU. */
static bool is_reachable(const struct x86_form *form)
{
	return !(form->when & NO_SSE) ||
	       (!(form->when & NO_VEX) && (cpu.isa & BIT(X86_ISA_AVX2))) ||
	       (!(form->when & NO_EVEX) && (cpu.isa & BIT(X86_ISA_AVX512)));
}

static void test_opcode(unsigned int opcode, unsigned int cases, struct tally *tallies)
{
	unsigned int nr = cpu.first_form[opcode + 1] - cpu.first_form[opcode], open = 0;

	for (unsigned int i = 0; i < nr; i++)
		open += is_reachable(x86_form_at(&cpu, cpu.first_form[opcode] + i));
	for (u64 tries = (u64)TRIES_PER_CASE * cases; open && tries; tries--) {
		/* An instruction that crosses the end of a block is always left to its model. */
		u64 ip = (u64)block(CODE_2) - random_below(2 * X86_MAX_INSN_LEN / 3);
		u8 code[2 * X86_DECODE_WINDOW] = {};
		struct x86_op op;
		unsigned int i = 0;

		random_encoding(code, opcode);
		aim_displacement(code, ip);
		if (!x86_decode(code, true, &op.insn) || !x86_bind(&cpu, &op))
			continue;
		while (i < nr && x86_form_at(&cpu, cpu.first_form[opcode] + i) != op.form)
			i++;
		if (i == nr || !needs_more(&tallies[i], cases))
			continue;
		run_case(&tallies[i], code, &op, ip);
		open -= !needs_more(&tallies[i], cases);
	}
}

static void make_arena(void)
{
	size_t code_size = 2 * BRT_BLOCK_SIZE;
	int fd = memfd_create("code", 0);

	arena = mmap(NULL, (NR_BLOCKS + 4) * BRT_BLOCK_SIZE, PROT_NONE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	arena += BRT_BLOCK_SIZE;
	if (ftruncate(fd, code_size) ||
	    mmap(block(CODE), code_size, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED, fd, 0) ==
		    MAP_FAILED ||
	    mmap(block(NR_BLOCKS + 1), code_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
		 fd, 0) == MAP_FAILED ||
	    mprotect(block(DATA), 2 * BRT_BLOCK_SIZE, PROT_READ | PROT_WRITE) ||
	    mprotect(block(READ_ONLY), BRT_BLOCK_SIZE, PROT_READ) ||
	    syscall(SYS_arch_prctl, ARCH_SET_GS, GS_BASE)) {
		perror("cannot set up memory");
		exit(KSFT_FAIL);
	}
}

int main(int argc, char **argv)
{
	unsigned int cases = argc > 1 ? strtoul(argv[1], NULL, 0) : DEFAULT_CASES;
	unsigned int first = argc > 2 ? strtoul(argv[2], NULL, 16) : 0;
	unsigned int end = argc > 2 ? first + 1 : X86_NR_OPCODES;
	unsigned int forms = 0, wrong = 0, untested = 0, unreachable = 0;
	unsigned long compared = 0;
	static struct tally tallies[X86_MAX_FORMS];

	x86_cpu_probe(&cpu);
	thread__add_storage(&model.base);
	thread__add_storage(&real.base);
	native_init(&cpu);
	make_arena();
	ktap_begin(4);

	for (unsigned int opcode = first; opcode < end; opcode++) {
		test_opcode(opcode, cases, tallies + cpu.first_form[opcode]);
		for (unsigned int i = cpu.first_form[opcode]; i < cpu.first_form[opcode + 1]; i++) {
			if (!is_reachable(x86_form_at(&cpu, i))) {
				unreachable++;
			} else if (needs_more(&tallies[i], cases / 20 + 1)) {
				ktap_diag("form %u of opcode %#x ran only %u times",
					  i - cpu.first_form[opcode], opcode, tallies[i].compared);
				untested++;
			}
			forms += tallies[i].compared != 0;
			compared += tallies[i].compared;
			wrong += tallies[i].wrong;
		}
	}

	ktap_diag("%lu cases of %u forms", compared, forms);
	ktap_result(cpu.first_form[X86_NR_OPCODES] < X86_MAX_FORMS, "every form fits the index");
	ktap_result(!wrong, "the models agree with the CPU");
	ktap_result(!untested, "every form that this CPU has was compared");
	if (unreachable)
		ktap_skip("AVX2 and AVX-512 were compared", "this CPU lacks one of them");
	else
		ktap_result(cpu.isa & BIT(X86_ISA_AVX512), "AVX2 and AVX-512 were compared");
	return ktap_end();
}
