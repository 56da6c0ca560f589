/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An ELF file's code. An offset is a place in the file, which is what a mapping
 * gives. An address is the one that the linker chose, which symbols use.
 */
#ifndef BRTYPE_TOOLS_BINARY_IMAGE_H
#define BRTYPE_TOOLS_BINARY_IMAGE_H

#include "tools/base/array.h"
#include "tools/base/bytes.h"
#include "tools/binary/build_id.h"
#include "tools/binary/cpu.h"

#define VDSO_PATH "[vdso]"

/* A run of code, all of which is in the file */
struct extent {
	u64 address;
	u64 offset;
	u64 size;
};

DEFINE_ARRAY(extents, struct extent);

/**
 * struct image - an open ELF file
 * @path: where it was found
 * @elf: libelf's handle
 * @header: its ELF header
 * @bytes: the whole file
 * @size: of @bytes
 * @cpu: NULL if brtype has no classifier for it
 * @build_id: empty if it has none
 * @segments: the executable ones
 * @has_read_unwind_table: @unwind_table is final
 * @unwind_table: the functions that it lists, by address and with no offsets
 */
struct image {
	char *path;
	Elf *elf;
	GElf_Ehdr header;
	const u8 *bytes;
	size_t size;
	const struct cpu *cpu;
	struct build_id build_id;
	struct extents segments;
	bool has_read_unwind_table;
	struct extents unwind_table;
};

/* Return 0 or the error of elf_file__open(). */
int image__open(const char *path, struct image **image);

/* The vDSO of this process, or NULL. */
struct image *image__open_vdso(void);

void image__close(struct image *image);

/* Whether its headers lie past its end */
bool image__is_cut_off(const struct image *image);

/* These return NULL for anything but code. */
const struct extent *image__segment_at_offset(const struct image *image, u64 offset);
const struct extent *image__segment_at_address(const struct image *image, u64 address);

/* Return false unless @section is code that is all in the file. */
bool image__section_code(const struct image *image, Elf_Scn *section, struct extent *code);

/* Sort by address. */
void extents__sort(struct extents *extents);

/* All such sections, by address. The caller frees the array. */
struct extents image__code_sections(const struct image *image);

/*
 * Whether @address is in one of @code, which is sorted. It never holds 0, since that is where a
 * linker leaves the debug information of code that it has dropped.
 */
bool extents__hold(const struct extents *code, u64 address);

/* What is loaded at @address, up to the end of its segment. It is empty if nothing is. */
struct parser image__bytes_at(const struct image *image, u64 address);

/* Return NULL if there is no section of that name. */
Elf_Scn *image__section(const struct image *image, const char *name);

/* Whether the kernel would map one of the segments just so, with any page size. */
bool image__fits_mapping(const struct image *image, u64 offset, u64 size);

/*
 * The offset of the instruction that runs for the one at @offset in @code.
 * It differs only for s390's EXECUTE.
 */
u64 image__subject(const struct image *image, const struct extent *code, u64 offset);

/*
 * Classify the instruction at @offset in @code as if it ran at @ip. The image
 * must have a CPU. Return as brt_classify_fn does.
 */
int image__classify(const struct image *image, const struct extent *code, u64 offset, u64 ip,
		    struct brt_insn *insn);

static inline u64 extent__address(const struct extent *extent, u64 offset)
{
	return offset - extent->offset + extent->address;
}

static inline u64 extent__offset(const struct extent *extent, u64 address)
{
	return address - extent->address + extent->offset;
}

/* The bytes from @offset to the end */
static inline u64 extent__left(const struct extent *extent, u64 offset)
{
	return extent->offset + extent->size - offset;
}

#endif /* BRTYPE_TOOLS_BINARY_IMAGE_H */
