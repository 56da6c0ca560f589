// SPDX-License-Identifier: GPL-2.0
/* The x86 classifier against Zydis, on real libraries and on random bytes. */
#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

#include "arch/x86/classify.h"
#include "selftests/brtype/harness/hex.h"
#include "selftests/brtype/harness/random.h"
#include "tools/base/ktap.h"

#define RANDOM_CASES 3000000
#define MAX_REPORTS  10

struct judge {
	ZydisDecoder zydis;
	brt_classify_fn *classify;
	u64 address_mask;
	unsigned long compared;
	unsigned long wrong;
};

static struct judge judge__new(bool long_mode)
{
	struct judge judge = {
		.classify = long_mode ? x86_64_classify : x86_32_classify,
		.address_mask = long_mode ? ~0ULL : ~0U,
	};

	ZydisDecoderInit(&judge.zydis,
			 long_mode ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
			 long_mode ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	return judge;
}

/* Return the type, or -1 for no branch. */
static int zydis_type(const ZydisDecodedInstruction *insn, bool direct)
{
	switch (insn->mnemonic) {
	case ZYDIS_MNEMONIC_CALL:
		return direct ? PERF_BR_CALL : PERF_BR_IND_CALL;
	case ZYDIS_MNEMONIC_JMP:
		return direct ? PERF_BR_UNCOND : PERF_BR_IND;
	case ZYDIS_MNEMONIC_RET:
		return PERF_BR_RET;
	case ZYDIS_MNEMONIC_SYSCALL:
	case ZYDIS_MNEMONIC_SYSENTER:
		return PERF_BR_SYSCALL;
	case ZYDIS_MNEMONIC_SYSRET:
	case ZYDIS_MNEMONIC_SYSEXIT:
		return PERF_BR_SYSRET;
	case ZYDIS_MNEMONIC_IRET:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
	case ZYDIS_MNEMONIC_UIRET:
		return PERF_BR_ERET;
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_INT1:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_INTO:
		return PERF_BR_UNKNOWN;
	case ZYDIS_MNEMONIC_XBEGIN: /* only an abort transfers control, from anywhere */
	case ZYDIS_MNEMONIC_XEND:
		return -1;
	default:
		return insn->meta.category == ZYDIS_CATEGORY_COND_BR ? PERF_BR_COND : -1;
	}
}

static bool agrees(const struct judge *judge, const u8 *code, u64 ip,
		   const ZydisDecodedInstruction *theirs, const ZydisDecodedOperand *operand)
{
	bool far = theirs->operand_count && operand->type == ZYDIS_OPERAND_TYPE_POINTER;
	bool direct = far || theirs->raw.imm[0].is_relative;
	int type = zydis_type(theirs, direct);
	struct brt_insn ours;
	ZyanU64 target;

	if (judge->classify(code, theirs->length - 1, ip, &ours) != -ENODATA)
		return false;
	if (judge->classify(code, theirs->length, ip, &ours) || ours.len != theirs->length)
		return false;
	if (type < 0)
		return !ours.branch && ours.type == PERF_BR_UNKNOWN;
	if (!ours.branch || ours.type != type || ours.direct != direct)
		return false;
	if (far)
		return ours.target == operand->ptr.offset;
	return !direct || (ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(theirs, operand, ip, &target)) &&
			   ours.target == (target & judge->address_mask));
}

/* Return the length that Zydis finds, or 0. */
static size_t judge__compare(struct judge *judge, const u8 *code, size_t size, u64 ip)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction insn;

	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&judge->zydis, code, size, &insn, operands)))
		return 0;
	/* Knights Corner's encodings ran no Linux of this age. */
	if (insn.encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX ||
	    insn.meta.isa_ext == ZYDIS_ISA_EXT_KNC || insn.meta.isa_ext == ZYDIS_ISA_EXT_KNCV)
		return insn.length;

	judge->compared++;
	if (!agrees(judge, code, ip, &insn, operands) && judge->wrong++ < MAX_REPORTS)
		ktap_diag("%s: Zydis reads %s", hex_bytes(code, insn.length),
			  ZydisMnemonicGetString(insn.mnemonic));
	return insn.length;
}

static void judge__sweep(struct judge *judge, Elf *elf)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		Elf_Data *data = elf_rawdata(section, NULL);
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
			continue;
		for (size_t at = 0; at < data->d_size;) {
			size_t len = judge__compare(judge, (u8 *)data->d_buf + at,
						    data->d_size - at, header.sh_addr + at);

			judge->wrong += !len;
			at += len ? len : 1;
		}
	}
}

static void test_library(const char *name)
{
	struct judge judge = judge__new(true);
	void *handle = dlopen(name, RTLD_LAZY);
	struct link_map *map;
	Elf *elf;
	int fd;

	if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &map)) {
		ktap_skip(name, "not installed");
		return;
	}
	fd = open(map->l_name, O_RDONLY);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	judge__sweep(&judge, elf);
	elf_end(elf);
	close(fd);
	ktap_diag("%lu instructions, %lu differ", judge.compared, judge.wrong);
	ktap_result(judge.compared > 10000 && !judge.wrong, "%s", name);
}

static void test_random_bytes(bool long_mode)
{
	static const u8 leads[] = { 0x0f, 0x0f, 0x0f, 0x38, 0x3a, 0x48, 0x41, 0x62, 0x66,
				    0x66, 0x67, 0x8f, 0xc4, 0xc5, 0xf0, 0xf2, 0xf3, 0x3e };
	struct judge judge = judge__new(long_mode);

	for (int i = 0; i < RANDOM_CASES; i++) {
		u8 code[BRT_INSN_MAX_LEN];

		random_fill(code, sizeof(code));
		for (u64 n = random_below(4); n--;)
			code[n] = leads[random_below(ARRAY_SIZE(leads))];
		judge__compare(&judge, code, sizeof(code), random_u64() & judge.address_mask);
	}
	ktap_diag("%lu instructions, %lu differ", judge.compared, judge.wrong);
	ktap_result(judge.compared > RANDOM_CASES / 4 && !judge.wrong, "random %d-bit code",
		    long_mode ? 64 : 32);
}

int main(void)
{
	elf_version(EV_CURRENT);
	ktap_begin(5);
	test_library("libc.so.6");
	test_library("libm.so.6");
	test_library("libstdc++.so.6");
	test_random_bytes(true);
	test_random_bytes(false);
	return ktap_end();
}
