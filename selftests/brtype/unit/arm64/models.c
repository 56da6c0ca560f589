// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: models [WORDS]
 *
 * Compare every line of the instruction tables with the CPU, on WORDS random
 * encodings of each and several random states for each encoding.
 */
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "arch/arm64/exec/vector.h"
#include "selftests/brtype/harness/arm64/machine.h"
#include "selftests/brtype/harness/random.h"
#include "tools/base/ktap.h"

#define STATES_PER_WORD 6
#define MAX_ATTEMPTS	10000

#define AUTIAZ		 0xd503239f
#define RETAA		 0xd65f0bff
#define PACIA1716	 0xd503211f
#define WHILELO(p, n, m) (0x25201c00 | (m) << 16 | (n) << 5 | (p))
#define LD1B(z, p, n)	 (0xa400a000 | (p) << 10 | (n) << 5 | (z))
#define SVE_COUNT	 27
#define SVE_POINTER	 28

static unsigned int nr_words = 60;
static unsigned long nr_compared;

static bool is_sve(const struct arm64_op *op)
{
	return op->form->hwcap == HWCAP_SVE;
}

static bool is_block(const struct arm64_form *form)
{
	return (form->value & 0xff200c00) == 0x19000400;
}

static bool uses_memory(const struct arm64_op *op)
{
	return (op->word & 0x0a000000) == 0x08000000 || (is_sve(op) && arm64_bit(op, 31));
}

static bool is_float(const struct arm64_form *form)
{
	return form->sizing == BY_FTYPE || form->sizing == BY_SZ || (form->flags & FLOAT);
}

/* Register 31, register 0 and equal registers are special cases in many instructions. */
static u32 random_word(void)
{
	static const u8 fields[] = { 0, 5, 10, 16 };
	u32 word = random_u64();

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		const u32 choices[] = { 31, 0, word & 31 };
		u64 choice = random_below(16);

		if (choice < ARRAY_SIZE(choices))
			word = brt_select_bits(31 << fields[i], choices[choice] << fields[i], word);
	}
	/* Structures without write-back, and other forms, want no Rm. */
	return word & 1 << 23 || random_below(2) ? word : word & ~(31 << 16);
}

static bool pick_word(const struct arm64_form *form, struct arm64_op *op)
{
	for (unsigned int i = 0; i < MAX_ATTEMPTS; i++) {
		u32 word = form->value | (random_word() & ~form->mask);

		if (arm64_bind(&machine.cpu, word, op) && op->form == form)
			return true;
	}
	return false;
}

/* A copy or fill needs all its three stages. */
static unsigned int load_stages(const struct arm64_op *op)
{
	u32 step = arm64_field(op, 23, 22) == 3 ? 1 << 14 : 1 << 22, first = op->word & ~(3 * step);
	const u32 words[] = { first, first + step, first + 2 * step };

	machine_load(words, ARRAY_SIZE(words));
	return ARRAY_SIZE(words);
}

/* An SVE instruction needs a predicate and a vector that the look-ahead has written. */
static unsigned int load_code(const struct arm64_op *op)
{
	unsigned int p = arm64_field(op, 12, 10);
	const u32 words[] = { WHILELO(p, 31, SVE_COUNT), LD1B(op->rd, p, SVE_POINTER), op->word };
	unsigned int count = is_sve(op) ? ARRAY_SIZE(words) : 1;

	machine_load(words + ARRAY_SIZE(words) - count, count);
	return count;
}

static u64 random_address(void)
{
	u64 tag = random_below(4) ? 0 : random_u64() << 56;

	return machine_random_pointer(random_below(2) ? 16 : 1 << random_below(4)) | tag;
}

static void aim_at_memory(const struct arm64_op *op, struct arm64_regs *regs)
{
	u64 addr = random_address();
	const u8 *data = (const u8 *)arm64_untag(addr);

	if (random_below(4))
		regs->x[op->rm] = random_below(512) - 256;
	/* Let comparisons with memory succeed. */
	if (!random_below(3) && op->rm < ARM64_LR) {
		regs->x[op->rm] = brt_get_le64(data);
		regs->x[op->rm + 1] = brt_get_le64(data + (4 << arm64_bit(op, 30)));
	}
	regs->x[op->rn] = addr;
}

/* A return address must be signed as the instruction that authenticates it expects. */
static void sign_link(const struct arm64_op *op, struct arm64_regs *regs)
{
	bool returns = op->type == PERF_BR_RET;

	regs->x[ARM64_LR] = machine_sign(random_address(), arm64_bit(op, returns ? 10 : 6),
					 returns || arm64_bit(op, 5) ? regs->x[ARM64_SP] : 0);
}

static void pick_state(const struct arm64_op *op, struct machine_state *state)
{
	bool floating = is_float(op->form);
	unsigned int size = op->form->shapes || floating ? op->size : 8;

	/* Conversions read elements of another size or kind. */
	if (!random_below(3))
		size = floating ? max(size / 2, 2U) : min(2 * size, 8U);
	machine_randomize(state, size, floating && random_below(8));

	if (is_sve(op)) {
		state->regs.x[SVE_COUNT] = random_below(2 * state->vectors.sve_size);
		state->regs.x[SVE_POINTER] = random_address();
	}
	if (is_block(op->form)) {
		state->regs.x[op->rd] = random_address();
		state->regs.x[op->rm] = state->regs.x[op->rd] + random_below(600) - 300;
		state->regs.x[op->rn] = random_below(300);
	} else if (uses_memory(op)) {
		aim_at_memory(op, &state->regs);
	} else if (arm64_field(op, 31, 26) == 0x35 && random_below(2)) {
		/* System instructions, and branches to a register */
		state->regs.x[op->rd] = random_below(2) ? random_address() : random_below(16) << 22;
		state->regs.x[ARM64_LR] = random_address();
	}
	if (op->form->value == AUTIAZ || op->form->value == RETAA)
		sign_link(op, &state->regs);
}

