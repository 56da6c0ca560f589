// SPDX-License-Identifier: GPL-2.0
#include "arch/arm64/classify.h"
#include "lib/bytes.h"

/* Bits 28:26 of the group "branches, exception generating and system instructions" */
#define GROUP_MASK   0x1c000000
#define GROUP_BRANCH 0x14000000

/**
 * struct encoding - a family of branches
 * @mask: the fixed bits
 * @value: what they hold
 * @type: PERF_BR_*
 * @shift: the lowest bit of the signed offset, which counts instructions
 * @bits: the offset's width, or 0 if there is none
 */
struct encoding {
	u32 mask;
	u32 value;
	u8 type;
	u8 shift;
	u8 bits;
};

/* The first match counts. */
static const struct encoding encodings[] = {
	/* The conditions AL and NV both mean "always". */
	{ 0xff00000e, 0x5400000e, PERF_BR_UNCOND, 5, 19 },
	{ 0xff000000, 0x54000000, PERF_BR_COND, 5, 19 }, /* b.cond, bc.cond */
	{ 0x7e000000, 0x34000000, PERF_BR_COND, 5, 19 }, /* cbz, cbnz */
	{ 0x7e000000, 0x36000000, PERF_BR_COND, 5, 14 }, /* tbz, tbnz */
	{ 0xfc000000, 0x14000000, PERF_BR_UNCOND, 0, 26 }, /* b */
	{ 0xfc000000, 0x94000000, PERF_BR_CALL, 0, 26 }, /* bl */
	{ 0xfffffc1f, 0xd65f0000, PERF_BR_RET, 0, 0 }, /* ret */
	{ 0xfffffc1f, 0xd63f0000, PERF_BR_IND_CALL, 0, 0 }, /* blr */
	{ 0xfffffc1f, 0xd61f0000, PERF_BR_IND, 0, 0 }, /* br */
	{ 0xfffffbff, 0xd65f0bff, PERF_BR_RET, 0, 0 }, /* retaa, retab */
	{ 0xfffff81f, 0xd63f081f, PERF_BR_IND_CALL, 0, 0 }, /* blraaz, blrabz */
	{ 0xfffff800, 0xd73f0800, PERF_BR_IND_CALL, 0, 0 }, /* blraa, blrab */
	{ 0xfffff81f, 0xd61f081f, PERF_BR_IND, 0, 0 }, /* braaz, brabz */
	{ 0xfffff800, 0xd71f0800, PERF_BR_IND, 0, 0 }, /* braa, brab */
	{ 0xffc0001f, 0x5500001f, PERF_BR_RET, 0, 0 }, /* retaasppc, retabsppc */
	{ 0xfffffbe0, 0xd65f0be0, PERF_BR_RET, 0, 0 }, /* retaasppcr, retabsppcr */
	{ 0xffe0001f, 0xd4000001, PERF_BR_SYSCALL, 0, 0 }, /* svc */
	{ 0xffe0001e, 0xd4000002, PERF_BR_SYSCALL, 0, 0 }, /* hvc, smc */
	{ 0xffffffff, 0xd69f03e0, PERF_BR_ERET, 0, 0 }, /* eret */
	{ 0xfffffbff, 0xd69f0bff, PERF_BR_ERET, 0, 0 }, /* eretaa, eretab */
	{ 0xffe0001f, 0xd4200000, PERF_BR_UNKNOWN, 0, 0 }, /* brk, like x86's int3 */
};

void arm64_classify_word(u32 word, u64 ip, struct brt_insn *insn)
{
	const struct encoding *e;

	*insn = (struct brt_insn){ .len = ARM64_INSN_LEN };
	if ((word & GROUP_MASK) != GROUP_BRANCH)
		return;

	for (e = encodings; e < encodings + ARRAY_SIZE(encodings); e++) {
		if ((word & e->mask) != e->value)
			continue;
		insn->branch = true;
		insn->type = e->type;
		insn->conditional = e->type == PERF_BR_COND;
		insn->direct = e->bits;
		if (insn->direct)
			insn->target =
				ip + sign_extend64(word >> e->shift, e->bits - 1) * ARM64_INSN_LEN;
		return;
	}
}

int arm64_classify(const u8 *code, size_t size, u64 ip, struct brt_insn *insn)
{
	if (size < ARM64_INSN_LEN)
		return -ENODATA;
	arm64_classify_word(brt_load_le32(code), ip, insn);
	return 0;
}
