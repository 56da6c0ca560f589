// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/binary/synthetic.h"

enum {
	TEXT_SECTION = 1,
	STRING_SECTION,
};

/* One table holds the names of the sections, and then those of the symbols. */
static const char section_names[] = "\0.text\0.strtab\0.symtab";

static Elf64_Shdr *add_section(Elf *elf, const char *name, Elf64_Shdr header, Elf_Data content)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);

	if (!data)
		out_of_memory();
	content.d_version = EV_CURRENT;
	content.d_align = sizeof(u64);
	*data = content;
	header.sh_name = (char *)memmem(section_names, sizeof(section_names), name, strlen(name)) -
			 section_names;
	return memcpy(elf64_getshdr(section), &header, sizeof(header));
}

/* ELF wants the local symbols first. Return their number, with the null symbol. */
static size_t fill_symbols(const struct code_object *code, Elf64_Sym *symbols, FILE *strings)
{
	size_t nr = 1, nr_local = 0;
	int binding;

	fwrite(section_names, sizeof(section_names), 1, strings);
	for (binding = STB_LOCAL; binding <= STB_GLOBAL; binding++) {
		nr_local = nr;
		array__for_each(name, &code->names) {
			if (name->global != (binding == STB_GLOBAL))
				continue;
			symbols[nr++] = (Elf64_Sym){
				.st_name = ftell(strings),
				.st_info = ELF64_ST_INFO(binding, STT_FUNC),
				.st_shndx = TEXT_SECTION,
				.st_value = name->address,
				.st_size = name->size,
			};
			fwrite(name->name, strlen(name->name) + 1, 1, strings);
		}
	}
	return nr_local;
}

static bool write_elf(Elf *elf, const struct code_object *code, void *text, Elf64_Sym *symbols,
		      size_t nr_local, Elf_Data strings)
{
	Elf64_Ehdr *header = elf64_newehdr(elf);
	Elf64_Phdr *segment = elf64_newphdr(elf, 1);
	const Elf64_Shdr *section;

	if (!segment)
		return false;
	header->e_ident[EI_DATA] = code->big_endian ? ELFDATA2MSB : ELFDATA2LSB;
	header->e_type = ET_EXEC;
	header->e_machine = code->machine;
	header->e_version = EV_CURRENT;
	header->e_shstrndx = STRING_SECTION;
	section = add_section(elf, ".text",
			      (Elf64_Shdr){ .sh_type = SHT_PROGBITS,
					    .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
					    .sh_addr = code->address },
			      (Elf_Data){ .d_buf = text, .d_size = code->size });
	add_section(elf, ".strtab", (Elf64_Shdr){ .sh_type = SHT_STRTAB }, strings);
	add_section(elf, ".symtab",
		    (Elf64_Shdr){
			    .sh_type = SHT_SYMTAB, .sh_link = STRING_SECTION, .sh_info = nr_local },
		    (Elf_Data){ .d_buf = symbols,
				.d_type = ELF_T_SYM,
				.d_size = (code->names.nr + 1) * sizeof(*symbols) });
	if (elf_update(elf, ELF_C_NULL) < 0)
		return false;
	*segment = (Elf64_Phdr){ .p_type = PT_LOAD,
				 .p_flags = PF_R | PF_X,
				 .p_offset = section->sh_offset,
				 .p_vaddr = code->address,
				 .p_filesz = code->size,
				 .p_memsz = code->size,
				 .p_align = 1 };
	return elf_update(elf, ELF_C_WRITE) >= 0;
}

struct image *code_object__image(const struct code_object *code, const char *path)
{
	Elf64_Sym *symbols = xcalloc(code->names.nr + 1, sizeof(*symbols));
	void *zeros = code->bytes ? NULL : xcalloc(code->size, 1);
	int fd = memfd_create("code", MFD_CLOEXEC);
	char *link = xasprintf("/proc/self/fd/%d", fd);
	struct image *image = NULL;
	Elf_Data strings = {};
	FILE *stream = open_memstream((char **)&strings.d_buf, &strings.d_size);
	size_t nr_local;
	Elf *elf;

	if (!stream)
		out_of_memory();
	nr_local = fill_symbols(code, symbols, stream);
	if (fclose(stream))
		out_of_memory();
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_WRITE, NULL);
	if (write_elf(elf, code, zeros ?: (void *)code->bytes, symbols, nr_local, strings) &&
	    !image__open(link, &image)) {
		free(image->path);
		image->path = xstrdup(path);
	}
	elf_end(elf);
	if (fd >= 0)
		close(fd);
	free(link);
	free(strings.d_buf);
	free(zeros);
	free(symbols);
	return image;
}
