// SPDX-License-Identifier: GPL-2.0
#include <glob.h>

#include "tools/binary/elf_file.h"
#include "tools/session/kernel_file.h"

/* Where distributions and "make install" put a vmlinux */
#define VMLINUX_PATTERN                                                                   \
	"{boot/vmlinux*,usr/lib/debug/boot/vmlinux*,usr/lib/debug/lib/modules/*/vmlinux," \
	"lib/modules/*/build/vmlinux}"

static bool is_module(const struct binary *binary)
{
	return strcmp(binary->path, KERNEL_NAME) != 0;
}

/* Call @visit for each symbol, until it returns true. */
static void for_each_symbol(Elf *elf, bool (*visit)(const GElf_Sym *, const char *, void *),
			    void *arg)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Sym sym;
	int i;

	while ((section = elf_nextscn(elf, section))) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
			continue;
		for (i = 1; gelf_getsym(elf_getdata(section, NULL), i, &sym); i++)
			if (visit(&sym, elf_strptr(elf, header.sh_link, sym.st_name) ?: "", arg))
				return;
	}
}

struct text_start {
	u64 text, stext;
};

static bool note_start(const GElf_Sym *sym, const char *name, void *arg)
{
	struct text_start *start = arg;

	if (!strcmp(name, "_text"))
		start->text = sym->st_value;
	else if (!strcmp(name, "_stext"))
		start->stext = sym->st_value;
	return start->text && start->stext;
}

/* A module has neither symbol. */
static struct text_start find_start(const struct image *image)
{
	struct text_start start = {};

	for_each_symbol(image->elf, note_start, &start);
	start.stext = start.stext ?: image->segments.at[0].address;
	start.text = start.text ?: start.stext;
	return start;
}

/* Frees @path. With an @id, the file must have that. */
static struct image *open_code(char *path, const struct build_id *id)
{
	struct image *image;

	image__open(path, &image);
	free(path);
	if (image && image->segments.nr && (!id || build_id__equal(id, &image->build_id)))
		return image;
	image__close(image);
	return NULL;
}

static struct image *find_vmlinux(const struct binary *binary, const char *named)
{
	const struct debug_dirs *dirs = binary->dirs;
	const struct build_id *id = &binary->build_id;
	char *system = xasprintf("%s/usr/lib/debug", dirs->root);
	char *pattern = xasprintf("%s/" VMLINUX_PATTERN, dirs->root);
	struct image *image;
	glob_t found = {};
	size_t i;

	image = open_code(xstrdup(named ?: "vmlinux"), id)		    ?:
			open_code(xasprintf("%s/vmlinux", dirs->root), id)  ?:
			open_code(build_id__path(id, system, ".debug"), id) ?:
			open_code(build_id__path(id, dirs->cache, "/elf"), id);
	if (!image && !glob(pattern, GLOB_BRACE, NULL, &found))
		for (i = 0; !image && i < found.gl_pathc; i++)
			image = open_code(xstrdup(found.gl_pathv[i]), id);
	globfree(&found);
	free(pattern);
	free(system);
	return image;
}

struct module_text {
	size_t section;
	struct code_object code;
};

static bool add_module_name(const GElf_Sym *sym, const char *name, void *arg)
{
	struct module_text *text = arg;

	if (sym->st_shndx == text->section && GELF_ST_TYPE(sym->st_info) == STT_FUNC)
		array__push(&text->code.names,
			    (struct code_name){ sym->st_value, sym->st_size, name,
						GELF_ST_BIND(sym->st_info) != STB_LOCAL });
	return false;
}

/* The kernel lays out a module's sections of code in their order, so the first is at its start. */
static struct image *image_of_module(Elf *elf, const char *path)
{
	struct module_text text = {};
	Elf_Scn *section = NULL;
	struct image *image;
	Elf_Data *data = NULL;
	GElf_Shdr header;
	GElf_Ehdr file;

	while (!data && (section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR) &&
		    header.sh_size)
			data = elf_rawdata(section, NULL);
	if (!data || !data->d_buf || !gelf_getehdr(elf, &file))
		return NULL;
	text.section = elf_ndxscn(section);
	text.code = (struct code_object){ .machine = file.e_machine,
					  .big_endian = file.e_ident[EI_DATA] == ELFDATA2MSB,
					  .size = data->d_size,
					  .bytes = data->d_buf };
	for_each_symbol(elf, add_module_name, &text);
	image = code_object__image(&text.code, path);
	free(text.code.names.at);
	return image;
}

