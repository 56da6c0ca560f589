// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "tools/binary/running_kernel.h"

struct build_id running_kernel__id(const char *module)
{
	char *path = module[0] ? xasprintf("/sys/module/%s/notes/.note.gnu.build-id", module) :
				 xstrdup("/sys/kernel/notes");
	FILE *file = fopen(path, "re");
	struct build_id id = {};
	Elf64_Nhdr note;
	char body[256];

	while (file && !id.size && fread(&note, sizeof(note), 1, file) == 1) {
		size_t name_size = (note.n_namesz + 3ULL) / 4 * 4;
		size_t size = name_size + (note.n_descsz + 3ULL) / 4 * 4;

		if (size > sizeof(body) || fread(body, 1, size, file) != size)
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(body, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			build_id__init(&id, body + name_size, note.n_descsz);
	}
	if (file)
		fclose(file);
	free(path);
	return id;
}

struct kernel_part running_kernel__core(const struct kallsyms *kallsyms)
{
	return (struct kernel_part){ "", kallsyms->start, kallsyms->end - kallsyms->start,
				     running_kernel__id("") };
}

static int compare_starts(const void *left, const void *right)
{
	return COMPARE(((const struct kernel_part *)left)->start,
		       ((const struct kernel_part *)right)->start);
}

struct kernel_parts running_kernel__modules(void)
{
	FILE *file = fopen("/proc/modules", "re");
	struct kernel_parts modules = {};
	struct kernel_part part = {};
	size_t i;

	if (!file)
		return modules;
	while (fscanf(file, "%63s %llu %*s %*s %*s %llx%*[^\n]", part.module, &part.size,
		      &part.start) == 3) {
		part.id = running_kernel__id(part.module);
		if (part.start && part.size)
			array__push(&modules, part);
	}
	fclose(file);
	array__sort(&modules, compare_starts);
	/* The size counts the module's data too, which since Linux 6.4 lie elsewhere. */
	for (i = 1; i < modules.nr; i++)
		modules.at[i - 1].size =
			min(modules.at[i - 1].size, modules.at[i].start - modules.at[i - 1].start);
	return modules;
}

/* A module's name has an underscore where its file's name may have a dash. */
static bool is_file_of(const char *file, const char *module)
{
	for (; *module; module++, file++)
		if (*file != *module && (*file != '-' || *module != '_'))
			return false;
	return !strncmp(file, ".ko", strlen(".ko"));
}

char *running_kernel__module_path(const char *module)
{
	char *list, *line = NULL, *path = NULL;
	struct utsname machine;
	size_t size = 0;
	FILE *file;

	uname(&machine);
	list = xasprintf("/lib/modules/%s/modules.dep", machine.release);
	file = fopen(list, "re");
	while (file && !path && getline(&line, &size, file) > 0) {
		line[strcspn(line, ":")] = '\0';
		if (is_file_of(basename(line), module))
			path = xasprintf("/lib/modules/%s/%s", machine.release, line);
	}
	if (file)
		fclose(file);
	free(line);
	free(list);
	return path ?: xasprintf("[%s]", module);
}

/* Give @code the machine of /proc/kcore, if the bytes can be read from it. */
static bool read_text(struct code_object *code, u8 *bytes)
{
	int i, fd = open("/proc/kcore", O_RDONLY | O_CLOEXEC);
	bool found = false;
	GElf_Phdr segment;
	GElf_Ehdr header;
	Elf *elf;

	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	for (i = 0; !found && gelf_getphdr(elf, i, &segment); i++)
		found = segment.p_type == PT_LOAD &&
			code->address - segment.p_vaddr < segment.p_filesz &&
			pread(fd, bytes, code->size,
			      (off_t)(segment.p_offset + code->address - segment.p_vaddr)) ==
				(ssize_t)code->size;
	if (found && gelf_getehdr(elf, &header)) {
		code->machine = header.e_machine;
		code->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
	}
	elf_end(elf);
	close(fd);
	return found;
}

struct image *running_kernel__copy(const struct kernel_part *part, const struct kallsyms *kallsyms)
{
	struct code_object code = { .address = part->start, .size = part->size };
	struct image *image;
	u8 *bytes;

	if (!part->start)
		return NULL;
	bytes = xcalloc(part->size, 1);
	if (read_text(&code, bytes))
		code.bytes = bytes;
	kallsyms__name(kallsyms, part->module, &code);
	image = code_object__image(&code, "/proc/kcore");
	free(code.names.at);
	free(bytes);
	return image;
}

char *running_kernel__copy_path(const char *cache, const struct build_id *id)
{
	char hex[BUILD_ID_HEX_SIZE];

	return xasprintf("%s/[kernel.text]/%s", cache, build_id__format(id, hex));
}
