// SPDX-License-Identifier: GPL-2.0
/* What takes more than one instruction to show: signed pointers, landing pads, and each stop. */
#include <signal.h>
#include <sys/auxv.h>

#include "arch/arm64/exec/op.h"
#include "selftests/brtype/harness/arm64/machine.h"
#include "selftests/brtype/harness/random.h"
#include "tools/base/ktap.h"

#define MAX_BRANCHES 100

/* The assembled @text, after a word that gives its length. */
#define CODE(text)                                                                     \
	({                                                                             \
		const u32 *_code;                                                      \
		asm(".pushsection .rodata; .arch armv8.5-a+sve+aes+mops; .p2align 2\n" \
		    "88: .word (99f - 88b) / 4 - 1\n" text "\n99: .popsection\n"       \
		    "adrp %0, 88b; add %0, %0, :lo12:88b"                              \
		    : "=r"(_code));                                                    \
		_code;                                                                 \
	})

static struct machine_state state;

static enum brt_stop interpret(const u32 *code)
{
	machine_load(code + 1, code[0]);
	machine_randomize(&state, 8, false);
	state.regs.x[0] = machine_random_pointer(16);
	state.regs.x[ARM64_SP] = machine_random_pointer(16);
	state.regs.x[ARM64_LR] = (u64)(machine.code + code[0]);
	return machine_interpret(&state, MAX_BRANCHES);
}

/* The look-ahead must reach the end of @code, in the CPU's state. */
static bool agrees(const u32 *code)
{
	const char *difference;

	interpret(code);
	machine_run(&state);
	difference = machine_compare();
	if (difference)
		ktap_diag("%08x...: %s", code[1], difference);
	return !difference && machine.thread.base.ip == (u64)(machine.code + code[0]);
}

/* It must end at the last instruction. */
static bool stops(enum brt_stop reason, const u32 *code)
{
	enum brt_stop stop = interpret(code);
	size_t at = (const u32 *)machine.thread.base.ip - machine.code;

	if (stop == reason && at == code[0] - 1)
		return true;
	ktap_diag("%08x...: stop %d at word %zu", code[1], stop, at);
	return false;
}

#define PUSH "paciasp; stp x29, x30, [sp, #-32]!;"
#define POP  "ldp x29, x30, [sp], #32; autiasp;"

static bool signed_returns(void)
{
	return agrees(CODE(PUSH "bl 1f; bl 1f;" POP "ret; 1:" PUSH "bl 2f;" POP "ret; 2: ret")) &&
	       agrees(CODE(PUSH "xpaclri; mov x1, x30;" POP "ret")) &&
	       agrees(CODE(PUSH
			   "ldr x1, [sp, #8]; str x1, [x0]; ldr w2, [x0]; ldrb w3, [x0, #7]")) &&
	       agrees(CODE(PUSH "strb w1, [sp, #14]; str w2, [sp, #12]; ldr q0, [sp]"));
}

static bool hidden_signatures(void)
{
	return stops(BRT_STOP_UNDEFINED, CODE("paciasp; mov x1, x30")) &&
	       stops(BRT_STOP_UNDEFINED, CODE("paciasp; ret")) &&
	       stops(BRT_STOP_UNDEFINED, CODE("paciasp; paciasp")) &&
	       stops(BRT_STOP_UNDEFINED, CODE("paciasp; stur x30, [x0, #1]")) &&
	       stops(BRT_STOP_UNDEFINED, CODE(PUSH "ldr x1, [sp, #8]; tbz x1, #50, .")) &&
	       stops(BRT_STOP_UNDEFINED, CODE(PUSH "ldrb w1, [sp, #14]")) &&
	       stops(BRT_STOP_UNDEFINED, CODE(PUSH "ldur x1, [sp, #9]")) &&
	       stops(BRT_STOP_UNDEFINED, CODE(PUSH "str wzr, [sp, #8]; ldr q0, [sp]")) &&
	       stops(BRT_STOP_UNDEFINED, CODE("pacia1716"));
}