/* Frees @path. */
static struct image *open_module(char *path, const struct build_id *wanted)
{
	struct image *image = NULL;
	struct build_id id;
	Elf *elf;

	if (!elf_file__open_compressed(path, &elf) && !build_id__from_elf(&id, elf) &&
	    build_id__equal(&id, wanted))
		image = image_of_module(elf, path);
	elf_end(elf);
	free(path);
	return image;
}

static struct image *find_module_file(const struct binary *binary)
{
	const struct build_id *id = &binary->build_id;

	return open_module(xasprintf("%s%s", binary->dirs->root, binary->path), id) ?:
		       open_module(build_id__path(id, binary->dirs->cache, "/elf"), id);
}

static const struct kallsyms *own_kallsyms(struct binaries *binaries)
{
	if (!binaries->kallsyms) {
		binaries->kallsyms = xcalloc(1, sizeof(*binaries->kallsyms));
		kallsyms__load(binaries->kallsyms, "/proc/kallsyms");
	}
	return binaries->kallsyms;
}

static struct image *copy_if_running(const struct binary *binary, struct binaries *binaries)
{
	struct kernel_parts parts = {};
	struct image *image = NULL;
	struct build_id own = running_kernel__id("");

	if (is_module(binary))
		parts = running_kernel__modules();
	else if (build_id__equal(&own, &binary->build_id))
		array__push(&parts, running_kernel__core(own_kallsyms(binaries)));
	array__for_each(part, &parts)
		if (!image && build_id__equal(&part->id, &binary->build_id))
			image = running_kernel__copy(part, own_kallsyms(binaries));
	free(parts.at);
	return image;
}

/* perf record leaves a copy of /proc/kallsyms in the cache. */
static struct image *names_from_cache(const struct binary *binary)
{
	char *path = build_id__path(&binary->build_id, binary->dirs->cache, "/kallsyms");
	struct code_object code = {};
	struct image *image = NULL;
	struct kallsyms kallsyms;

	kallsyms__load(&kallsyms, path);
	if (kallsyms.start) {
		code.address = kallsyms.start;
		code.size = kallsyms.end - kallsyms.start;
		kallsyms__name(&kallsyms, "", &code);
		image = code_object__image(&code, path);
	}
	free(code.names.at);
	kallsyms__exit(&kallsyms);
	free(path);
	return image;
}

/* Return the text as it ran, or else the mere names, or NULL. */
static struct image *find_copy(const struct binary *binary, struct binaries *binaries)
{
	return open_code(running_kernel__copy_path(binary->dirs->cache, &binary->build_id), NULL) ?:
		       copy_if_running(binary, binaries)					  ?:
		       names_from_cache(binary);
}

void kernel_file__find(struct binary *binary, struct binaries *binaries)
{
	struct image *copy = find_copy(binary, binaries);
	struct image *file = is_module(binary) ? find_module_file(binary) :
						 find_vmlinux(binary, binaries->vmlinux);
	struct text_start start;
	struct extent *text;

	binary->image = copy && (copy->cpu || !file) ? copy : file;
	if (!binary->image)
		return;
	start = find_start(binary->image);
	text = (struct extent *)image__segment_at_address(binary->image, start.stext) ?:
		       binary->image->segments.at;
	binary->text = (struct kernel_text){
		.offset = extent__offset(text, start.text),
		.stext_offset = extent__offset(text, start.stext),
		.copied_at = binary->image == copy ? text->address - text->offset : 0,
	};
	binary->text.may_differ = !binary->text.copied_at;
	if (binary->image->cpu)
		binary->state = BINARY_FOUND;

	/* vmlinux adds the source lines and the linker's addresses to the text that ran. */
	if (binary->image == copy && file && !is_module(binary)) {
		text->address += find_start(file).stext - start.stext;
		copy->build_id = binary->build_id;
		binary->linked = file;
	} else {
		binary->image->build_id = binary->build_id;
		image__close(binary->image == copy ? file : copy);
	}
}
