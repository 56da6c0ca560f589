// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tools/base/hash.h"
#include "tools/record/code_mapping.h"
#include "tools/record/unwinder.h"

#define MAX_KEPT_FILES 256

/* @rules is NULL if the file cannot be read. */
struct kept_file {
	struct file_version version;
	struct image *image;
	struct frame_rules *rules;
	UT_hash_handle hh;
};

struct seen_mapping {
	const struct vma *vma;
	struct frame_rules *rules;
};

/* @seen and the copy of the stack at @block_address are those of the current sample. */
struct unwinder {
	struct unwind_host host;
	struct kept_file *files;
	struct snapshot *snapshot;
	const struct brt_lookahead *lookahead;
	ARRAY_OF(struct seen_mapping) seen;
	u64 block_address;
	u64 block[BRT_BLOCK_SIZE / sizeof(u64)];
};

static void apply_stores(struct unwinder *unwinder)
{
	unsigned int position = 0;
	struct brt_store store;

	while (brt_lookahead_next_store(unwinder->lookahead, &position, &store))
		if (store.addr - unwinder->block_address < BRT_BLOCK_SIZE)
			memcpy((u8 *)unwinder->block + store.addr % BRT_BLOCK_SIZE, store.bytes,
			       BRT_LINE_SIZE);
}

/* Reading an absent page would fault it in, which the program itself may have to serve. */
static bool read_word(struct unwind_host *host, u64 address, u64 *word)
{
	struct unwinder *unwinder = container_of(host, struct unwinder, host);
	struct maps *maps = unwinder->snapshot->maps;
	u64 start = address - address % BRT_BLOCK_SIZE;

	if (address % sizeof(*word) || !start)
		return false;
	if (start != unwinder->block_address) {
		unwinder->block_address = 0;
		if (!snapshot__vma(unwinder->snapshot, start, BRT_READ) ||
		    !maps__are_present(maps, start, BRT_BLOCK_SIZE) ||
		    maps__read(maps, start, unwinder->block, BRT_BLOCK_SIZE))
			return false;
		unwinder->block_address = start;
		if (unwinder->lookahead)
			apply_stores(unwinder);
	}
	*word = unwinder->block[(address - start) / sizeof(*word)];
	return true;
}

static void kept_file__delete(struct kept_file *file)
{
	frame_rules__delete(file->rules);
	image__close(file->image);
	free(file);
}

/* A file that no path leads to cannot change, and our mapping keeps its inode from being used again. */
static struct frame_rules *rules_of(struct unwinder *unwinder, const struct code_mapping *code)
{
	pid_t tid = unwinder->snapshot->tid;
	struct file_version version;
	struct kept_file *file;

	if (!code->vma.inode && strcmp(code->path, VDSO_PATH))
		return NULL;
	/* It is hashed as bytes. */
	memset(&version, 0, sizeof(version));
	version.device = code->vma.major << 20 | code->vma.minor;
	version.inode = code->vma.inode;
	if (code->vma.inode)
		code_mapping__version(code, tid, &version);
	HASH_FIND(hh, unwinder->files, &version, sizeof(version), file);
	if (!file) {
		file = xcalloc(1, sizeof(*file));
		file->version = version;
		file->image = code->vma.inode ? code_mapping__open(code, tid) : image__open_vdso();
		file->rules = file->image ? frame_rules__new(file->image) : NULL;
		HASH_ADD(hh, unwinder->files, version, sizeof(version), file);
	}
	return file->rules;
}

static const struct seen_mapping *find_mapping(struct unwinder *unwinder, u64 address)
{
	struct code_mapping code = {};
	const struct vma *vma;

	array__for_each(seen, &unwinder->seen)
		if (address >= seen->vma->start && address < seen->vma->end)
			return seen;
	vma = snapshot__vma(unwinder->snapshot, address, BRT_EXEC);
	if (!vma)
		return NULL;
	code.vma = *vma;
	code.path = xstrdup(maps__name(unwinder->snapshot->maps, vma));
	array__push(&unwinder->seen, (struct seen_mapping){ vma, rules_of(unwinder, &code) });
	free(code.path);
	return &unwinder->seen.at[unwinder->seen.nr - 1];
}

static bool locate(struct unwind_host *host, u64 address, struct frame_rules **rules, u64 *offset)
{
	const struct seen_mapping *seen =
		find_mapping(container_of(host, struct unwinder, host), address);

	if (!seen)
		return false;
	*rules = seen->rules;
	*offset = address - seen->vma->start + seen->vma->offset;
	return true;
}

struct unwinder *unwinder__new(void)
{
	struct unwinder *unwinder = xcalloc(1, sizeof(*unwinder));

	unwinder->host = (struct unwind_host){ read_word, locate };
	return unwinder;
}

/* The look-ahead has registers in the order of their encoding, which on arm64 is DWARF's too. */
static struct unwind_start start_at(const struct brt_regs *regs)
{
#ifdef __x86_64__
	static const u8 by_dwarf_number[] = {
		0, 2, 1, 3, 6, 7, 5, 4, 8, 9, 10, 11, 12, 13, 14, 15
	};
	struct unwind_start start = { CPU_X86, regs->ip };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(by_dwarf_number); i++)
		start.regs[i] = regs->gpr[by_dwarf_number[i]];
#else
	struct unwind_start start = { CPU_ARM64, regs->ip };

	memcpy(start.regs, regs->gpr, sizeof(start.regs));
#endif
	return start;
}

unsigned int unwinder__run(struct unwinder *unwinder, struct snapshot *snapshot,
			   const struct brt_regs *regs, const struct brt_lookahead *lookahead,
			   u64 callers[UNWIND_MAX_CALLERS])
{
	struct unwind_start start = start_at(regs);

	if (HASH_COUNT(unwinder->files) > MAX_KEPT_FILES)
		HASH_DESTROY(unwinder->files, kept_file__delete);
	unwinder->snapshot = snapshot;
	unwinder->lookahead = lookahead;
	unwinder->seen.nr = 0;
	unwinder->block_address = 0;
	return unwind(&unwinder->host, &start, callers);
}
