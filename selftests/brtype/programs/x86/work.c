// SPDX-License-Identifier: GPL-2.0
/*
 * No form may take more instructions than it is charged, so no code can make a look-ahead
 * exceed its work. vm/work.sh runs this.
 *
 * Usage: work [CASES]
 */
#include <stdlib.h>
#include <string.h>

#include "arch/x86/exec/form.h"
#include "selftests/brtype/harness/hex.h"
#include "selftests/brtype/harness/random.h"
#include "selftests/brtype/harness/values.h"
#include "selftests/brtype/harness/work.h"
#include "selftests/brtype/harness/x86/generate.h"
#include "tools/base/ktap.h"

#define DEFAULT_CASES 5 /* for each form of each opcode */
#define NR_STATES     32
/* So many that the jump which closes the loop counts for little */
#define COPIES	      16
#define VECTOR_COPIES 3
#define INT3	      0xcc
#define JUMP	      0xe9
#define JUMP_LEN      5

/* Each is a loop's body. RDI points at data, RBP is 0, and RSI is the step between colliding blocks. */
static const struct {
	const char *name;
	const char *code;
	unsigned int copies;
	bool same_hash;
} loops[] = {
	{ "additions", "48 01 c2", 32 },
	{ "short jumps, of which none stays decoded", "eb 00", 100 },
	{ "models that are pushed out", "66 0f 38 00 c1 c0 d0 03 eb 00", 16 },
	{ "updates, of which none stays decoded", "48 11 07", 1300 },
	{ "prefixes", "2e 2e 2e 2e 2e 2e 2e 2e 2e 2e 2e 2e 3a 47 08", 270 },
	{ "blocks that collide", "ff c5 83 e5 3f 48 89 e8 48 0f af c6 48 89 04 07", 1 },
	{ "lines that collide", "01 07 01 87 00 80 00 00", 16 },
	{ "blocks that look like aliases", "8b 07 89 07 48 81 c7 00 10 00 00", 1, true },
	{ "stores across blocks", "48 11 87 fc 0f 00 00", 32 },
	{ "long copies", "b9 00 00 10 00 48 89 fe 48 01 ce f3 a4", 1 },
	{ "code that stores to itself", "c6 05 f9 ff ff ff c6", 32 },
	{ "stores beside the code", "48 8d 85 00 08 40 00 89 00 83 c5 40 81 e5 c0 07 00 00", 1 },
	{ "a late call, so that a chain takes two runs",
	  "48 11 87 fc 0f 00 00 ff c5 81 fd 90 00 00 00 75 05 e8 00 00 00 00", 1 },
};

static struct x86_cpu *cpu = (struct x86_cpu *)work_case.cpu.tables;
static struct machine states[NR_STATES];
static struct x86_user_regs regs = { .base.ip = WORK_CODE, .is_64bit = true };

static void make_loop(const u8 *body, size_t len, unsigned int copies)
{
	u8 *at = work_case.code;
	s32 back = -(s32)(copies * len + JUMP_LEN);

	for (; copies--; at += len)
		memcpy(at, body, len);
	*at = JUMP;
	memcpy(at + 1, &back, sizeof(back));
	memset(at + JUMP_LEN, INT3, X86_MAX_INSN_LEN);
}

/* Aligned addresses get further, and the others are slower. */
static void pick_state(void)
{
	const struct machine *state = &states[random_below(NR_STATES)];
	u64 mask = random_below(2) ? -64 : -1;

	for (int i = 0; i < X86_NR_GPRS; i++)
		regs.base.gpr[i] = state->regs.gpr[i] & mask;
	regs.base.gpr[X86_RCX] %= 70;
	regs.flags = state->regs.flags;
	work_case.vectors = state->image;
}

static unsigned int worst_of_form(unsigned int index, unsigned int cases)
{
	u8 code[2 * X86_DECODE_WINDOW], worst_code[X86_MAX_INSN_LEN];
	unsigned int worst = 0, worst_len = 0;
	struct x86_op op;

	while (cases-- && random_encoding_of(cpu, index, code, &op)) {
		unsigned int percent;

		make_loop(code, op.insn.len, op.form->lanes ? VECTOR_COPIES : COPIES);
		pick_state();
		percent = work__percent();
		if (percent > worst) {
			worst = percent;
			worst_len = op.insn.len;
			memcpy(worst_code, code, worst_len);
		}
	}
	if (worst > 100)
		ktap_diag("%u%% of its charge: %s", worst, hex_bytes(worst_code, worst_len));
	return worst;
}

static void check_loop(size_t i)
{
	u8 body[32];

	make_loop(body, hex_parse(loops[i].code, body), loops[i].copies);
	memset(regs.base.gpr, 0, sizeof(regs.base.gpr));
	regs.base.gpr[X86_RDI] = regs.base.gpr[X86_RSP] = 1 << 30;
	regs.base.gpr[X86_RSI] = BIT_ULL(32);
	regs.flags = 0;
	work_case.same_hash = loops[i].same_hash;
	work__check_whole(loops[i].name);
}

int main(int argc, char **argv)
{
	unsigned int cases = argc > 1 ? strtoul(argv[1], NULL, 0) : DEFAULT_CASES, worst = 0;

	x86_describe_cpu(&work_case.cpu);
	imagine_cpu(cpu, ~0U, ALL_XSTATES);
	for (int i = 0; i < NR_STATES; i++)
		random_machine(&states[i], cpu, i % 2 ? 4 << i / 2 % 2 : 1 << i / 2 % 4, i % 2);
	random_elements(work_case.data, sizeof(work_case.data), sizeof(double), true);
	work_case.regs = &regs.base;

	ktap_begin(2 + ARRAY_SIZE(loops));
	ktap_result(work__init(), "the clock counts instructions");
	for (unsigned int i = 0; i < cpu->first_form[X86_NR_OPCODES]; i++)
		worst = max(worst, worst_of_form(i, cases));
	ktap_diag("the worst of %u forms takes %u%% of its charge", cpu->first_form[X86_NR_OPCODES],
		  worst);
	ktap_result(worst > 50 && worst <= WORK_MAX_PERCENT, "every form is charged what it takes");
	for (size_t i = 0; i < ARRAY_SIZE(loops); i++)
		check_loop(i);
	return ktap_end();
}
