// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>

#include "tools/base/message.h"
#include "tools/binary/die.h"
#include "tools/binary/dwarf_files.h"

static void dwarf_file__close(struct dwarf_file *file)
{
	dwarf_sections__exit(&file->sections);
	image__close(file->image);
	file->image = NULL;
}

/* It takes @image, which may be NULL. */
static bool dwarf_file__load(struct dwarf_file *file, struct image *image)
{
	file->image = image;
	if (image && dwarf_sections__load(&file->sections, image->elf, image->path))
		return true;
	dwarf_file__close(file);
	return false;
}

/* Frees @path. */
static bool dwarf_file__open(struct dwarf_file *file, char *path)
{
	struct image *image;

	image__open(path, &image);
	free(path);
	return dwarf_file__load(file, image);
}

static char *path_beside(const struct image *image, const char *name)
{
	return xasprintf("%.*s%s", (int)(basename(image->path) - image->path), image->path, name);
}

static void add_shared(struct dwarf_files *files)
{
	const struct image *main = files->main.image ?: files->info->image;
	Dwarf *dwarf = files->main.sections.dwarf;
	const char *root = files->info->dirs->root, *name;
	struct build_id id;
	const void *bytes;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &bytes);
	char *paths[2];
	size_t i;

	if (size <= 0)
		return;
	build_id__init(&id, bytes, size);
	paths[0] = name[0] == '/' ? xasprintf("%s%s", root, name) : path_beside(main, name);
	paths[1] = debug_dirs__system_path(files->info->dirs, &id);
	for (i = 0; i < ARRAY_SIZE(paths); i++) {
		struct dwarf_file *shared = &files->shared;

		if (!shared->image && !image__open(paths[i], &shared->image) &&
		    !build_id__equal(&shared->image->build_id, &id))
			dwarf_file__close(shared);
		free(paths[i]);
	}
	if (!files->shared.image) {
		pr_warn("%s was not found, so inlined functions of %s may be missing; install it with the debug file",
			name, files->info->image->path);
		return;
	}
	/* It may have only strings, and libdw wants units or lines. */
	if (!dwarf_sections__load(&files->shared.sections, files->shared.image->elf, name))
		files->shared.sections.bytes[DEBUG_LINE] = files->main.sections.bytes[DEBUG_LINE];
	dwarf_setalt(dwarf, dwarf_sections__begin(&files->shared.sections, false));
}

Dwarf *dwarf_files__init(struct dwarf_files *files, struct debug_info *info)
{
	*files = (struct dwarf_files){ .info = info };
	if (!dwarf_sections__load(&files->main.sections, info->image->elf, info->image->path)) {
		dwarf_file__close(&files->main);
		if (!dwarf_file__load(&files->main, debug_info__open_file(info)))
			return NULL;
	}
	if (dwarf_sections__begin(&files->main.sections, false))
		add_shared(files);
	return files->main.sections.dwarf;
}

void dwarf_files__exit(struct dwarf_files *files)
{
	array__for_each(file, &files->split)
		dwarf_file__close(file);
	free(files->split.at);
	dwarf_file__close(&files->package);
	dwarf_file__close(&files->main);
	dwarf_file__close(&files->shared);
}