/* Every kind of indirect branch to every kind of target must fault just when the CPU does. */
static bool landing_pads(void)
{
	const u32 *branches = CODE("br x16; br x1; blr x1; ret x1");
	const u32 *targets = CODE("nop; bti; bti c; bti j; bti jc; paciasp; pacibsp");
	const u32 *setup = CODE("adr x1, . + 12; mov x16, x1");
	unsigned int faults = 0, i, j;
	bool passed = true;

	machine_guard_code(true);
	for (i = 1; i <= branches[0]; i++) {
		for (j = 1; j <= targets[0]; j++) {
			const u32 code[] = { 4, setup[1], setup[2], branches[i], targets[j] };

			passed &= interpret(code) == BRT_STOP_EXCEPTION;
			machine_run(&state);
			passed &= machine.signal == SIGILL && !machine_compare();
			faults += machine.real.regs.pc == (u64)(machine.code + 3);
		}
	}
	machine_guard_code(false);
	return passed && faults && agrees(CODE("adr x1, 1f; blr x1; 1: nop"));
}

static bool short_copy(void)
{
	return agrees(CODE("cntb x6; add x2, x6, #5; whilelo p0.b, xzr, x2; whilelo p1.b, x6, x2;"
			   "ld1b z0.b, p0/z, [x0]; ld1b z1.b, p1/z, [x0, #1, mul vl];"
			   "st1b z0.b, p0, [sp]; st1b z1.b, p1, [sp, #1, mul vl]")) &&
	       agrees(CODE(
		       "ptrue p0.b; ld1b z0.b, p0/z, [x0]; dup v0.16b, w1; st1b z0.b, p0, [x0]")) &&
	       stops(BRT_STOP_UNDEFINED, CODE("ld1b z0.b, p0/z, [x0]")) &&
	       (state.vectors.sve_size == ARM64_VEC_SIZE ||
		stops(BRT_STOP_UNDEFINED, CODE("ptrue p0.b; st1b z0.b, p0, [x0]")));
}

#define SET_STAGES "mov x2, #9; setp [x0]!, x2!, xzr; setm [x0]!, x2!, xzr; sete [x0]!, x2!, xzr;"

static bool unknown_after_fill(void)
{
	return agrees(CODE(SET_STAGES "cmp x2, #0; cset x0, eq; str x0, [sp]")) &&
	       stops(BRT_STOP_UNDEFINED, CODE(SET_STAGES "b.cs .")) &&
	       stops(BRT_STOP_UNDEFINED, CODE(SET_STAGES "str x0, [sp]")) &&
	       stops(BRT_STOP_UNDEFINED, CODE("mov x2, #9; .inst 0x19df0440 // setp alone")) &&
	       stops(BRT_STOP_UNDEFINED, CODE("mov x2, #9; .inst 0x19df4440 // setm alone"));
}

static bool stop_reasons(void)
{
	return stops(BRT_STOP_SYSCALL, CODE("nop; svc #0")) &&
	       stops(BRT_STOP_VOLATILE, CODE("ldaxr x1, [x0]; stlxr w2, x1, [x0]")) &&
	       stops(BRT_STOP_VOLATILE, CODE("isb; mrs x1, cntvct_el0")) &&
	       stops(BRT_STOP_UNMODELLED, CODE("aese v0.16b, v1.16b")) &&
	       stops(BRT_STOP_MEMORY, CODE("mov x0, #0; ldr x1, [x0]")) &&
	       stops(BRT_STOP_MEMORY, CODE("mov x0, #-4096; br x0")) &&
	       stops(BRT_STOP_EXCEPTION, CODE("sub sp, sp, #8; ldr x1, [sp]")) &&
	       stops(BRT_STOP_EXCEPTION, CODE("add x0, x0, #1; ldar x1, [x0]")) &&
	       stops(BRT_STOP_UNDEFINED, CODE(".inst 0xf8408400 // ldr x0, [x0], #8")) &&
	       stops(BRT_STOP_MODE, CODE("mov x1, #0x100; msr fpcr, x1"));
}

