// SPDX-License-Identifier: GPL-2.0
#include <linux/mmu_context.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "kernel/compat.h"
#include "kernel/page.h"
#include "kernel/reader.h"

/* A page for each block and kind of access. */
static_assert(3 * BRT_MAX_BLOCKS <= BRT_MAX_PAGE_REFS);

/* Each page of a long range costs a walk of the page tables. */
#define MAX_RANGE_PAGES 256

struct mapping {
	unsigned long flags;
	bool anonymous;
};

static const u8 *block_of(struct page *page, unsigned long addr)
{
	return page ? page_address(page) + offset_in_page(addr) : NULL;
}

/*
 * Describe the ordinary mapping that holds the range, if its key lets the thread read or write it.
 *
 * The interrupted code is user code and holds no kernel lock, so the mapping's
 * lock can be tried. With PREEMPT_RT that is never allowed in an interrupt.
 */
static struct mapping find_mapping(unsigned long addr, unsigned long size, bool write)
{
	const unsigned long special =
		VM_IO | VM_PFNMAP | VM_MIXEDMAP | VM_UFFD_WP | BRT_VM_SHADOW_STACK;
	struct mapping mapping = {};
	struct vm_area_struct *vma;

	if (IS_ENABLED(CONFIG_PREEMPT_RT) || !mmap_read_trylock(current->mm))
		return mapping;
	addr = untagged_addr(addr);
	vma = find_vma(current->mm, addr);
	if (vma && vma->vm_start <= addr && size <= vma->vm_end - addr &&
	    !(vma->vm_flags & special) && arch_vma_access_permitted(vma, write, false, false))
		mapping = (struct mapping){ vma->vm_flags, vma_is_anonymous(vma) };
	mmap_read_unlock(current->mm);
	return mapping;
}

/* The huge zero page has no exported name, but nothing else is special in anonymous memory. */
static bool maps_zeros(unsigned long addr, pte_t pte)
{
	return is_zero_pfn(pte_pfn(pte)) ||
	       (pte_special(pte) && find_mapping(addr, BRT_BLOCK_SIZE, false).anonymous);
}

static const u8 *map_readable(struct brt_task_reader *reader, unsigned long addr)
{
	struct page *page = brt_get_user_page(&reader->refs, addr, 0);
	pte_t pte;

	if (page)
		return block_of(page, addr);

	if (!brt_user_pte(addr, &pte) || !pte_access_permitted(pte, false))
		return NULL;
	if (maps_zeros(addr, pte))
		return block_of(ZERO_PAGE(addr), addr);
	return block_of(brt_get_vdso_page(&reader->refs, addr, pte), addr);
}

/*
 * An absent page may be a guard, lie past the end of its file or wait for a userfaultfd. Only
 * ordinary anonymous memory that was never touched is sure to be given to the thread.
 */
static bool is_backed(unsigned long addr, const struct mapping *mapping)
{
	pte_t pte = __pte(0);

	return brt_user_pte(addr, &pte) ||
	       (pte_none(pte) && mapping->anonymous && !(mapping->flags & VM_UFFD_MISSING));
}

static bool allows(struct brt_reader *base, u64 addr, u64 size, enum brt_access access)
{
	struct mapping mapping = find_mapping(addr, size, access == BRT_WRITE);
	unsigned long page;

	if (access == BRT_WRITE ? (mapping.flags & (VM_WRITE | VM_SHARED)) != VM_WRITE :
				  !(mapping.flags & VM_READ))
		return false;
	if (size > MAX_RANGE_PAGES * PAGE_SIZE)
		return false;
	for (page = addr & PAGE_MASK; page < addr + size; page += PAGE_SIZE)
		if (!is_backed(page, &mapping))
			return false;
	return true;
}

/*
 * A store to a page that is shared since fork(), or is clean, faults and is
 * then repeated, which the thread does not notice. Only the mapping tells
 * such a page from a read-only one.
 */
static const u8 *map_writable(struct brt_task_reader *reader, unsigned long addr)
{
	const u8 *block = block_of(brt_get_user_page(&reader->refs, addr, FOLL_WRITE), addr);

	if (block)
		return block;
	block = map_readable(reader, addr);
	return block && (find_mapping(addr, BRT_BLOCK_SIZE, true).flags & VM_WRITE) ? block : NULL;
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

/* These are "[vvar]", and on x86 also "[vvar_vclock]". Only the kernel's own mappings have names. */
static bool is_clock_data(unsigned long addr)
{
	struct vm_area_struct *vma;
	const char *name = NULL;
	bool found;

	if (IS_ENABLED(CONFIG_PREEMPT_RT) || !mmap_read_trylock(current->mm))
		return false;
	vma = find_vma(current->mm, addr);
	if (vma && vma->vm_start <= addr && vma->vm_ops && vma->vm_ops->name)
		name = vma->vm_ops->name(vma);
	found = name && str_has_prefix(name, "[vvar");
	mmap_read_unlock(current->mm);
	return found;
}

/* The user's address gives the thread's time namespace, and a hypervisor's page unencrypted. */
static bool copy_clock_data(struct brt_reader *base, u64 addr, u8 copy[BRT_BLOCK_SIZE])
{
	unsigned long left;
	pte_t pte;

	if (!brt_user_pte(addr, &pte) || !pte_access_permitted(pte, false) || !is_clock_data(addr))
		return false;
	pagefault_disable();
	left = __copy_from_user_inatomic(copy, u64_to_user_ptr(addr), BRT_BLOCK_SIZE);
	pagefault_enable();
	return !left;
}

static bool read_clock(struct brt_reader *base, u64 ip, struct brt_clock *clock)
{
	return brt_may_read_counter() && brt_clock_read(clock);
}

static const void *vector_state(struct brt_reader *base)
{
	return brt_arch_vector_state(container_of(base, struct brt_task_reader, base)->regs);
}

void brt_task_reader_init(struct brt_task_reader *reader, struct brt_arch_regs *regs)
{
	reader->base.map = map;
	reader->base.allows = allows;
	reader->base.vector_state = vector_state;
	reader->base.is_guarded = brt_arch_is_guarded;
	reader->base.copy_clock_data = copy_clock_data;
	reader->base.read_clock = read_clock;
	reader->regs = regs;
	brt_page_refs_init(&reader->refs);
}
