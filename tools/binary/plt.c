// SPDX-License-Identifier: GPL-2.0
/*
 * Linkers differ in the order and the size of stubs. But every stub jumps
 * through a slot, and the slot's relocation names the function.
 */
#include <string.h>

#include "lib/bytes.h"
#include "tools/binary/plt.h"

#define X86_STUB_SIZE	    16
#define X86_SHORT_STUB_SIZE 8
#define ARM64_BTI_C	    0xd503245f
#define S390_STUB_SIZE	    32
#define POWERPC_SAVE_TOC    0xf8410018 /* std r2,24(r1) */
#define POWERPC_MTCTR_R12   0x7d8903a6
#define POWERPC_TOC_BIAS    0x8000

struct slot {
	u64 address;
	const char *name;
	u64 addend;
};

struct plt {
	const struct image *image;
	ARRAY_OF(struct slot) slots;
	u64 got; /* what position-independent stubs count from */
	struct plt_stubs stubs;
};

static const char *section_name(Elf *elf, const GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return "";
	return elf_strptr(elf, names, header->sh_name) ?: "";
}

static bool get_relocation(Elf_Data *data, u32 type, int index, GElf_Rela *rela)
{
	GElf_Rel rel;

	if (type == SHT_RELA)
		return gelf_getrela(data, index, rela);
	if (!gelf_getrel(data, index, &rel))
		return false;
	*rela = (GElf_Rela){ .r_offset = rel.r_offset, .r_info = rel.r_info };
	return true;
}

static void add_slots(struct plt *plt, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf *elf = plt->image->elf;
	Elf_Scn *table = elf_getscn(elf, header->sh_link);
	Elf_Data *data = elf_getdata(section, NULL), *syms = elf_getdata(table, NULL);
	bool only_stubs = strstr(section_name(elf, header), "plt");
	GElf_Shdr table_header = {};
	GElf_Rela rela;
	GElf_Sym sym;
	int i;

	gelf_getshdr(table, &table_header);
	for (i = 0; get_relocation(data, header->sh_type, i, &rela); i++) {
		struct slot slot = { .address = rela.r_offset, .addend = rela.r_addend };

		if (GELF_R_SYM(rela.r_info) && gelf_getsym(syms, GELF_R_SYM(rela.r_info), &sym))
			slot.name = elf_strptr(elf, table_header.sh_link, sym.st_name);
		if (slot.name || only_stubs)
			array__push(&plt->slots, slot);
	}
}

static int compare_slots(const void *left, const void *right)
{
	return COMPARE(((const struct slot *)left)->address, ((const struct slot *)right)->address);
}

static void read_slots(struct plt *plt)
{
	bool is_x86 = plt->image->cpu->family == CPU_X86;
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(plt->image->elf, section)) &&
	       gelf_getshdr(section, &header)) {
		const char *name = section_name(plt->image->elf, &header);

		if ((header.sh_type == SHT_RELA || header.sh_type == SHT_REL) &&
		    (header.sh_flags & SHF_ALLOC))
			add_slots(plt, section, &header);
		if ((!strcmp(name, ".got") && !plt->got) || (!strcmp(name, ".got.plt") && is_x86))
			plt->got = header.sh_addr;
	}
	array__sort(&plt->slots, compare_slots);
}

static void add_stub(struct plt *plt, u64 start, u64 end, u64 address)
{
	size_t i = array__partition(slot, &plt->slots, slot->address < address);

	if (i < plt->slots.nr && plt->slots.at[i].address == address)
		array__push(&plt->stubs, (struct plt_stub){ start, end, plt->slots.at[i].name,
							    plt->slots.at[i].addend });
}

/* jmp *slot(%rip), or in 32-bit code jmp *slot or jmp *slot(%ebx) */
static void find_x86(struct plt *plt, const struct extent *code, const u8 *bytes, u64 stub_size)
{
	bool is_64 = plt->image->header.e_machine == EM_X86_64;
	struct brt_insn insn;
	u64 at;

	for (at = 0; !plt->image->cpu->classify(bytes + at, code->size - at, 0, &insn);
	     at += insn.len) {
		const u8 *end = bytes + at + insn.len;
		u64 start = code->address + at - at % stub_size;
		s32 offset;

		if (insn.type != PERF_BR_IND || insn.len < 6)
			continue;
		offset = brt_load_le32(end - 4);
		if (is_64)
			add_stub(plt, start, start + stub_size,
				 code->address + at + insn.len + offset);
		else
			add_stub(plt, start, start + stub_size,
				 (u32)((end[-5] == 0x25 ? 0 : plt->got) + offset));
	}
}