/* The CPU might not come back from the instruction itself, or from this program's mappings. */
static bool is_safe_target(u64 addr)
{
	if (addr - (u64)machine.code + MACHINE_REACH < 2 * MACHINE_REACH)
		return addr != (u64)machine.code;
	return msync((void *)(addr & -(u64)getpagesize()), 1, MS_ASYNC);
}

/* Count a comparison if the look-ahead completes the code. Return the difference, if any. */
static const char *check_state(const struct machine_state *state, unsigned int count, int *compared)
{
	const struct brt_thread *thread = &machine.thread.base;
	enum brt_stop stop = machine_interpret(state, 1);

	if (stop == BRT_STOP_UNMODELLED) {
		machine_run(state);
		return machine.signal == SIGILL && machine.real.regs.pc == thread->ip ?
			       NULL :
			       "the model takes it for a reserved encoding, but the CPU runs it";
	}
	if (thread->insns != count || !is_safe_target(thread->ip))
		return NULL;
	machine_run(state);
	++*compared;
	return machine_compare();
}

static bool stops_as_listed(const struct arm64_form *form)
{
	struct machine_state state;
	struct arm64_op op;

	if (!pick_word(form, &op))
		return false;
	machine_load(&op.word, 1);
	machine_randomize(&state, 8, false);
	return machine_interpret(&state, 1) ==
		       (form->flags & KERNEL_ONLY ? BRT_STOP_UNMODELLED : form->arg) &&
	       !machine.thread.base.insns;
}

/* Return the number of comparisons, or -1 after a difference. */
static int check_word(const struct arm64_op *op)
{
	unsigned int count = is_block(op->form) ? load_stages(op) : load_code(op), i;
	struct machine_state state;
	const char *difference;
	int compared = 0;

	for (i = 0; i < STATES_PER_WORD; i++) {
		pick_state(op, &state);
		difference = check_state(&state, count, &compared);
		if (!difference)
			continue;
		ktap_diag("%08x: %s", op->word, difference);
		ktap_diag(
			"  fpcr %#x; low words of Vn %#llx, Vm %#llx, Va %#llx; Xn %#llx, Xm %#llx",
			state.vectors.fpcr, state.vectors.v[op->rn].word[0],
			state.vectors.v[op->rm].word[0], state.vectors.v[op->ra].word[0],
			state.regs.x[op->rn], state.regs.x[op->rm]);
		return -1;
	}
	return compared;
}

/* Its own model ends the stack wherever the CPU has pointer authentication. */
static bool signs_x17(const struct arm64_form *form)
{
	return machine.cpu.signature && form->value == PACIA1716;
}

/* A line fails if it was compared less than once for each word, so none can go untested. */
static bool check_form(const struct arm64_form *form)
{
	unsigned int wanted = nr_words * (hweight64(~form->mask) > 20 ? 8 : 1), total = 0, i;
	struct arm64_op op;
	int compared = 0;

	if (form->exec == arm64_end_stack || (form->flags & (KERNEL_ONLY | READS_CLOCK)))
		return stops_as_listed(form);
	for (i = 0; compared >= 0 && (i < wanted || total < wanted) && i < 10 * wanted; i++) {
		if (!pick_word(form, &op))
			break;
		compared = check_word(&op);
		total += max(compared, 0);
	}
	nr_compared += total;
	return machine_memory_agrees() && compared >= 0 && total >= wanted;
}

static void check_table(const struct arm64_form *table, unsigned int number)
{
	unsigned int nr_lines = 0, nr_absent = 0;
	bool passed = true;

	for (const struct arm64_form *form = table; form->exec; form++, nr_lines++) {
		if ((form->hwcap & ~getauxval(AT_HWCAP)) || signs_x17(form) ||
		    (is_block(form) && !machine.cpu.mops)) {
			nr_absent++;
		} else if (!check_form(form)) {
			ktap_diag("the line %08x/%08x failed", form->value, form->mask);
			passed = false;
		}
	}
	if (nr_absent == nr_lines)
		ktap_skip("a table", "this CPU has none of its instructions");
	else
		ktap_result(passed, "table %u: %u lines, and %u that this CPU cannot show", number,
			    nr_lines - nr_absent, nr_absent);
}

static bool index_has_room(void)
{
	static struct arm64_cpu cpu;

	arm64_index_forms(&cpu, ~0ULL);
	return cpu.first_form[ARM64_NR_GROUPS] < ARM64_MAX_FORMS;
}

int main(int argc, char **argv)
{
	unsigned int nr_tables = 0, i;

	if (argc > 1)
		nr_words = strtoul(argv[1], NULL, 0);
	while (arm64_tables[nr_tables])
		nr_tables++;

	machine_init();
	ktap_begin(nr_tables + 1);
	ktap_result(index_has_room(), "the index holds every line");
	for (i = 0; i < nr_tables; i++)
		check_table(arm64_tables[i], i);
	ktap_diag("%lu comparisons", nr_compared);
	return ktap_end();
}
