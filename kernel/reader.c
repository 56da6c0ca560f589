// SPDX-License-Identifier: GPL-2.0
#include <linux/mmu_context.h>
#include <linux/sched.h>

#include "kernel/compat.h"
#include "kernel/page.h"
#include "kernel/reader.h"
#include "kernel/thread.h"

static const u8 *block_of(struct page *page, unsigned long addr)
{
	return page_address(page) + offset_in_page(addr);
}

static const u8 *hold(struct brt_task_reader *reader, struct page *page, unsigned long addr)
{
	if (!page)
		return NULL;
	reader->pages[reader->nr_pages++] = page;
	return block_of(page, addr);
}

static const u8 *map_readable(struct brt_task_reader *reader, unsigned long addr)
{
	struct page *page = brt_get_user_page(addr, 0);
	pte_t pte;

	if (page)
		return hold(reader, page, addr);

	if (!brt_user_pte(addr, &pte) || !pte_access_permitted(pte, false))
		return NULL;
	if (is_zero_pfn(pte_pfn(pte)))
		return block_of(ZERO_PAGE(addr), addr);
	return hold(reader, brt_get_vdso_page(addr, pte), addr);
}

/*
 * Whether one ordinary mapping holds the range, with @flags and without @unless.
 *
 * The interrupted code is user code and holds no kernel lock, so the mapping's
 * lock can be tried. With PREEMPT_RT that is never allowed in an interrupt.
 */
static bool mapping_has(unsigned long addr, unsigned long size, unsigned long flags,
			unsigned long unless)
{
	const unsigned long special =
		VM_IO | VM_PFNMAP | VM_MIXEDMAP | VM_UFFD_WP | BRT_VM_SHADOW_STACK;
	struct vm_area_struct *vma;
	bool has;

	if (IS_ENABLED(CONFIG_PREEMPT_RT) || !mmap_read_trylock(current->mm))
		return false;
	addr = untagged_addr(addr);
	vma = vma_lookup(current->mm, addr);
	has = vma && size <= vma->vm_end - addr &&
	      (vma->vm_flags & (flags | unless | special)) == flags &&
	      arch_vma_access_permitted(vma, flags & VM_WRITE, false, false);
	mmap_read_unlock(current->mm);
	return has;
}

static bool allows(struct brt_reader *base, u64 addr, u64 size, enum brt_access access)
{
	if (access == BRT_WRITE)
		return mapping_has(addr, size, VM_WRITE, VM_SHARED);
	return mapping_has(addr, size, VM_READ, 0);
}

/*
 * A store to a page that is shared since fork(), or is clean, faults and is
 * then repeated, which the thread does not notice. Only the mapping tells
 * such a page from a read-only one.
 */
static const u8 *map_writable(struct brt_task_reader *reader, unsigned long addr)
{
	const u8 *block = hold(reader, brt_get_user_page(addr, FOLL_WRITE), addr);

	if (block)
		return block;
	block = map_readable(reader, addr);
	return block && mapping_has(addr, BRT_BLOCK_SIZE, VM_WRITE, 0) ? block : NULL;
}

/* Code that the thread may run but not read is refused, lest the stack disclose it. */
static const u8 *map_executable(struct brt_task_reader *reader, unsigned long addr)
{
	pte_t pte;

	if (!brt_user_pte(addr, &pte) || !brt_arch_pte_user_exec(pte))
		return NULL;
	return map_readable(reader, addr);
}

static const u8 *map(struct brt_reader *base, u64 addr, enum brt_access access)
{
	struct brt_task_reader *reader = container_of(base, struct brt_task_reader, base);

	if (WARN_ON_ONCE(reader->nr_pages == ARRAY_SIZE(reader->pages)))
		return NULL;

	switch (access) {
	case BRT_READ:
		return map_readable(reader, addr);
	case BRT_WRITE:
		return map_writable(reader, addr);
	case BRT_EXEC:
		return map_executable(reader, addr);
	}
	return NULL;
}

static const void *vector_state(struct brt_reader *base)
{
	return brt_arch_vector_state(container_of(base, struct brt_task_reader, base)->workspace);
}

void brt_task_reader_init(struct brt_task_reader *reader, void *workspace)
{
	reader->base.map = map;
	reader->base.allows = allows;
	reader->base.vector_state = vector_state;
	reader->workspace = workspace;
	reader->nr_pages = 0;
}

void brt_task_reader_release(struct brt_task_reader *reader)
{
	while (reader->nr_pages)
		put_page(reader->pages[--reader->nr_pages]);
}
