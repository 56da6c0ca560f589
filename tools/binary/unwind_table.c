// SPDX-License-Identifier: GPL-2.0
/* libdw searches .eh_frame_hdr too, but tells only the bounds of a row within a function. */
#include <dwarf.h>

#include "tools/base/bytes.h"
#include "tools/binary/unwind_table.h"

/* The header: a version, three encodings, the address of .eh_frame and the number of rows */
#define COUNT_AT    8
#define HEADER_SIZE 12

/* An FDE: its length, its CIE, the function's start relative to that field, and its size */
#define FDE_START_AT 8
#define FDE_SIZE_AT  12
#define FDE_MIN_SIZE 16

/* Both are relative to the header. */
struct row {
	u8 start[4];
	u8 fde[4];
};

/* Every linker writes the table in this form. */
static bool find_header(const struct image *image, GElf_Phdr *header)
{
	static const u8 form[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
				   DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	int i;

	for (i = 0; gelf_getphdr(image->elf, i, header); i++)
		if (header->p_type == PT_GNU_EH_FRAME)
			return header->p_offset < image->size && header->p_filesz >= HEADER_SIZE &&
			       header->p_filesz <= image->size - header->p_offset &&
			       !memcmp(image->bytes + header->p_offset, form, sizeof(form));
	return false;
}

bool image__unwind_bounds(const struct image *image, u64 address, u64 *start, u64 *end)
{
	bool big = image->header.e_ident[EI_DATA] == ELFDATA2MSB;
	ARRAY_OF(const struct row) rows = {};
	GElf_Phdr header;
	u64 fde, offset;
	size_t i;

	if (!find_header(image, &header))
		return false;
	rows.at = (const void *)(image->bytes + header.p_offset + HEADER_SIZE);
	rows.nr = min((u64)load32(image->bytes + header.p_offset + COUNT_AT, big),
		      (header.p_filesz - HEADER_SIZE) / sizeof(*rows.at));
	i = array__partition(row, &rows, header.p_vaddr + (s32)load32(row->start, big) <= address);
	if (!i)
		return false;

	*start = header.p_vaddr + (s32)load32(rows.at[i - 1].start, big);
	fde = (s32)load32(rows.at[i - 1].fde, big);
	offset = header.p_offset + fde;
	if (offset >= image->size || image->size - offset < FDE_MIN_SIZE ||
	    header.p_vaddr + fde + FDE_START_AT +
			    (s32)load32(image->bytes + offset + FDE_START_AT, big) !=
		    *start)
		return false;
	*end = *start + load32(image->bytes + offset + FDE_SIZE_AT, big);
	return *start <= address && address < *end;
}
