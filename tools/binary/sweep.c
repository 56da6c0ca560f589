// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tools/binary/sweep.h"

/* A symbol: decoding starts afresh there, so that data before it does no lasting harm. */
struct mark {
	size_t section;
	u64 address;
	bool data;
};

DEFINE_ARRAY(marks, struct mark);

static void add_marks(struct marks *marks, Elf *elf, Elf_Scn *table, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(table, NULL);
	GElf_Sym sym;
	int i;

	for (i = 1; gelf_getsym(data, i, &sym); i++) {
		const char *name = elf_strptr(elf, header->sh_link, sym.st_name) ?: "";
		/* On arm64, "$d" and "$d.ANYTHING" mark data among the code. */
		bool is_data = GELF_ST_TYPE(sym.st_info) == STT_OBJECT || !strcmp(name, "$d") ||
			       !strncmp(name, "$d.", 3);

		if (name[0])
			array__push(marks, (struct mark){ sym.st_shndx, sym.st_value, is_data });
	}
}

static int compare_marks(const void *left, const void *right)
{
	const struct mark *a = left, *b = right;

	return COMPARE(a->section, b->section)	       ?:
		       COMPARE(a->address, b->address) ?:
							 COMPARE(a->data, b->data);
}

static struct marks read_marks(Elf *elf)
{
	Elf_Scn *section = NULL;
	struct marks marks = {};
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header))
		if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
			add_marks(&marks, elf, section, &header);
	array__sort(&marks, compare_marks);
	return marks;
}

/* No opcode starts with 0. Two zeros are a deliberate trap, and anything else a word of data. */
static bool is_s390_literal(const struct image *image, u64 offset, u64 left)
{
	return image->cpu->family == CPU_S390 && offset % sizeof(u32) == 0 && left >= sizeof(u32) &&
	       !image->bytes[offset] && image->bytes[offset + 1];
}

/* @from and @to count from the start of @code. */
static void sweep_run(const struct image *image, const struct extent *code, u64 from, u64 to,
		      sweep_fn *visit)
{
	while (from < to) {
		struct brt_insn insn;

		if (is_s390_literal(image, code->offset + from, to - from)) {
			from += sizeof(u32);
			continue;
		}
		if (image__classify(image, code, code->offset + from, code->address + from,
				    &insn) ||
		    insn.len > to - from) {
			from += image->cpu->alignment;
			continue;
		}
		visit(code->address + from, &insn);
		from += insn.len;
	}
}

static void sweep_section(const struct image *image, const struct extent *code, size_t section,
			  const struct marks *marks, sweep_fn *visit)
{
	size_t i = array__partition(mark, marks, mark->section < section);
	bool data = false;
	u64 from = 0;

	for (; i < marks->nr && marks->at[i].section == section; i++) {
		u64 to = marks->at[i].address - code->address;

		if (to >= code->size)
			continue;
		if (!data)
			sweep_run(image, code, from, to, visit);
		from = to;
		data = marks->at[i].data;
	}
	if (!data)
		sweep_run(image, code, from, code->size, visit);
}

bool image__sweep(const struct image *image, sweep_fn *visit)
{
	struct marks marks = read_marks(image->elf);
	Elf_Scn *section = NULL;
	struct extent code;
	bool found = false;

	while ((section = elf_nextscn(image->elf, section))) {
		if (!image__section_code(image, section, &code))
			continue;
		sweep_section(image, &code, elf_ndxscn(section), &marks, visit);
		found = true;
	}
	free(marks.at);
	if (found || elf_nextscn(image->elf, NULL))
		return found;

	array__for_each(segment, &image->segments)
		sweep_run(image, segment, 0, segment->size, visit);
	return image->segments.nr;
}