static u64 unit_id(Dwarf_Die *unit)
{
	uint64_t id = 0;

	dwarf_cu_info(unit->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
	return id;
}

/* Give @file the tables that its skeleton keeps for it, and find the unit. Close it on failure. */
static bool find_split_unit(const struct dwarf_files *files, Dwarf_Die *skeleton,
			    struct dwarf_file *file, Dwarf_Die *unit)
{
	struct parser *bytes = file->sections.bytes;
	Dwarf_CU *cu = NULL;

	bytes[DEBUG_ADDR] = files->main.sections.bytes[DEBUG_ADDR];
	parser__bytes(&bytes[DEBUG_ADDR], die__number(skeleton, DW_AT_addr_base) ?:
						  die__number(skeleton, DW_AT_GNU_addr_base));
	bytes[DEBUG_RANGES] = files->main.sections.bytes[DEBUG_RANGES];
	parser__bytes(&bytes[DEBUG_RANGES], die__number(skeleton, DW_AT_GNU_ranges_base));

	dwarf_sections__begin(&file->sections, true);
	while (!dwarf_get_units(file->sections.dwarf, cu, &cu, NULL, NULL, unit, NULL))
		if (unit_id(unit) == unit_id(skeleton))
			return true;
	dwarf_file__close(file);
	return false;
}

/* The column that GNU's index of version 2 has for macros does no harm to a unit of DWARF 4. */
static enum dwarf_section section_of_column(u32 id)
{
	switch (id) {
	case DW_SECT_INFO:
		return DEBUG_INFO;
	case DW_SECT_ABBREV:
		return DEBUG_ABBREV;
	case DW_SECT_STR_OFFSETS:
		return DEBUG_STR_OFFSETS;
	case DW_SECT_RNGLISTS:
		return DEBUG_RNGLISTS;
	default:
		return NR_DWARF_SECTIONS;
	}
}

/* Find the parts of @package that belong to one unit: DWARF 5, section 7.3.5.3. */
static bool cut_from_package(const struct dwarf_sections *package, u64 id,
			     struct dwarf_sections *parts)
{
	struct parser index = package->bytes[DEBUG_CU_INDEX];
	bool big = index.big_endian;
	const u8 *version = parser__bytes(&index, sizeof(u32));
	u64 nr_columns = parser__u32(&index), nr_units = parser__u32(&index);
	u64 nr_slots = parser__u32(&index), slot = id, row = 0, i;
	const u8 *ids = parser__array(&index, nr_slots, sizeof(u64));
	const u8 *rows = parser__array(&index, nr_slots, sizeof(u32));
	const u8 *offsets = parser__array(&index, (nr_units + 1) * nr_columns, sizeof(u32));
	const u8 *sizes = parser__array(&index, nr_units * nr_columns, sizeof(u32));

	if (!version || index.overrun)
		return false;
	for (i = 0; i < nr_slots && !row; i++, slot += id >> 32 | 1) {
		slot &= nr_slots - 1;
		if (load64(ids + slot * sizeof(u64), big) == id)
			row = load32(rows + slot * sizeof(u32), big);
	}
	if (!row || row > nr_units)
		return false;

	parts->big_endian = big;
	parts->bytes[DEBUG_STR] = package->bytes[DEBUG_STR];
	for (i = 0; i < nr_columns; i++) {
		enum dwarf_section kind = section_of_column(load32(offsets + i * sizeof(u32), big));
		u64 size = load32(sizes + ((row - 1) * nr_columns + i) * sizeof(u32), big);
		struct parser *part = &parts->bytes[kind];

		if (kind == NR_DWARF_SECTIONS)
			continue;
		*part = package->bytes[kind];
		parser__bytes(part, load32(offsets + (row * nr_columns + i) * sizeof(u32), big));
		part->left = min((u64)part->left, size);
	}
	return true;
}

/* The binary may have been found in the cache, while its package is still where it ran. */
static void open_package(struct dwarf_files *files)
{
	const struct debug_info *info = files->info;

	files->has_looked_for_package = true;
	if (dwarf_file__open(&files->package, xasprintf("%s.dwp", info->image->path)) ||
	    dwarf_file__open(&files->package,
			     xasprintf("%s%s.dwp", info->dirs->root, info->recorded_path)))
		return;
	if (files->main.image)
		dwarf_file__open(&files->package, xasprintf("%s.dwp", files->main.image->path));
}

/* Frees @path. */
static bool try_object(const struct dwarf_files *files, Dwarf_Die *skeleton, char *path,
		       struct dwarf_file *file, Dwarf_Die *unit)
{
	return dwarf_file__open(file, path) && find_split_unit(files, skeleton, file, unit);
}

static bool find_object(const struct dwarf_files *files, Dwarf_Die *skeleton, const char *name,
			struct dwarf_file *file, Dwarf_Die *unit)
{
	const char *dir = name[0] == '/' ? "" : die__string(skeleton, DW_AT_comp_dir) ?: ".";
	const char *root = files->info->dirs->root;
	const struct image *image = files->info->image;

	return (root[0] &&
		try_object(files, skeleton, xasprintf("%s/%s/%s", root, dir, name), file, unit)) ||
	       try_object(files, skeleton, xasprintf("%s/%s", dir, name), file, unit) ||
	       try_object(files, skeleton, path_beside(image, name), file, unit) ||
	       try_object(files, skeleton, path_beside(image, basename(name)), file, unit);
}

Dwarf_Die dwarf_files__full_unit(struct dwarf_files *files, Dwarf_Die *unit)
{
	const char *name =
		die__string(unit, DW_AT_dwo_name) ?: die__string(unit, DW_AT_GNU_dwo_name);
	struct dwarf_file file = {};
	Dwarf_Die split;

	if (!name)
		return *unit;
	if (!files->has_looked_for_package)
		open_package(files);
	if ((cut_from_package(&files->package.sections, unit_id(unit), &file.sections) &&
	     find_split_unit(files, unit, &file, &split)) ||
	    find_object(files, unit, name, &file, &split)) {
		array__push(&files->split, file);
		return split;
	}
	if (!files->has_warned)
		pr_warn("the split debug information %s of %s was not found, so inlined functions are missing; put that build's .dwo files, or their .dwp, beside the binary",
			name, files->info->image->path);
	files->has_warned = true;
	return *unit;
}
