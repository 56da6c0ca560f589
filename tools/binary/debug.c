// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <zlib.h>

#include "tools/binary/debug.h"
#include "tools/binary/debuginfod.h"

#define DEBUG_DIR "/usr/lib/debug"

char *build_id__path(const struct build_id *id, const char *dir, const char *suffix)
{
	char hex[BUILD_ID_HEX_SIZE];

	build_id__format(id, hex);
	return xasprintf("%s/.build-id/%.2s/%s%s", dir, hex, hex + 2, suffix);
}

char *debug_dirs__system_path(const struct debug_dirs *dirs, const struct build_id *id)
{
	char *dir = xasprintf("%s" DEBUG_DIR, dirs->root),
	     *path = build_id__path(id, dir, ".debug");

	free(dir);
	return path;
}

static bool belongs_to(const struct image *image, const char *path, u32 crc)
{
	struct image *debug;
	bool belongs;

	if (!strcmp(path, image->path) || image__open(path, &debug))
		return false;
	if (image->build_id.size)
		belongs = build_id__equal(&image->build_id, &debug->build_id);
	else
		belongs = crc32_z(0, debug->bytes, debug->size) == crc;
	image__close(debug);
	return belongs;
}

/* libdw's own search knows neither the root nor the cache. */
static char *find_debug_file(const struct debug_info *info, const char *link, u32 crc)
{
	const struct image *image = info->image;
	const char *root = info->dirs->root, *path = image->path;
	int dir_len = basename(path) - path, root_len = strlen(root);
	char *found = NULL;
	ARRAY_OF(char *) paths = {};

	if (image->build_id.size) {
		array__push(&paths, debug_dirs__system_path(info->dirs, &image->build_id));
		array__push(&paths, build_id__path(&image->build_id, info->dirs->cache, "/debug"));
	}
	if (link) {
		array__push(&paths, xasprintf("%.*s%s", dir_len, path, link));
		array__push(&paths, xasprintf("%.*s.debug/%s", dir_len, path, link));
		if (dir_len > root_len && !strncmp(path, root, root_len))
			array__push(&paths, xasprintf("%s" DEBUG_DIR "%.*s%s", root,
						      dir_len - root_len, path + root_len, link));
	}
	array__push(&paths, xasprintf("%s.debug", path));

	array__for_each(candidate, &paths) {
		if (!found && belongs_to(image, *candidate, crc))
			found = *candidate;
		else
			free(*candidate);
	}
	free(paths.at);
	return found ?: debuginfod__fetch_debug_file(&image->build_id);
}

static int find_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			  const char *path, const char *link, GElf_Word crc, char **found)
{
	const struct debug_info *info = *data;
	Dwarf_Addr bias;

	/* With DWARF in hand, libdw is asking for dwz's shared file, which it can find itself. */
	dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
	if (bias != (Dwarf_Addr)-1)
		return -1;
	*found = find_debug_file(info, link, crc);
	errno = 0;
	return *found ? open(*found, O_RDONLY | O_CLOEXEC) : -1;
}

static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    char **path, Elf **elf)
{
	const struct image *image = ((struct debug_info *)*data)->image;

	*elf = elf_begin(-1, ELF_C_READ_MMAP, image->elf);
	return -1;
}

/* libdw takes the aligned address of the first segment as the module's start. */
static u64 first_address(const struct image *image)
{
	GElf_Phdr header;
	int i;

	for (i = 0; gelf_getphdr(image->elf, i, &header); i++)
		if (header.p_type == PT_LOAD)
			return header.p_vaddr & -header.p_align;
	return 0;
}

struct debug_info *debug_info__new(const struct image *image, const struct debug_dirs *dirs)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = find_elf,
						  .find_debuginfo = find_debuginfo };
	struct debug_info *info = xcalloc(1, sizeof(*info));
	void **data;

	*info = (struct debug_info){ .image = image, .dirs = dirs, .dwfl = dwfl_begin(&callbacks) };
	info->module = dwfl_report_module(info->dwfl, image->path, first_address(image), ~0ULL);
	if (!info->module)
		out_of_memory();
	info->recorded_path = image->path;
	dwfl_module_info(info->module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
	*data = info;
	dwfl_report_end(info->dwfl, NULL, NULL);
	return info;
}

void debug_info__delete(struct debug_info *info)
{
	if (!info)
		return;
	dwfl_end(info->dwfl);
	free(info);
}

struct image *debug_info__open_file(struct debug_info *info)
{
	GElf_Word crc = 0;
	const char *link = dwelf_elf_gnu_debuglink(info->image->elf, &crc);
	char *path = find_debug_file(info, link, crc);
	struct image *image = NULL;

	if (path)
		image__open(path, &image);
	free(path);
	return image;
}
