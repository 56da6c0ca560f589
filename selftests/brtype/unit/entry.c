// SPDX-License-Identifier: GPL-2.0
/* The decode of LBR and BHRB entries. */
#include <string.h>

#include "arch/powerpc/bhrb.h"
#include "arch/powerpc/classify.h"
#include "arch/x86/classify.h"
#include "arch/x86/lbr.h"
#include "lib/names.h"
#include "tools/base/ktap.h"

#define USER	 0x401000ULL
#define KERNEL	 0xffffffff81000000ULL
#define FAR	 0x5000 /* further than any direct branch below goes */
#define CODE(s)	 .bytes = (s), .size = sizeof(s) - 1
#define TYPE(t)	 .type = PERF_BR_##t
#define I386	 .classify = x86_32_classify
#define POWER_BE .classify = powerpc_be_classify

struct entry_case {
	const char *name;
	u64 from, to;
	const char *bytes;
	size_t size;
	u8 type;
	u8 given_type;
	bool abort;
	u64 new_from, new_to; /* 0 for no change */
	brt_classify_fn *classify; /* NULL for the table's own */
};

static const struct entry_case lbr_cases[] = {
	{ "jne", USER, USER + 0x12, CODE("\x75\x10"), TYPE(COND) },
	{ "jmp", USER, USER + 0x12, CODE("\xeb\x10"), TYPE(UNCOND) },
	{ "notrack jmp *%rax", USER, USER + FAR, CODE("\x3e\xff\xe0"), TYPE(IND) },
	{ "call", USER, USER + 0x15, CODE("\xe8\x10\0\0\0"), TYPE(CALL) },
	{ "zero-length call", USER, USER + 5, CODE("\xe8\0\0\0\0"), TYPE(CALL) },
	{ "call *%rax", USER, USER + FAR, CODE("\xff\xd0"), TYPE(IND_CALL) },
	{ "ret", USER, USER + FAR, CODE("\xc3"), TYPE(RET) },
	{ "ret in the kernel", KERNEL, KERNEL + FAR, CODE("\xc3"), TYPE(RET) },

	{ "syscall", USER, KERNEL, CODE("\x0f\x05"), TYPE(SYSCALL) },
	{ "sysretq", KERNEL, USER, CODE("\x48\x0f\x07"), TYPE(SYSRET) },
	{ "iretq", KERNEL, USER, CODE("\x48\xcf"), TYPE(ERET) },
	{ "iretq within the kernel", KERNEL, KERNEL + FAR, CODE("\x48\xcf"), TYPE(ERET) },
	{ "ret cannot leave the kernel", KERNEL, USER, CODE("\xc3"), TYPE(UNKNOWN) },
	{ "int $0x80 has no perf type", USER, KERNEL, CODE("\xcd\x80"), TYPE(UNKNOWN) },
	{ "interrupt at a nop", USER, KERNEL, CODE("\x90"), TYPE(IRQ) },
	{ "interrupt at a call", USER, KERNEL, CODE("\xe8\x10\0\0\0"), TYPE(IRQ) },
	{ "interrupt just before a syscall", USER, KERNEL, CODE("\x90\x0f\x05"), TYPE(IRQ) },
	{ "fault at mov (%rax),%eax", USER, KERNEL, CODE("\x8b\x00"), TYPE(IRQ) },
	{ "fault at an invalid opcode", USER, KERNEL, CODE("\x06"), TYPE(IRQ) },
	{ "a nop in the kernel may be patched code", KERNEL, KERNEL + FAR, CODE("\x90"),
	  TYPE(UNKNOWN) },

	{ "abort at a jump", USER, USER + 0x12, CODE("\xeb\x10"), TYPE(UNKNOWN), .abort = true },
	{ "abort into the kernel", USER, KERNEL, CODE("\x90"), TYPE(UNKNOWN), .abort = true },

	{ "32-bit: dec %eax is no prefix", USER, USER + FAR, CODE("\x48\xc3"), TYPE(UNKNOWN),
	  I386 },
	{ "64-bit: rex.W ret", USER, USER + FAR, CODE("\x48\xc3"), TYPE(RET) },
	{ "32-bit: the target wraps", 0xfffffff0, 0x12, CODE("\xeb\x20"), TYPE(UNCOND), I386 },
	{ "32-bit: lcall", USER, 0x1234, CODE("\x9a\x34\x12\0\0\x23\0"), TYPE(CALL), I386 },
	{ "32-bit: sysenter", USER, KERNEL, CODE("\x0f\x34"), TYPE(SYSCALL), I386 },

	{ "fused cmp and jne", USER, USER + 0x15, CODE("\x48\x39\xc3\x75\x10"), TYPE(COND),
	  .new_from = USER + 3 },
	{ "32-bit: fused dec and jne", USER, USER + 0x13, CODE("\x48\x75\x10"), TYPE(COND),
	  .new_from = USER + 1, I386 },
	{ "cmp and a jne that goes elsewhere", USER, USER + FAR, CODE("\x48\x39\xc3\x75\x10"),
	  TYPE(UNKNOWN) },
	{ "cmp and ret do not fuse", USER, USER + FAR, CODE("\x48\x39\xc3\xc3"), TYPE(UNKNOWN) },
	{ "fused pair cut short", USER, USER + 0x15, CODE("\x48\x39\xc3\x75"), TYPE(UNKNOWN) },

	{ "a given type is kept", USER, USER + FAR, CODE("\xc3"), TYPE(IND),
	  .given_type = PERF_BR_IND },
	{ "vzeroupper is no branch", USER, USER + FAR, CODE("\xc5\xf8\x77"), TYPE(UNKNOWN) },
	{ "a call that goes elsewhere", USER, USER + FAR, CODE("\xe8\x10\0\0\0"), TYPE(UNKNOWN) },
	{ "call cut short", USER, USER + 5, CODE("\xe8\0\0"), TYPE(UNKNOWN) },
	{ "no code", USER, USER + FAR, CODE(""), TYPE(UNKNOWN) },
	{ "no code at a kernel entry", USER, KERNEL, CODE(""), TYPE(UNKNOWN) },
	{ "no source", 0, USER, CODE("\xc3"), TYPE(UNKNOWN) },
	{ "no target", USER, 0, CODE("\xc3"), TYPE(UNKNOWN) },
};

