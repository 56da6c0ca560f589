/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sections that describe a file's code, and libdw's view of them. Left to itself, libdw
 * inflates all the others too, and before 0.191 it knows neither zstd nor packages of split units.
 */
#ifndef BRTYPE_TOOLS_BINARY_DWARF_SECTIONS_H
#define BRTYPE_TOOLS_BINARY_DWARF_SECTIONS_H

#include <elfutils/libdw.h>

#include "tools/base/bytes.h"

enum dwarf_section {
	DEBUG_INFO,
	DEBUG_ABBREV,
	DEBUG_STR,
	DEBUG_STR_OFFSETS,
	DEBUG_ADDR,
	DEBUG_RANGES,
	DEBUG_RNGLISTS,
	DEBUG_LINE,
	DEBUG_LINE_STR,
	DEBUG_CU_INDEX,
	DEBUG_ALTLINK,
	NR_DWARF_SECTIONS,
};

/**
 * struct dwarf_sections - a zeroed one has none
 * @bytes: of each, not compressed
 * @inflated: those that are ours to free
 * @big_endian: the file's byte order
 * @elf: a file in memory whose sections are @bytes
 * @headers: what @elf is made of
 * @dwarf: after dwarf_sections__begin()
 */
struct dwarf_sections {
	struct parser bytes[NR_DWARF_SECTIONS];
	void *inflated[NR_DWARF_SECTIONS];
	bool big_endian;
	Elf *elf;
	struct elf_headers *headers;
	Dwarf *dwarf;
};

/* Return whether @elf has units. It must outlive @sections. @path is for a warning. */
bool dwarf_sections__load(struct dwarf_sections *sections, Elf *elf, const char *path);

/* Give @bytes to libdw. Return @dwarf, which is NULL if it refuses them. */
Dwarf *dwarf_sections__begin(struct dwarf_sections *sections, bool is_split);

void dwarf_sections__exit(struct dwarf_sections *sections);

#endif /* BRTYPE_TOOLS_BINARY_DWARF_SECTIONS_H */
