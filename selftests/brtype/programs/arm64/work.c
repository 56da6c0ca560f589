// SPDX-License-Identifier: GPL-2.0
/*
 * No form may take more instructions than it is charged, so no code can make a look-ahead
 * exceed its work. vm/work.sh runs this.
 *
 * Usage: work [CASES]
 */
#include <stdlib.h>
#include <string.h>

#include "arch/arm64/exec/form.h"
#include "selftests/brtype/harness/random.h"
#include "selftests/brtype/harness/values.h"
#include "selftests/brtype/harness/work.h"
#include "tools/base/ktap.h"

#define DEFAULT_CASES 6 /* for each form in each group */
#define NR_STATES     32
#define COPIES	      8
#define MAX_TRIES     200

#define BRANCH(words) (0x14000000 | ((words)&0x3ffffff))
#define PTRUE(p)      (0x2518e3e0 | (p))
#define LD1B(z, p)    (0xa400a000 | (p) << 10 | (z))

/* Each is a loop's body. X0 points at data, X1 is 0, and X2 is the step between colliding blocks. */
static const struct {
	const char *name;
	u32 words[4];
	unsigned int copies;
	bool same_hash;
} loops[] = {
	{ "additions", { 0x8b020021 }, 32 },
	{ "square roots", { 0x6ea1f801 }, 32 },
	/* add x1, x1, 1; and x1, x1, 63; madd x3, x1, x2, x0; str x3, [x3] */
	{ "blocks that collide", { 0x91000421, 0x92401421, 0x9b020023, 0xf9000063 }, 1 },
	/* ldr x3, [x0]; str x3, [x0]; add x0, x0, 4096 */
	{ "blocks that look like aliases", { 0xf9400003, 0xf9000003, 0x91400400 }, 1, true },
	/* sub x3, x0, 20; st4 { v0.16b - v3.16b }, [x3] */
	{ "stores across blocks", { 0xd1005003, 0x4c000060 }, 16 },
};

static struct arm64_cpu *cpu = (struct arm64_cpu *)work_case.cpu.tables;
static struct arm64_vector_state states[NR_STATES];
static struct arm64_user_regs regs = { .base.ip = WORK_CODE };

static void make_loop(const u32 *body, unsigned int len, unsigned int copies)
{
	u32 *at = (u32 *)work_case.code, back = BRANCH(-(copies * len));

	for (; copies--; at += len)
		memcpy(at, body, len * sizeof(*body));
	at[0] = back;
	at[1] = 0;
}

/* SVE needs registers that the look-ahead has written, and a copy or a fill has three stages. */
static void make_loop_of(const struct arm64_op *op)
{
	u32 word = op->word, step = (word >> 22 & 3) == 3 ? 1 << 14 : 1 << 22, p = word >> 10 & 7;
	u32 first = word & ~(3 * step);

	if (op->form->hwcap == HWCAP_SVE)
		make_loop((u32[]){ PTRUE(p), LD1B(op->rd, p), word, word, word }, 5, 1);
	else if ((op->form->value & 0xff200c00) == 0x19000400)
		make_loop((u32[]){ first, first + step, first + 2 * step }, 3, 1);
	else
		make_loop(&word, 1, COPIES);
}

/* Aligned addresses get further, and the others are slower. */
static void pick_state(void)
{
	u64 mask = random_below(2) ? -64 : -1;

	for (int i = 0; i < ARM64_NR_REGS; i++)
		regs.base.gpr[i] = random_integer(1 << random_below(4)) & mask;
	regs.base.gpr[ARM64_SP] &= -16;
	work_case.vectors = &states[random_below(NR_STATES)];
}

static unsigned int worst_of_form(const struct arm64_form *form, unsigned int cases)
{
	unsigned int worst = 0;
	struct arm64_op op;
	u32 worst_word = 0;

	for (unsigned int tries = MAX_TRIES * cases; cases && tries; tries--) {
		unsigned int percent;

		if (!arm64_bind(cpu, form->value | (random_u64() & ~form->mask), &op) ||
		    op.form != form)
			continue;
		cases--;
		make_loop_of(&op);
		pick_state();
		percent = work__percent();
		if (percent > worst) {
			worst = percent;
			worst_word = op.word;
		}
	}
	if (worst > 100)
		ktap_diag("%u%% of its charge: %08x", worst, worst_word);
	return worst;
}

static void check_loop(size_t i)
{
	unsigned int len = 0;

	while (len < ARRAY_SIZE(loops[i].words) && loops[i].words[len])
		len++;
	make_loop(loops[i].words, len, loops[i].copies);
	regs.base.gpr[0] = 1 << 30;
	regs.base.gpr[1] = 0;
	regs.base.gpr[2] = BIT_ULL(32);
	work_case.vectors = &states[1];
	work_case.same_hash = loops[i].same_hash;
	work__check_whole(loops[i].name);
}

int main(int argc, char **argv)
{
	unsigned int cases = argc > 1 ? strtoul(argv[1], NULL, 0) : DEFAULT_CASES, worst = 0;

	/* The models run no instruction that they model, so this machine's CPU need not have them. */
	work_case.cpu.interpreter = &arm64_interpreter;
	*cpu = (struct arm64_cpu){ GENMASK_ULL(54, 48), .dczid = 9, .bti = true, .mops = true };
	arm64_index_forms(cpu, ~0ULL);
	for (int i = 0; i < NR_STATES; i++) {
		random_elements(states[i].v, sizeof(states[i].v),
				i % 2 ? 4 << i / 2 % 2 : 1 << i / 2 % 4, i % 2);
		states[i].sve_size = ARM64_VEC_SIZE << i % 5;
	}
	random_elements(work_case.data, sizeof(work_case.data), sizeof(double), true);
	work_case.regs = &regs.base;

	ktap_begin(2 + ARRAY_SIZE(loops));
	ktap_result(work__init(), "the clock counts instructions");
	for (unsigned int i = 0; i < cpu->first_form[ARM64_NR_GROUPS]; i++)
		worst = max(worst, worst_of_form(arm64_form_at(cpu, i), cases));
	ktap_diag("the worst of %u forms takes %u%% of its charge",
		  cpu->first_form[ARM64_NR_GROUPS], worst);
	ktap_result(worst > 50 && worst <= WORK_MAX_PERCENT, "every form is charged what it takes");
	for (size_t i = 0; i < ARRAY_SIZE(loops); i++)
		check_loop(i);
	return ktap_end();
}
