// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "tools/live/file_views.h"
#include "tools/record/ptrace/snapshot.h"

static bool is_clock_data(struct snapshot *snapshot, const struct vma *vma)
{
	return vma->access == BRT_READ && !vma->inode &&
	       vma__is_clock_data(maps__name(snapshot->maps, vma));
}

const struct vma *snapshot__vma(struct snapshot *snapshot, u64 addr, enum brt_access access)
{
	struct vma *vma;

	for (vma = snapshot->vmas; vma < snapshot->vmas + snapshot->nr_vmas; vma++)
		if (addr >= vma->start && addr < vma->end && (vma->access & access))
			return vma;
	if (snapshot->nr_vmas == SNAPSHOT_MAX_VMAS ||
	    maps__find(snapshot->maps, addr, access, vma) || !(vma->access & access) ||
	    is_clock_data(snapshot, vma))
		return NULL;
	snapshot->granted[snapshot->nr_vmas++] = 0;
	return vma;
}

static unsigned int key_access(const struct snapshot *snapshot, const struct vma *vma)
{
	return keys__access(snapshot->keys, snapshot->regs, vma->start, vma->end);
}

static const struct vma *grant(struct snapshot *snapshot, u64 addr, enum brt_access access)
{
	const struct vma *vma = snapshot__vma(snapshot, addr, access);
	/* The look-ahead reads what it may write. */
	unsigned int needed = access == BRT_WRITE ? BRT_READ | BRT_WRITE : access;

	if (!vma || (needed & ~key_access(snapshot, vma)))
		return NULL;
	snapshot->granted[vma - snapshot->vmas] |= needed;
	return vma;
}

bool snapshot__is_valid(const struct snapshot *snapshot)
{
	unsigned int i;

	if (snapshot->may_have_views && file_views__have_failed())
		return false;
	for (i = 0; i < snapshot->nr_vmas; i++)
		if (snapshot->granted[i] & ~key_access(snapshot, &snapshot->vmas[i]))
			return false;
	return true;
}

static u64 file_offset(const struct snapshot_block *block)
{
	return block->vma->offset + block->addr - block->vma->start;
}

static bool may_be_same_memory(const struct snapshot_block *a, const struct snapshot_block *b)
{
	if ((!a->vma->shared && !b->vma->shared) || a->vma->inode != b->vma->inode ||
	    a->vma->major != b->vma->major || a->vma->minor != b->vma->minor ||
	    file_offset(a) != file_offset(b))
		return false;
	/* A private page is the file's own until it is first written. */
	return (a->vma->shared && b->vma->shared) || !memcmp(a->data, b->data, BRT_BLOCK_SIZE);
}

static bool will_be_zeros(const struct snapshot *snapshot, u64 addr)
{
	return snapshot->regs->lacks_userfaultfd && maps__is_untouched(snapshot->maps, addr);
}

/* Reading an absent page would fault it in, which the program itself may have to serve. */
static const u8 *read_block(struct snapshot *snapshot, const struct vma *vma, u64 addr)
{
	u8 *copy = snapshot->copies[snapshot->nr_copies];
	const u8 *data;
	int err;

	if (!maps__are_present(snapshot->maps, addr, BRT_BLOCK_SIZE))
		return will_be_zeros(snapshot, addr) ? memset(copy, 0, BRT_BLOCK_SIZE) : NULL;
	err = maps__read_block(snapshot->maps, vma, addr, copy, &data);
	if (err == -EPERM)
		snapshot->refusal = err;
	return err ? NULL : data;
}

static const u8 *snapshot__map(struct brt_reader *reader, u64 addr, enum brt_access access)
{
	struct snapshot *snapshot = container_of(reader, struct snapshot, reader);
	struct snapshot_block *new = &snapshot->blocks[snapshot->nr_blocks];
	const struct vma *vma = grant(snapshot, addr, access);
	const struct snapshot_block **newest =
		&snapshot->by_hash[addr / BRT_BLOCK_SIZE % SNAPSHOT_HASHES];
	const struct snapshot_block *old;
	const u8 *data;

	if (!vma)
		return NULL;
	for (old = *newest; old; old = old->next)
		if (old->addr == addr)
			return old->data;
	if (snapshot->nr_blocks == SNAPSHOT_MAX_BLOCKS)
		return NULL;
	data = read_block(snapshot, vma, addr);
	if (!data)
		return NULL;

	*new = (struct snapshot_block){ addr, vma, data, *newest };
	*newest = new;
	snapshot->nr_blocks++;
	snapshot->nr_copies += data == snapshot->copies[snapshot->nr_copies];
	snapshot->saw_shared |= vma->shared;
	for (old = snapshot->blocks; snapshot->saw_shared && old < new; old++)
		if (may_be_same_memory(old, new))
			return new->data = old->data;
	return data;
}

static bool snapshot__allows(struct brt_reader *reader, u64 addr, u64 size, enum brt_access access)
{
	struct snapshot *snapshot = container_of(reader, struct snapshot, reader);
	const struct vma *vma = grant(snapshot, addr, access);

	return vma && size <= vma->end - addr && !(vma->shared && access == BRT_WRITE) &&
	       maps__are_present(snapshot->maps, addr, size);
}

static const void *snapshot__vector_state(struct brt_reader *reader)
{
	return container_of(reader, struct snapshot, reader)->regs->vectors;
}

int snapshot__begin(struct snapshot *snapshot, const struct trace_regs *regs, struct maps *maps,
		    const struct keys *keys)
{
	snapshot->reader.map = snapshot__map;
	snapshot->reader.allows = snapshot__allows;
	snapshot->reader.vector_state = snapshot__vector_state;
	snapshot->saw_shared = false;
	snapshot->tid = regs->tid;
	snapshot->maps = maps;
	snapshot->keys = keys;
	snapshot->regs = regs;
	snapshot->nr_vmas = 0;
	snapshot->nr_blocks = 0;
	snapshot->nr_copies = 0;
	memset(snapshot->by_hash, 0, sizeof(snapshot->by_hash));
	snapshot->may_have_views = !file_views__have_failed();
	snapshot->refusal = maps__begin(maps, regs->tid);
	return snapshot->refusal;
}
