// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "tools/base/alloc.h"
#include "tools/base/message.h"
#include "tools/binary/dwarf_sections.h"

/* glibc 2.36 has no name for it. */
#define COMPRESSION_ZSTD 2

#define SPLIT_SUFFIX  ".dwo"
#define MAX_NAME_SIZE sizeof(".debug_str_offsets" SPLIT_SUFFIX)

/* The last section is the table of names. */
struct elf_headers {
	Elf64_Ehdr file;
	Elf64_Shdr sections[NR_DWARF_SECTIONS + 2];
	char names[NR_DWARF_SECTIONS + 1][MAX_NAME_SIZE];
};

static const char *const section_names[NR_DWARF_SECTIONS] = {
	[DEBUG_INFO] = "debug_info",
	[DEBUG_ABBREV] = "debug_abbrev",
	[DEBUG_STR] = "debug_str",
	[DEBUG_STR_OFFSETS] = "debug_str_offsets",
	[DEBUG_ADDR] = "debug_addr",
	[DEBUG_RANGES] = "debug_ranges",
	[DEBUG_RNGLISTS] = "debug_rnglists",
	[DEBUG_LINE] = "debug_line",
	[DEBUG_LINE_STR] = "debug_line_str",
	[DEBUG_CU_INDEX] = "debug_cu_index",
	[DEBUG_ALTLINK] = "gnu_debugaltlink",
};

/* A name that begins with ".z" is the older way to mark a compressed section. */
static enum dwarf_section kind_of(const char *name)
{
	enum dwarf_section kind;

	name += name[0] == '.';
	name += name[0] == 'z';
	for (kind = 0; kind < NR_DWARF_SECTIONS; kind++) {
		size_t len = strlen(section_names[kind]);

		if (!strncmp(name, section_names[kind], len) &&
		    (!name[len] || !strcmp(name + len, SPLIT_SUFFIX)))
			break;
	}
	return kind;
}

/* Replace @bytes by what they hold, and return that for the caller to free. NULL if damaged. */
static void *decompress(struct parser *bytes, u32 method, u64 size)
{
	void *plain = malloc(size);
	uLongf got = size;
	bool is_whole = false;

	if (plain && method == ELFCOMPRESS_ZLIB)
		is_whole = uncompress(plain, &got, bytes->at, bytes->left) == Z_OK && got == size;
	else if (plain && method == COMPRESSION_ZSTD)
		is_whole = ZSTD_decompress(plain, size, bytes->at, bytes->left) == size;
	if (!is_whole) {
		free(plain);
		plain = NULL;
	}
	bytes->at = plain;
	bytes->left = plain ? size : 0;
	return plain;
}

static void load_section(struct dwarf_sections *sections, Elf *elf, Elf_Scn *section,
			 const char *name, const char *path)
{
	enum dwarf_section kind = kind_of(name);
	Elf_Data *data = kind < NR_DWARF_SECTIONS ? elf_rawdata(section, NULL) : NULL;
	struct parser *bytes = &sections->bytes[kind];
	GElf_Chdr header;

	if (!data || !data->d_buf)
		return;
	*bytes = (struct parser){ data->d_buf, data->d_size, sections->big_endian };
	if (gelf_getchdr(section, &header)) {
		parser__bytes(bytes, gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT));
	} else if (name[1] == 'z' && parser__bytes(bytes, strlen("ZLIB") + sizeof(u64))) {
		header.ch_type = ELFCOMPRESS_ZLIB;
		header.ch_size = load64(bytes->at - sizeof(u64), true);
	} else {
		return;
	}
	free(sections->inflated[kind]);
	sections->inflated[kind] = decompress(bytes, header.ch_type, header.ch_size);
	if (!bytes->at)
		pr_warn("%s of %s is damaged, or is compressed with neither zlib nor zstd, so source lines may be missing; link it again",
			name, path);
}