static const struct entry_case bhrb_cases[] = {
	{ "b", USER, USER + 16, CODE("\x10\0\0\x48"), TYPE(UNCOND) },
	{ "bl", USER, USER + 16, CODE("\x11\0\0\x48"), TYPE(CALL) },
	{ "bl, big-endian", USER, USER + 16, CODE("\x48\0\0\x11"), TYPE(CALL), POWER_BE },
	{ "beq", USER, USER + 16, CODE("\x10\0\x82\x41"), TYPE(COND) },
	{ "beql", USER, USER + 16, CODE("\x11\0\x82\x41"), TYPE(COND_CALL) },
	{ "beqctrl", USER, USER + FAR, CODE("\x21\x04\x82\x4d"), TYPE(COND_CALL) },
	{ "bcl 20,31,$+4", USER, USER + 4, CODE("\x05\0\x9f\x42"), TYPE(CALL) },
	{ "blr", USER, USER + FAR, CODE("\x20\0\x80\x4e"), TYPE(RET) },
	{ "beqlr", USER, USER + FAR, CODE("\x20\0\x82\x4d"), TYPE(COND_RET) },
	{ "bctr", USER, USER + FAR, CODE("\x20\x04\x80\x4e"), TYPE(IND) },
	{ "bctrl", USER, USER + FAR, CODE("\x21\x04\x80\x4e"), TYPE(IND_CALL) },

	{ "sc", USER, KERNEL, CODE("\x02\0\0\x44"), TYPE(SYSCALL) },
	{ "scv 0", USER, KERNEL, CODE("\x01\0\0\x44"), TYPE(SYSCALL) },
	{ "sc with no target", USER, 0, CODE("\x02\0\0\x44"), TYPE(SYSCALL) },
	{ "rfid", KERNEL, USER, CODE("\x24\0\0\x4c"), TYPE(ERET) },
	{ "rfscv", KERNEL, USER, CODE("\xa4\0\0\x4c"), TYPE(SYSRET) },

	{ "bl with no target", USER, 0, CODE("\x11\0\0\x48"), TYPE(CALL), .new_to = USER + 16 },
	{ "blr with no target", USER, 0, CODE("\x20\0\x80\x4e"), TYPE(RET) },
	{ "no source", 0, USER, CODE("\x20\0\x80\x4e"), TYPE(UNKNOWN) },
	{ "b with another branch's target", USER, USER + FAR, CODE("\x10\0\0\x48"), TYPE(UNKNOWN) },
	{ "blr cannot enter the kernel", USER, KERNEL, CODE("\x20\0\x80\x4e"), TYPE(UNKNOWN) },
	{ "nop", USER, USER + FAR, CODE("\0\0\0\x60"), TYPE(UNKNOWN) },
	{ "no code", USER, 0, CODE(""), TYPE(UNKNOWN) },
};

static void run_case(const char *hardware, brt_decode_entry_fn *decode, brt_classify_fn *classify,
		     const struct entry_case *c)
{
	struct brt_code code = { .size = c->size, .classify = c->classify ?: classify };
	struct brt_entry entry = {
		.from = c->from,
		.to = c->to,
		.type = c->given_type,
		.abort = c->abort,
		.from_kernel = c->from >= KERNEL,
		.to_kernel = c->to >= KERNEL,
	};

	memcpy(code.bytes, c->bytes, c->size);
	if (brt_entry_needs_code(&entry))
		decode(&entry, &code);
	if (!ktap_result(entry.type == c->type && entry.from == (c->new_from ?: c->from) &&
				 entry.to == (c->new_to ?: c->to),
			 "%s: %s", hardware, c->name))
		ktap_diag("got %#llx -> %#llx, %s", entry.from, entry.to,
			  brt_type_name(entry.type));
}

int main(void)
{
	size_t i;

	ktap_begin(ARRAY_SIZE(lbr_cases) + ARRAY_SIZE(bhrb_cases));
	for (i = 0; i < ARRAY_SIZE(lbr_cases); i++)
		run_case("LBR", x86_lbr_decode, x86_64_classify, &lbr_cases[i]);
	for (i = 0; i < ARRAY_SIZE(bhrb_cases); i++)
		run_case("BHRB", powerpc_bhrb_decode, powerpc_le_classify, &bhrb_cases[i]);
	return ktap_end();
}
