// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "tools/libbrtype/code.h"
#include "tools/libbrtype/process.h"
#include "tools/libbrtype/reader.h"
#include "tools/live/populate.h"

#define MAX_RANGE_PAGES 256

/* Without the top byte, which arm64 ignores, no user address has more bits. */
#define ADDRESS_BITS 56

static bool are_present(u64 start, u64 size)
{
	u8 pages[MAX_RANGE_PAGES];
	size_t nr = (size + process.page_size - 1) / process.page_size;

	if (nr > sizeof(pages) || sys(mincore, start, size, pages))
		return false;
	while (nr && (pages[nr - 1] & 1))
		nr--;
	return !nr;
}

/*
 * The advice fails for what the protection or a key forbids, and for device memory. A page that
 * is shared since fork() gets its copy now, and not at the thread's own store in a moment.
 */
static bool is_open(u64 addr, u64 size, enum brt_access access)
{
	u64 start = addr & -process.page_size;

	size += addr - start;
	return !(addr >> ADDRESS_BITS) && are_present(start, size) &&
	       !sys(madvise, start, size,
		    access == BRT_WRITE ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
}

static const u8 *copy_block(struct own_reader *reader, u64 addr, const struct vma *shared)
{
	struct copied_block block = { addr, 0, 0 };
	u8 *copy = reader->copies[reader->nr_copies];
	unsigned int i;

	if (shared)
		block = (struct copied_block){ addr, shared->inode,
					       shared->offset + addr - shared->start };
	for (i = 0; i < reader->nr_copies; i++) {
		const struct copied_block *old = &reader->copied[i];

		if (old->addr == addr ||
		    (block.inode && old->inode == block.inode && old->offset == block.offset))
			return reader->copies[i];
	}
	/* The first thread may have ended, and with it the way to the memory by the process's id. */
	if (reader->nr_copies == READER_MAX_COPIES ||
	    sys(process_vm_readv, reader->tid, (&(struct iovec){ copy, BRT_BLOCK_SIZE }), 1,
		(&(struct iovec){ (void *)addr, BRT_BLOCK_SIZE }), 1, 0) != BRT_BLOCK_SIZE)
		return NULL;
	reader->copied[reader->nr_copies++] = block;
	return copy;
}

static const u8 *read_block(struct own_reader *reader, u64 addr, const struct vma *shared)
{
	return reader->is_alone && !shared ? (const u8 *)addr : copy_block(reader, addr, shared);
}

static bool use_table(struct own_reader *reader, bool is_wrong)
{
	unsigned int table = code__update(is_wrong);

	if (table && reader->table && table != reader->table)
		memset(reader->seen, 0, sizeof(reader->seen));
	reader->table = table ?: reader->table;
	return table;
}

static const struct vma *add_mapping(struct own_reader *reader, u64 addr)
{
	struct channel_sample *sample = reader->sample;
	struct known_mapping known;
	size_t size;

	if (code__next(addr, &known) || addr < known.vma.start || !(known.vma.access & BRT_EXEC))
		return NULL;
	size = code__name(&known, reader->tid, sample->names + reader->names_size,
			  sizeof(sample->names) - reader->names_size);
	if (!size)
		return NULL;
	sample->mappings[reader->nr_mappings] =
		(struct channel_mapping){ known.vma, reader->names_size };
	reader->names_size += size;
	reader->mappings[reader->nr_mappings] = known.vma;
	sample->nr_mappings = ++reader->nr_mappings;
	return &reader->mappings[reader->nr_mappings - 1];
}

const struct vma *own_reader__list_code(struct own_reader *reader, u64 addr, bool guess)
{
	const struct vma *vma;

	for (vma = reader->mappings; vma < reader->mappings + reader->nr_mappings; vma++)
		if (addr >= vma->start && addr < vma->end)
			return vma;
	if (reader->nr_mappings == CHANNEL_MAX_MAPPINGS)
		return NULL;
	vma = add_mapping(reader, addr);
	if (vma || guess || reader->has_updated)
		return vma;
	reader->has_updated = true;
	return use_table(reader, true) ? add_mapping(reader, addr) : NULL;
}

/* A file's code is most of what a stack touches, and its mapping has just been checked. */
static const u8 *map_code(struct own_reader *reader, u64 addr)
{
	const struct vma *vma = own_reader__list_code(reader, addr, false);
	u64 *seen = &reader->seen[addr / BRT_BLOCK_SIZE % READER_SEEN_BLOCKS];

	if (!vma || !(vma->access & BRT_READ))
		return NULL;
	if (*seen != addr && !is_open(addr, BRT_BLOCK_SIZE, BRT_READ))
		return NULL;
	if (vma->inode && !vma->shared && !(vma->access & BRT_WRITE))
		*seen = addr;
	return read_block(reader, addr, vma->shared ? vma : NULL);
}

static const u8 *map(struct brt_reader *base, u64 addr, enum brt_access access)
{
	struct own_reader *reader = container_of(base, struct own_reader, base);
	struct known_mapping known;
	bool is_known;
	int err;

	if (access == BRT_EXEC)
		return map_code(reader, addr);
	err = code__next(addr, &known);
	is_known = !err && addr >= known.vma.start;
	if (err == -EBUSY || (is_known && known.kind == MAPPING_CLOCKS) ||
	    !is_open(addr, BRT_BLOCK_SIZE, access))
		return NULL;
	return read_block(reader, addr, is_known && known.vma.shared ? &known.vma : NULL);
}

static bool allows(struct brt_reader *base, u64 addr, u64 size, enum brt_access access)
{
	struct known_mapping known;
	int err = code__next(addr, &known);

	if (err == -EBUSY || (!err && known.vma.start < addr + size &&
			      (access == BRT_WRITE || known.kind == MAPPING_CLOCKS)))
		return false;
	return is_open(addr, size, access);
}

static const void *vector_state(struct brt_reader *base)
{
	return container_of(base, struct own_reader, base)->state.vectors;
}

/* Only /proc/self/smaps tells, and a branch that misses its landing pad ends the program. */
static bool is_guarded(struct brt_reader *base, u64 addr)
{
	return false;
}

/* The folder has a link for each thread, whether or not libc knows of that. */
static bool is_alone(void)
{
	struct stat st = {};

	return !sys(newfstatat, AT_FDCWD, "/proc/self/task", &st, 0) && st.st_nlink == 3;
}

bool own_reader__begin(struct own_reader *reader, struct channel_sample *sample, int tid,
		       const ucontext_t *context)
{
	reader->base = (struct brt_reader){
		.map = map, .vector_state = vector_state, .allows = allows, .is_guarded = is_guarded
	};
	cpu__copy_state(&reader->state, context);
	reader->sample = sample;
	reader->tid = tid;
	reader->names_size = 0;
	sample->nr_mappings = reader->nr_mappings = 0;
	reader->is_alone = is_alone();
	reader->has_updated = false;
	reader->nr_copies = 0;
	return use_table(reader, false) &&
	       own_reader__list_code(reader, reader->state.regs.base.ip, false);
}
