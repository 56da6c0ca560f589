// SPDX-License-Identifier: GPL-2.0
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "arch/s390/classify.h"
#include "tools/binary/elf_file.h"
#include "tools/binary/image.h"

#define MIN_PAGE_SIZE (4 << 10)
#define MAX_PAGE_SIZE (64 << 10)

static bool is_in_file(const struct image *image, const struct extent *extent)
{
	return extent->size && extent->offset < image->size &&
	       extent->size <= image->size - extent->offset;
}

static void read_segments(struct image *image)
{
	GElf_Phdr header;
	int i;

	for (i = 0; gelf_getphdr(image->elf, i, &header); i++) {
		struct extent code = { header.p_vaddr, header.p_offset, header.p_filesz };

		if (header.p_type == PT_LOAD && (header.p_flags & PF_X) && is_in_file(image, &code))
			array__push(&image->segments, code);
	}
}

static struct image *image__new(Elf *elf, const char *path)
{
	struct image *image = xcalloc(1, sizeof(*image));

	image->path = xstrdup(path);
	image->elf = elf;
	image->bytes = (const u8 *)elf_rawfile(elf, &image->size);
	if (gelf_getehdr(elf, &image->header))
		image->cpu = cpu__of_elf(&image->header);
	build_id__from_elf(&image->build_id, elf);
	read_segments(image);
	return image;
}

int image__open(const char *path, struct image **image)
{
	Elf *elf;
	int err = elf_file__open(path, &elf);

	*image = err ? NULL : image__new(elf, path);
	return err;
}

struct image *image__open_vdso(void)
{
	ElfW(Ehdr) *header = (ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
	Elf *elf;

	if (!header)
		return NULL;
	/* The section headers come last. */
	elf_version(EV_CURRENT);
	elf = elf_memory((char *)header, header->e_shoff + header->e_shnum * header->e_shentsize);
	return elf ? image__new(elf, VDSO_PATH) : NULL;
}

void image__close(struct image *image)
{
	if (!image)
		return;
	elf_end(image->elf);
	free(image->segments.at);
	free(image->unwind_table.at);
	free(image->path);
	free(image);
}

bool image__is_cut_off(const struct image *image)
{
	const GElf_Ehdr *header = &image->header;

	return header->e_shoff + (u64)header->e_shnum * header->e_shentsize > image->size;
}

/*
 * Segments can share a page of the file, but not a byte. So the exact offset
 * finds the segment, whatever the page size or the alignment was.
 */
const struct extent *image__segment_at_offset(const struct image *image, u64 offset)
{
	array__for_each(segment, &image->segments)
		if (offset - segment->offset < segment->size)
			return segment;
	return NULL;
}

const struct extent *image__segment_at_address(const struct image *image, u64 address)
{
	array__for_each(segment, &image->segments)
		if (address - segment->address < segment->size)
			return segment;
	return NULL;
}

bool image__section_code(const struct image *image, Elf_Scn *section, struct extent *code)
{
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
	    !(header.sh_flags & SHF_EXECINSTR))
		return false;
	*code = (struct extent){ header.sh_addr, header.sh_offset, header.sh_size };
	return is_in_file(image, code);
}

static int compare_addresses(const void *left, const void *right)
{
	return COMPARE(((const struct extent *)left)->address,
		       ((const struct extent *)right)->address);
}

void extents__sort(struct extents *extents)
{
	array__sort(extents, compare_addresses);
}

struct extents image__code_sections(const struct image *image)
{
	struct extents sections = {};
	Elf_Scn *section = NULL;
	struct extent code;

	while ((section = elf_nextscn(image->elf, section)))
		if (image__section_code(image, section, &code))
			array__push(&sections, code);
	extents__sort(&sections);
	return sections;
}

bool extents__hold(const struct extents *code, u64 address)
{
	size_t nr = array__partition(extent, code, extent->address <= address);

	return address && nr && address - code->at[nr - 1].address < code->at[nr - 1].size;
}

struct parser image__bytes_at(const struct image *image, u64 address)
{
	bool big_endian = image->header.e_ident[EI_DATA] == ELFDATA2MSB;
	GElf_Phdr header;
	int i;

	for (i = 0; gelf_getphdr(image->elf, i, &header); i++) {
		struct extent segment = { header.p_vaddr, header.p_offset, header.p_filesz };
		u64 offset = extent__offset(&segment, address);

		if (header.p_type == PT_LOAD && address - segment.address < segment.size &&
		    is_in_file(image, &segment))
			return (struct parser){ image->bytes + offset,
						extent__left(&segment, offset), big_endian };
	}
	return (struct parser){};
}

Elf_Scn *image__section(const struct image *image, const char *name)
{
	Elf_Scn *section = NULL;
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(image->elf, &names);
	while ((section = elf_nextscn(image->elf, section)))
		if (gelf_getshdr(section, &header) &&
		    !strcmp(elf_strptr(image->elf, names, header.sh_name) ?: "", name))
			break;
	return section;
}

bool image__fits_mapping(const struct image *image, u64 offset, u64 size)
{
	u64 page;

	array__for_each(segment, &image->segments)
		for (page = MIN_PAGE_SIZE; page <= MAX_PAGE_SIZE; page *= 2)
			if (offset == (segment->offset & -page) &&
			    offset + size == ((segment->offset + segment->size + page - 1) & -page))
				return true;
	return false;
}

u64 image__subject(const struct image *image, const struct extent *code, u64 offset)
{
	const u8 *bytes = image->bytes + offset;
	struct brt_insn insn;
	u64 subject;

	if (image->cpu->family == CPU_S390 &&
	    !image->cpu->classify(bytes, extent__left(code, offset), offset, &insn) &&
	    s390_executes(bytes, offset, &subject) && subject - code->offset < code->size)
		return subject;
	return offset;
}

int image__classify(const struct image *image, const struct extent *code, u64 offset, u64 ip,
		    struct brt_insn *insn)
{
	u64 subject = image__subject(image, code, offset);
	struct brt_insn executed;
	int err;

	err = image->cpu->classify(image->bytes + offset, extent__left(code, offset), ip, insn);
	if (err || subject == offset)
		return err;
	if (!image->cpu->classify(image->bytes + subject, extent__left(code, subject),
				  ip + subject - offset, &executed)) {
		executed.len = insn->len;
		*insn = executed;
	}
	return 0;
}