/* The stack pointer's memory serves as the control stack, whose entries are random there. */
static enum brt_stop interpret_with_gcs(const u32 *code)
{
	interpret(code);
	machine.gcspr = state.regs.x[ARM64_SP];
	return machine_interpret(&state, 3);
}

static bool guarded_returns(void)
{
	bool passed = interpret_with_gcs(CODE("bl 1f; b .; 1: ret")) == BRT_GO &&
		      interpret_with_gcs(CODE("adr x1, 1f; blr x1; b .; 1: ret")) == BRT_GO &&
		      interpret_with_gcs(CODE("bl 1f; b .; 1: sub x30, x30, #4; ret")) ==
			      BRT_STOP_EXCEPTION &&
		      interpret_with_gcs(CODE("adr x30, .; ret")) == BRT_STOP_EXCEPTION;

	machine.gcspr = 0;
	return passed;
}

static bool trapping_float_stops(void)
{
	interpret(CODE("fadd d0, d1, d2"));
	state.vectors.fpcr = BIT(8);
	return machine_interpret(&state, 1) == BRT_STOP_MODE;
}

static bool slow_code_is_charged(void)
{
	const u32 *code = CODE("1: .rept 30; fsqrt v0.4s, v1.4s; .endr; b 1b");

	return interpret(code) == BRT_STOP_BUDGET &&
	       machine.thread.base.insns < brt_usual_work(MAX_BRANCHES) / 40;
}

/* Any bytes may be interpreted. They must neither crash us nor change the real memory. */
static bool random_code_is_harmless(void)
{
	unsigned long insns = 0;
	struct arm64_op op;
	u32 words[31];

	machine_memory_agrees();
	for (unsigned int round = 0; round < 2000; round++) {
		for (size_t i = 0; i < ARRAY_SIZE(words); i++)
			while (!arm64_bind(&machine.cpu, words[i] = random_u64(), &op))
				;
		machine_load(words, ARRAY_SIZE(words));
		machine_randomize(&state, 4, true);
		for (size_t i = 0; i < ARM64_NR_REGS; i++)
			state.regs.x[i] = machine_random_pointer(16);
		machine_interpret(&state, MAX_BRANCHES);
		insns += machine.thread.base.insns;
	}
	return insns > 2000 && machine_memory_agrees();
}

static bool kept_code_saves_work(void)
{
	const u32 *code = CODE("add x1, x1, 1; eor x2, x2, x1");
	struct brt_thread *thread = &machine.thread.base;
	int cold, hot;

	thread->cache_used = 0;
	interpret(code);
	cold = thread->budget;
	interpret(code);
	hot = thread->budget;
	thread->cache_used = 0;
	interpret(code);
	return hot > cold && thread->budget == cold;
}

static void check_if(bool possible, bool (*test)(void), const char *name)
{
	if (possible)
		ktap_result(test(), "%s", name);
	else
		ktap_skip(name, "this CPU lacks the feature");
}

int main(void)
{
	machine_init();
	ktap_begin(11);
	ktap_result(signed_returns(), "functions that sign their return address");
	check_if(machine.cpu.signature, hidden_signatures, "any other use of a signature stops");
	check_if(machine.cpu.bti, landing_pads, "landing pads");
	check_if(getauxval(AT_HWCAP) & HWCAP_SVE, short_copy, "glibc's short copy with SVE");
	check_if(machine.cpu.mops, unknown_after_fill, "what a fill leaves to the CPU stops");
	ktap_result(stop_reasons(), "stop reasons");
	ktap_result(guarded_returns(), "a return that a guarded control stack refuses stops");
	ktap_result(trapping_float_stops(), "floating point with traps enabled stops");
	ktap_result(slow_code_is_charged(), "slow instructions use up the budget");
	ktap_result(kept_code_saves_work(), "kept code saves work, and forgotten code none");
	ktap_result(random_code_is_harmless(), "random code is harmless");
	return ktap_end();
}