/* adrp x16, page; ldr x17, [x16, offset]; and so on to br x17 */
static void find_arm64(struct plt *plt, const struct extent *code, const u8 *bytes)
{
	u64 at, start = 0, slot = 0;

	for (at = 0; at + 4 <= code->size; at += 4) {
		u32 word = brt_load_le32(bytes + at);
		u64 ip = code->address + at;

		if ((word & 0x9f00001f) == 0x90000010) {
			start = at && brt_load_le32(bytes + at - 4) == ARM64_BTI_C ? ip - 4 : ip;
			slot = (ip & ~0xfffULL) +
			       sign_extend64((word >> 3 & 0x1ffffc) | (word >> 29 & 3), 20) * 4096;
		} else if ((word & 0xffc003ff) == 0xf9400211) {
			slot += (word >> 10 & 0xfff) * 8;
		} else if (word == 0xd61f0220) {
			add_stub(plt, start, ip + 4, slot);
		}
	}
}

/* larl %r1,slot */
static void find_s390(struct plt *plt, const struct extent *code, const u8 *bytes)
{
	u64 at;

	for (at = 0; at + S390_STUB_SIZE <= code->size; at += S390_STUB_SIZE) {
		u64 ip = code->address + at;

		if (brt_load_be16(bytes + at) == 0xc010)
			add_stub(plt, ip, ip + S390_STUB_SIZE,
				 ip + 2 * (s64)(s32)brt_load_be32(bytes + at + 2));
	}
}

/* Among the functions: std r2,24(r1); [addis r12,r2,high;] ld r12,low(r12 or r2); mtctr; bctr */
static void find_powerpc(struct plt *plt, const struct extent *code, const u8 *bytes)
{
	u64 at;

	for (at = 12; at + 8 <= code->size; at += 4) {
		u32 load, before;
		u64 start = at - 4, slot;

		if (brt_load_le32(bytes + at) != POWERPC_MTCTR_R12)
			continue;
		load = brt_load_le32(bytes + start);
		before = brt_load_le32(bytes + start - 4);
		slot = plt->got + POWERPC_TOC_BIAS + (s16)load;
		if (load >> 16 == 0xe98c && before >> 16 == 0x3d82) {
			slot += (s64)(s16)before * 0x10000;
			start -= 4;
		} else if (load >> 16 != 0xe982) {
			continue;
		}
		if (brt_load_le32(bytes + start - 4) == POWERPC_SAVE_TOC)
			add_stub(plt, code->address + start - 4, code->address + at + 8, slot);
	}
}

static void find_in_section(struct plt *plt, const GElf_Shdr *header, const struct extent *code)
{
	const char *name = section_name(plt->image->elf, header);
	bool is_plt = !strncmp(name, ".plt", 4) || !strcmp(name, ".iplt");
	const struct cpu *cpu = plt->image->cpu;
	const u8 *bytes = plt->image->bytes + code->offset;

	if (cpu->family == CPU_X86 && is_plt)
		find_x86(plt, code, bytes,
			 header->sh_addralign == X86_SHORT_STUB_SIZE ? X86_SHORT_STUB_SIZE :
								       X86_STUB_SIZE);
	else if (cpu->family == CPU_ARM64 && is_plt)
		find_arm64(plt, code, bytes);
	else if (cpu->family == CPU_S390 && is_plt)
		find_s390(plt, code, bytes);
	else if (cpu->family == CPU_POWERPC && !cpu->big_endian)
		find_powerpc(plt, code, bytes);
}

struct plt_stubs plt__find_stubs(const struct image *image)
{
	struct plt plt = { .image = image };
	Elf_Scn *section = NULL;
	struct extent code;
	GElf_Shdr header;

	if (!image->cpu)
		return plt.stubs;
	read_slots(&plt);
	while ((section = elf_nextscn(image->elf, section)))
		if (image__section_code(image, section, &code) && gelf_getshdr(section, &header))
			find_in_section(&plt, &header, &code);
	free(plt.slots.at);
	return plt.stubs;
}
