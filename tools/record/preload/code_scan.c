// SPDX-License-Identifier: GPL-2.0
/* Decoding all of a compiler would take a third of a second, so the bytes are searched first. */
#include <string.h>

#include "tools/binary/unwind_table.h"
#include "tools/record/preload/code_scan.h"

/* The program waits while its files are searched. */
#define MAX_CODE_SIZE (512 << 20)

/* x86 code that is decoded from any byte has found its true bounds within so many. */
#define RESYNC_DISTANCE 256

/* How far before a call its number is loaded, in code that is written by hand */
#define NUMBER_DISTANCE 96

typedef u8 chunk __attribute__((vector_size(16), aligned(1)));
typedef u64 words __attribute__((vector_size(16)));

/* syscall and int $0x80, or the upper half of svc */
static const u8 x86_pairs[2][2] = { { 0x0f, 0x05 }, { 0xcd, 0x80 } };
static const u8 arm64_pairs[2][2] = { { 0x00, 0xd4 }, { 0x00, 0xd4 } };

static bool is_pair(const u8 *at, const u8 pairs[2][2])
{
	return !memcmp(at, pairs[0], 2) || !memcmp(at, pairs[1], 2);
}

static const u8 *next_pair(const u8 *at, const u8 *end, const u8 pairs[2][2])
{
	const u8 a = pairs[0][0], b = pairs[0][1], c = pairs[1][0], d = pairs[1][1];

	for (; end - at > (long)sizeof(chunk); at += sizeof(chunk)) {
		chunk first = *(const chunk *)at, second = *(const chunk *)(at + 1);
		words found =
			(words)(((first == a) & (second == b)) | ((first == c) & (second == d)));

		if (found[0] | found[1])
			break;
	}
	while (end - at >= 2 && !is_pair(at, pairs))
		at++;
	return end - at >= 2 ? at : NULL;
}

/* mov, lea, xor or pop with eax or rax as its target; a constant must be small */
static bool sets_eax(const u8 *code, unsigned int len)
{
	if (len > 1 && (code[0] & 0xf0) == 0x40) {
		code++;
		len--;
	}
	if (code[0] == 0xb8 || (len == 6 && code[0] == 0xc7 && code[1] == 0xc0))
		return len >= 5 && !code[len - 1] && !code[len - 2];
	if (len == 1)
		return code[0] == 0x58;
	if (code[0] == 0x89 || code[0] == 0x31)
		return (code[1] & 0xc7) == 0xc0;
	return (code[0] == 0x8b || code[0] == 0x8d || code[0] == 0x63) && !(code[1] & 0x38);
}

/**
 * struct approach - how decoding comes up to an offset
 * @arrives: an instruction begins there
 * @is_valid: all bytes on the way were instructions
 * @has_number: one of the last has set eax, and no invalid bytes have followed
 */
struct approach {
	bool arrives;
	bool is_valid;
	bool has_number;
};

static struct approach approach(const struct image *image, const struct extent *code, u64 at,
				u64 offset)
{
	struct approach way = { .is_valid = true };
	struct brt_insn insn;

	while (at < offset) {
		if (image__classify(image, code, at, at, &insn)) {
			way.is_valid = way.has_number = false;
			at++;
			continue;
		}
		way.has_number |=
			offset - at <= NUMBER_DISTANCE && sets_eax(image->bytes + at, insn.len);
		at += insn.len;
	}
	way.arrives = at == offset;
	return way;
}

/*
 * Outside the functions of the unwind table there is code that was written by hand or in Go,
 * but also tables, as in OpenSSL. A call there must follow valid code that loads its number.
 */
static bool is_x86_call(struct image *image, const struct extent *code, u64 offset)
{
	struct approach way = approach(
		image, code, offset - min(offset - code->offset, (u64)RESYNC_DISTANCE), offset);
	u64 start, end;

	/* Nearly all lie inside an instruction, and the table takes long to read. */
	if (way.is_valid && !way.arrives)
		return false;
	if (image__unwind_bounds(image, extent__address(code, offset), &start, &end) &&
	    start >= code->address) {
		way = approach(image, code, extent__offset(code, start), offset);
		return way.arrives && (way.is_valid || way.has_number);
	}
	return way.arrives && way.has_number;
}

static bool has_call(struct image *image, const struct extent *code)
{
	const u8 *at = image->bytes + code->offset, *end = at + code->size;
	bool is_x86 = image->cpu->family == CPU_X86;
	struct brt_insn insn;

	for (; (at = next_pair(at, end, is_x86 ? x86_pairs : arm64_pairs)); at++) {
		u64 offset = at - image->bytes;

		if (is_x86 ? is_x86_call(image, code, offset) :
			     offset % 4 == 2 && offset - 2 >= code->offset &&
				     !image__classify(image, code, offset - 2, 0, &insn) &&
				     insn.type == PERF_BR_SYSCALL)
			return true;
	}
	return false;
}

bool image__makes_system_calls(struct image *image)
{
	struct extents sections = image__code_sections(image);
	bool found = !image->cpu;

	array__for_each(code, sections.nr ? &sections : &image->segments)
		found = found || code->size > MAX_CODE_SIZE || has_call(image, code);
	free(sections.at);
	return found;
}

bool image__imports(const struct image *image, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Sym symbol;
	int i;

	while ((section = elf_nextscn(image->elf, section)) && gelf_getshdr(section, &header)) {
		Elf_Data *data = header.sh_type == SHT_DYNSYM ? elf_getdata(section, NULL) : NULL;

		for (i = 1; data && gelf_getsym(data, i, &symbol); i++)
			if (symbol.st_shndx == SHN_UNDEF &&
			    !strcmp(elf_strptr(image->elf, header.sh_link, symbol.st_name) ?: "",
				    name))
				return true;
	}
	return false;
}
