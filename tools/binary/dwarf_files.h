/* SPDX-License-Identifier: GPL-2.0 */
/* The files over which a binary's DWARF is spread. */
#ifndef BRTYPE_TOOLS_BINARY_DWARF_FILES_H
#define BRTYPE_TOOLS_BINARY_DWARF_FILES_H

#include "tools/binary/debug.h"
#include "tools/binary/dwarf_sections.h"

/* @image is NULL if the sections are in a file that another one keeps open. */
struct dwarf_file {
	struct image *image;
	struct dwarf_sections sections;
};

/**
 * struct dwarf_files - those of one binary
 * @info: the binary
 * @main: its own sections, or else those of its debug file
 * @shared: what dwz has moved out of @main
 * @package: the .dwp
 * @has_looked_for_package: @package is final
 * @has_warned: of a split unit that was not found
 * @split: each split unit that has been asked for
 */
struct dwarf_files {
	struct debug_info *info;
	struct dwarf_file main;
	struct dwarf_file shared;
	struct dwarf_file package;
	bool has_looked_for_package;
	bool has_warned;
	ARRAY_OF(struct dwarf_file) split;
};

/* Return libdw's handle of @main, or NULL if there is no DWARF. @info must outlive @files. */
Dwarf *dwarf_files__init(struct dwarf_files *files, struct debug_info *info);
void dwarf_files__exit(struct dwarf_files *files);

/*
 * Find the unit that has the functions of @unit: the split one if @unit is a skeleton, or else
 * the same. libdw knows nothing of the skeleton, so a list of ranges in a split unit begins with a
 * base of 0. The first split unit that is missing gets a warning.
 */
Dwarf_Die dwarf_files__full_unit(struct dwarf_files *files, Dwarf_Die *unit);

#endif /* BRTYPE_TOOLS_BINARY_DWARF_FILES_H */