/* Of several sections with one name the last holds, since GCC puts its units of types first. */
bool dwarf_sections__load(struct dwarf_sections *sections, Elf *elf, const char *path)
{
	Elf_Scn *section = NULL;
	GElf_Ehdr file;
	size_t names;

	if (!gelf_getehdr(elf, &file) || elf_getshdrstrndx(elf, &names))
		return false;
	sections->big_endian = file.e_ident[EI_DATA] == ELFDATA2MSB;
	while ((section = elf_nextscn(elf, section))) {
		GElf_Shdr header;
		const char *name = gelf_getshdr(section, &header) ?
					   elf_strptr(elf, names, header.sh_name) :
					   NULL;

		if (name)
			load_section(sections, elf, section, name, path);
	}
	return sections->bytes[DEBUG_INFO].left;
}

static void swap_if_foreign(void *headers, size_t size, Elf_Type type, unsigned int encoding)
{
	Elf_Data data = {
		.d_buf = headers, .d_type = type, .d_version = EV_CURRENT, .d_size = size
	};

	elf64_xlatetof(&data, &data, encoding);
}

/* Each section that there is gets one byte, until its data are pointed elsewhere. */
static struct elf_headers *make_headers(const struct dwarf_sections *sections, bool is_split)
{
	struct elf_headers *headers = xcalloc(1, sizeof(*headers));
	unsigned int encoding = sections->big_endian ? ELFDATA2MSB : ELFDATA2LSB;
	size_t i;

	headers->file = (Elf64_Ehdr){
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, encoding, EV_CURRENT },
		.e_version = EV_CURRENT,
		.e_shoff = offsetof(struct elf_headers, sections),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = ARRAY_SIZE(headers->sections),
		.e_shstrndx = NR_DWARF_SECTIONS + 1,
	};
	for (i = 0; i < NR_DWARF_SECTIONS; i++) {
		if (!sections->bytes[i].left || i == DEBUG_CU_INDEX)
			continue;
		snprintf(headers->names[i + 1], MAX_NAME_SIZE, ".%s%s", section_names[i],
			 is_split ? SPLIT_SUFFIX : "");
		headers->sections[i + 1] = (Elf64_Shdr){ .sh_name = (i + 1) * MAX_NAME_SIZE,
							 .sh_type = SHT_PROGBITS,
							 .sh_size = 1 };
	}
	headers->sections[i + 1] = (Elf64_Shdr){ .sh_type = SHT_STRTAB,
						 .sh_offset = offsetof(struct elf_headers, names),
						 .sh_size = sizeof(headers->names) };
	swap_if_foreign(&headers->file, sizeof(headers->file), ELF_T_EHDR, encoding);
	swap_if_foreign(headers->sections, sizeof(headers->sections), ELF_T_SHDR, encoding);
	return headers;
}

static void point_at(Elf_Data *data, const struct parser *bytes)
{
	if (!data)
		out_of_memory();
	data->d_buf = (void *)bytes->at;
	data->d_size = bytes->left;
}

/* libdw checks only that a string starts within its section. */
static void drop_unterminated(struct parser *strings)
{
	while (strings->left && strings->at[strings->left - 1])
		strings->left--;
}

Dwarf *dwarf_sections__begin(struct dwarf_sections *sections, bool is_split)
{
	size_t i;

	drop_unterminated(&sections->bytes[DEBUG_STR]);
	drop_unterminated(&sections->bytes[DEBUG_LINE_STR]);
	sections->headers = make_headers(sections, is_split);
	sections->elf = elf_memory((char *)sections->headers, sizeof(*sections->headers));
	for (i = 0; i < NR_DWARF_SECTIONS; i++) {
		Elf_Scn *section = elf_getscn(sections->elf, i + 1);

		if (!sections->headers->names[i + 1][0])
			continue;
		/* Versions of libdw differ in which of the two they read. */
		point_at(elf_getdata(section, NULL), &sections->bytes[i]);
		point_at(elf_rawdata(section, NULL), &sections->bytes[i]);
	}
	sections->dwarf = dwarf_begin_elf(sections->elf, DWARF_C_READ, NULL);
	return sections->dwarf;
}

void dwarf_sections__exit(struct dwarf_sections *sections)
{
	size_t i;

	dwarf_end(sections->dwarf);
	elf_end(sections->elf);
	free(sections->headers);
	for (i = 0; i < NR_DWARF_SECTIONS; i++)
		free(sections->inflated[i]);
	*sections = (struct dwarf_sections){};
}
