// SPDX-License-Identifier: GPL-2.0
/* x86 cases that Zydis 4.0 is too old for, and that decoders tend to get wrong. */
#include "arch/x86/classify.h"
#include "arch/x86/decode.h"
#include "selftests/brtype/harness/hex.h"
#include "tools/base/ktap.h"

#define IP 0x1000

static const struct insn_case {
	const char *name;
	const char *bytes;
	int bits;
	unsigned int class;
	u64 target;
	int err;
} cases[] = {
	{ "notrack jmp", "3e ff e0", 64, X86_BR_IND_JMP, 0, 0 },
	{ "bnd jmp", "f2 e9 10 00 00 00", 64, X86_BR_JMP, 0x1016, 0 },
	{ "rep ret", "f3 c3", 64, X86_BR_RET, 0, 0 },
	{ "padded TLS call", "66 66 48 e8 f8 ff ff ff", 64, X86_BR_CALL, 0x1000, 0 },
	{ "zero-length call", "e8 00 00 00 00", 64, X86_BR_ZERO_CALL, 0x1005, 0 },
	{ "cut-off call", "e8 00 00", 64, 0, 0, -ENODATA },
	{ "jrcxz", "e3 fe", 64, X86_BR_JCC, 0x1000, 0 },
	{ "int 0x80", "cd 80", 64, X86_BR_INT, 0, 0 },
	{ "int1", "f1", 64, X86_BR_INT, 0, 0 },
	{ "xbegin", "c7 f8 00 01 00 00", 64, X86_BR_NONE, 0, 0 },
	{ "jmpabs", "d5 00 a1 08 07 06 05 04 03 02 01", 64, X86_BR_JMP, 0x0102030405060708, 0 },
	{ "REX2 call", "d5 10 ff d0", 64, X86_BR_IND_CALL, 0, 0 },
	{ "REX2 imul", "d5 d8 af c1", 64, X86_BR_NONE, 0, 0 },
	{ "REX2 before jcc", "d5 00 74 00", 64, 0, 0, -EILSEQ },
	{ "APX add with imm32", "62 f4 7c 18 81 c1 01 02 03 04", 64, X86_BR_NONE, 0, 0 },
	{ "APX add with imm16", "62 f4 7d 18 81 c1 01 02", 64, X86_BR_NONE, 0, 0 },
	{ "erets", "f2 0f 01 ca", 64, X86_BR_IRET, 0, 0 },
	{ "eretu", "f3 0f 01 ca", 64, X86_BR_IRET, 0, 0 },
	{ "clac", "0f 01 ca", 64, X86_BR_NONE, 0, 0 },
	{ "vzeroupper", "c5 f8 77", 64, X86_BR_NONE, 0, 0 },
	{ "vpcmpeqb", "c5 fd 74 c1", 64, X86_BR_NONE, 0, 0 },
	{ "vpor", "c5 fd eb c1", 64, X86_BR_NONE, 0, 0 },
	{ "vcmpps", "c5 fc c2 c1 00", 64, X86_BR_NONE, 0, 0 },
	{ "far call in 64-bit code", "9a 00 20 00 00 23 00", 64, 0, 0, -EILSEQ },
	{ "far call", "9a 00 20 00 00 23 00", 32, X86_BR_CALL, 0x2000, 0 },
	{ "locked ret", "f0 c3", 64, 0, 0, -EILSEQ },
	{ "dec, which is no REX", "48", 32, X86_BR_NONE, 0, 0 },
	{ "aad, which is no REX2", "d5 0a", 32, X86_BR_NONE, 0, 0 },
	{ "lds, which is no VEX", "c5 00", 32, X86_BR_NONE, 0, 0 },
	{ "16 bytes", "66 66 66 66 66 66 66 66 66 66 66 66 66 66 66 90", 64, 0, 0, -EILSEQ },
	{ "no bytes", "", 64, 0, 0, -ENODATA },
};

static const struct {
	unsigned int class;
	unsigned int type;
} types[] = {
	{ X86_BR_NONE, PERF_BR_UNKNOWN },   { X86_BR_CALL, PERF_BR_CALL },
	{ X86_BR_ZERO_CALL, PERF_BR_CALL }, { X86_BR_IND_CALL, PERF_BR_IND_CALL },
	{ X86_BR_RET, PERF_BR_RET },	    { X86_BR_SYSCALL, PERF_BR_SYSCALL },
	{ X86_BR_SYSRET, PERF_BR_SYSRET },  { X86_BR_INT, PERF_BR_UNKNOWN },
	{ X86_BR_IRET, PERF_BR_ERET },	    { X86_BR_JCC, PERF_BR_COND },
	{ X86_BR_JMP, PERF_BR_UNCOND },	    { X86_BR_IND_JMP, PERF_BR_IND },
	{ X86_BR_IRQ, PERF_BR_IRQ },	    { X86_BR_ABORT, PERF_BR_UNKNOWN },
};

static bool case_holds(const struct insn_case *test)
{
	brt_classify_fn *classify = test->bits == 64 ? x86_64_classify : x86_32_classify;
	u8 code[HEX_MAX_BYTES] = {};
	size_t size = hex_parse(test->bytes, code);
	struct x86_insn decoded;
	struct brt_insn insn;
	int err = classify(code, size, IP, &insn);

	if (err || test->err)
		return err == test->err;
	return x86_decode(code, test->bits == 64, &decoded) &&
	       x86_branch_class(&decoded, code) == test->class && insn.len == size &&
	       insn.target == test->target && insn.type == common_branch_type(test->class);
}

static bool types_hold(unsigned int qualifiers)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (common_branch_type(types[i].class | qualifiers) != types[i].type)
			return false;
	return true;
}

int main(void)
{
	ktap_begin(ARRAY_SIZE(cases) + 2);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		ktap_result(case_holds(&cases[i]), "%s", cases[i].name);
	ktap_result(types_hold(0), "each class has its perf type");
	ktap_result(types_hold(X86_BR_USER | X86_BR_NO_TX) &&
			    types_hold(X86_BR_KERNEL | X86_BR_IN_TX),
		    "qualifiers do not change the type");
	return ktap_end();
}
