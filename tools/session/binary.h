/* SPDX-License-Identifier: GPL-2.0 */
/* The binaries that recordings name, and the files that stand for them on this machine. */
#ifndef BRTYPE_TOOLS_SESSION_BINARY_H
#define BRTYPE_TOOLS_SESSION_BINARY_H

#include "tools/base/hash.h"
#include "tools/binary/running_kernel.h"
#include "tools/binary/source_map.h"

enum binary_state {
	BINARY_FOUND,
	BINARY_MISSING,
	BINARY_UNREADABLE,
	BINARY_OTHER_BUILD, /* the file's build-id is not the recorded one */
	BINARY_MISFIT, /* no build-id was recorded, and the file does not fit the recording */
	BINARY_OTHER_CPU, /* it has symbols, but brtype cannot classify its code */
	BINARY_ANONYMOUS, /* code that was made at run time */
	BINARY_KERNEL, /* it may have symbols, but its code was not found */
	BINARY_UNMAPPED,
};

/**
 * struct kernel_text - how the image of a kernel or a module stands to what was recorded
 * @offset: in the image, of the start of the text
 * @stext_offset: likewise of _stext, by which some recordings place the kernel
 * @copied_at: if the image is a copy of running text, an address less its offset at that time
 * @may_differ: the text that ran was patched otherwise than the image has it
 */
struct kernel_text {
	u64 offset;
	u64 stext_offset;
	u64 copied_at;
	bool may_differ;
};

/**
 * struct binary - what a recording had mapped
 * @path: on the recording machine
 * @build_id: the recorded one, or empty
 * @index: its place in struct binaries
 * @state: whether its code can be read, and if not, why
 * @in_doubt: it was found with no build-id to go by, and nothing has yet shown it to fit
 * @kernel: it is the kernel, or a module
 * @is_jit: it is one function of a JIT compiler's, and @path is the file that lists it
 * @image: NULL if not even its symbols are known
 * @linked: the vmlinux that has the symbols and lines, if @image is a copy of running text
 * @text: for @kernel with an @image
 * @refused: the path of the file that was found and not used
 * @dirs: where to look for its debug file
 * @debug_info: made on first use
 * @symbols: loaded with @debug_info
 * @source_map: made on first use
 * @key: of the hash table
 * @hh: of the hash table
 */
struct binary {
	char *path;
	struct build_id build_id;
	u32 index;
	enum binary_state state;
	bool in_doubt;
	bool kernel;
	bool is_jit;
	struct image *image;
	struct image *linked;
	struct kernel_text text;
	char *refused;
	const struct debug_dirs *dirs;
	struct debug_info *debug_info;
	struct symbols symbols;
	struct source_map *source_map;
	char *key;
	UT_hash_handle hh;
};

/* One path with one build-id is one binary, in however many processes and recordings. */
struct binaries {
	struct debug_dirs dirs;
	char *cache;
	const char *vmlinux; /* the one that the user has named, or NULL */
	struct build_id vmlinux_id;
	struct kallsyms *kallsyms; /* this machine's, on first use */
	struct binary *table;
	ARRAY_OF(struct binary *) all;
	struct binary *unmapped;
	struct binary *kernel;
};

/* @offset is in the binary's file. Where there is no file, it is the address. */
struct place {
	struct binary *binary;
	u64 offset;
};

/* Addresses that all lie in one binary */
struct span {
	u64 start;
	u64 size;
	u64 bias;
	struct binary *binary;
};

/**
 * struct search_paths - where the user has said that the binaries are
 * @symfs: the recording machine's root, or NULL
 * @vmlinux: the recorded kernel's file, or NULL
 */
struct search_paths {
	const char *symfs;
	const char *vmlinux;
};

/* Return 0, or a negative errno after a message. */
int binaries__init(struct binaries *binaries, struct search_paths paths);
void binaries__exit(struct binaries *binaries);

/* Return the binary, and look for its file if it is new. @id may be NULL. */
struct binary *binaries__get(struct binaries *binaries, const char *path, const struct build_id *id,
			     bool kernel);

/* Both take @image, and add a binary that no mapping names. */
struct binary *binaries__add_image(struct binaries *binaries, const char *path,
				   struct image *image);
struct binary *binaries__add_jit(struct binaries *binaries, const char *path, struct image *image);

/* Stop using a file that is in doubt. */
void binary__refuse(struct binary *binary);

/* Whether a mapping's name is no file's. A memfd with a build-id counts as a file. */
bool binary__is_anonymous(const char *path, const struct build_id *id);

/* The last part of the path */
const char *binary__name(const struct binary *binary);

/* Say why its code cannot be read, and what to do. The caller frees the text. */
char *binary__explain(const struct binary *binary);

/* These return NULL if there is no image. */
struct symbols *binary__symbols(struct binary *binary);
struct source_map *binary__source_map(struct binary *binary);

bool binary__has_lines(struct binary *binary);

/* The segment that holds a place, if its instructions can be classified; otherwise NULL. */
const struct extent *place__code(struct place place);

/* Return false if there is no instruction there. A target is a link-time address. */
bool place__classify(struct place place, struct brt_insn *insn);

/* The linker's address for a place, or without a file the offset. */
u64 place__address(struct place place);

static inline int place__compare(struct place a, struct place b)
{
	return COMPARE(a.binary->index, b.binary->index) ?: COMPARE(a.offset, b.offset);
}

/* Return NULL if no function holds the place. */
struct symbol *place__symbol(struct place place);

/* As source_map__line() and source_map__frames() */
bool place__source(struct place place, struct source_line *line);
void place__frames(struct place place, struct source_frames *frames);

/* "FUNCTION+0xOFFSET" or "0xADDRESS", for the caller to free. */
char *place__describe(struct place place);

#endif /* BRTYPE_TOOLS_SESSION_BINARY_H */
