// SPDX-License-Identifier: GPL-2.0
/* libdw's own lookup tells only the bounds of a row within a function. */
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "tools/binary/unwind_table.h"

#define FORMAT_MASK 0x0f

/* Every linker writes the address of .eh_frame in this form. */
#define USUAL_ENCODING (DW_EH_PE_pcrel | DW_EH_PE_sdata4)

/* The header has a version, three encodings, and then the address of .eh_frame. */
#define FRAMES_AT 4

/* A static program has the section and no header, and one without sections has only the header. */
static struct parser find_frames(const struct image *image, u64 *address)
{
	struct parser bytes = {};
	GElf_Shdr section;
	GElf_Phdr segment;
	int i;

	if (gelf_getshdr(image__section(image, ".eh_frame"), &section)) {
		*address = section.sh_addr;
		bytes = image__bytes_at(image, *address);
		bytes.left = min((u64)bytes.left, (u64)section.sh_size);
		return bytes;
	}
	for (i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
		const u8 *form;

		if (segment.p_type != PT_GNU_EH_FRAME)
			continue;
		bytes = image__bytes_at(image, segment.p_vaddr);
		form = parser__bytes(&bytes, FRAMES_AT);
		*address = segment.p_vaddr + FRAMES_AT + (s32)parser__u32(&bytes);
		if (form && form[1] == USUAL_ENCODING)
			return image__bytes_at(image, *address);
	}
	return (struct parser){};
}

static u64 read_value(const struct image *image, struct parser *parser, u8 encoding)
{
	switch (encoding & FORMAT_MASK) {
	case DW_EH_PE_absptr:
		return image->header.e_ident[EI_CLASS] == ELFCLASS64 ? parser__u64(parser) :
								       parser__u32(parser);
	case DW_EH_PE_udata4:
		return parser__u32(parser);
	case DW_EH_PE_sdata4:
		return (s32)parser__u32(parser);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return parser__u64(parser);
	default:
		parser->overrun = true;
		return 0;
	}
}

/* The data follow the letters: R has the encoding, L another, and P one with a pointer. */
static u8 encoding_of(const struct image *image, const Dwarf_CIE *cie)
{
	struct parser data = { cie->augmentation_data, cie->augmentation_data_size };
	const char *letter;

	for (letter = cie->augmentation; *letter; letter++) {
		const u8 *encoding = strchr("RLP", *letter) ? parser__bytes(&data, 1) : NULL;

		if (encoding && *letter == 'R')
			return *encoding;
		if (encoding && *letter == 'P')
			read_value(image, &data, *encoding);
	}
	return DW_EH_PE_absptr;
}

static void read_table(struct image *image)
{
	const u8 *ident = image->header.e_ident;
	u64 address = 0;
	struct parser bytes = find_frames(image, &address);
	Elf_Data frames = { .d_buf = (void *)bytes.at, .d_size = bytes.left };
	Dwarf_CFI_Entry entry, common;
	Dwarf_Off at = 0, unused;

	while (bytes.left && !dwarf_next_cfi(ident, &frames, true, at, &at, &entry)) {
		struct extent function = {};
		struct parser fields;
		u8 encoding;

		if (dwarf_cfi_cie_p(&entry) ||
		    dwarf_next_cfi(ident, &frames, true, entry.fde.CIE_pointer, &unused, &common) ||
		    !dwarf_cfi_cie_p(&common))
			continue;
		encoding = encoding_of(image, &common.cie);
		fields = (struct parser){ entry.fde.start, entry.fde.end - entry.fde.start,
					  bytes.big_endian };
		if ((encoding & ~FORMAT_MASK) == DW_EH_PE_pcrel)
			function.address = address + (fields.at - bytes.at);
		function.address += read_value(image, &fields, encoding);
		function.size = read_value(image, &fields, encoding);
		if (!fields.overrun && function.size)
			array__push(&image->unwind_table, function);
	}
	extents__sort(&image->unwind_table);
	image->has_read_unwind_table = true;
}

bool image__unwind_bounds(struct image *image, u64 address, u64 *start, u64 *end)
{
	const struct extents *table = &image->unwind_table;
	size_t nr;

	if (!image->has_read_unwind_table)
		read_table(image);
	nr = array__partition(function, table, function->address <= address);
	if (!nr)
		return false;
	*start = table->at[nr - 1].address;
	*end = *start + table->at[nr - 1].size;
	return address < *end;
}
