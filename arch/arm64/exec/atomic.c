// SPDX-License-Identifier: GPL-2.0
/* Ordered, exclusive and atomic accesses. Only some CPUs allow them to be misaligned. */
#include "arch/arm64/exec/memory.h"
#include "lib/lanes.h"

static u64 aligned_base(struct arm64_thread *t, const struct arm64_op *op, unsigned int size)
{
	return arm64_aligned(t, arm64_base(t, op), size);
}

static void load_ordered(struct arm64_thread *t, const struct arm64_op *op)
{
	arm64_set(t, op->rd, 8, arm64_load(t, aligned_base(t, op, op->size), op->size));
}

static void store_ordered(struct arm64_thread *t, const struct arm64_op *op)
{
	arm64_store(t, aligned_base(t, op, op->size), op->size, arm64_get(t, op->rd, op->size));
}

static void load_exclusive_pair(struct arm64_thread *t, const struct arm64_op *op)
{
	u64 addr = aligned_base(t, op, 2 * op->size);

	arm64_unpredictable_if(t, op->rd == op->ra);
	arm64_set(t, op->rd, 8, arm64_load(t, addr, op->size));
	arm64_set(t, op->ra, 8, arm64_load(t, addr + op->size, op->size));
}

static u64 combine(const struct arm64_op *op, u64 old, u64 value)
{
	bool less = brt_lanes_less(old, value, op->size, !arm64_bit(op, 13));

	switch (arm64_field(op, 15, 12)) {
	case 0:
		return old + value;
	case 1:
		return old & ~value;
	case 2:
		return old ^ value;
	case 3:
		return old | value;
	case 4 ... 7:
		return less == arm64_bit(op, 12) ? old : value;
	default:
		return value;
	}
}

static void modify(struct arm64_thread *t, const struct arm64_op *op)
{
	u64 addr = aligned_base(t, op, op->size);
	u64 old = arm64_load(t, addr, op->size);

	arm64_store(t, addr, op->size, combine(op, old, arm64_get(t, op->rm, op->size)));
	arm64_set(t, op->rd, 8, old);
}

/* The old value is stored back if it differs, since the page must be writable even then. */
static void exchange_if_equal(struct arm64_thread *t, const struct arm64_op *op, unsigned int size,
			      unsigned int count)
{
	u64 addr = aligned_base(t, op, size * count), old[2];
	bool equal = true;
	unsigned int i;

	for (i = 0; i < count; i++) {
		old[i] = arm64_load(t, addr + i * size, size);
		equal &= old[i] == arm64_get(t, op->rm | i, size);
	}
	for (i = 0; i < count; i++)
		arm64_store(t, addr + i * size, size,
			    equal ? arm64_get(t, op->rd | i, size) : old[i]);
	for (i = 0; i < count; i++)
		arm64_set(t, op->rm | i, 8, old[i]);
}

static void compare_and_swap(struct arm64_thread *t, const struct arm64_op *op)
{
	exchange_if_equal(t, op, op->size, 1);
}

static void compare_and_swap_pair(struct arm64_thread *t, const struct arm64_op *op)
{
	exchange_if_equal(t, op, 4 * op->size, 2);
}

#define LSE .hwcap = HWCAP_ATOMICS

const struct arm64_form arm64_atomic_forms[] = {
	ACCESS_FORM(0x3ffffc00, 0x08dffc00, load_ordered), /* ldar */
	ACCESS_FORM(0x3ffffc00, 0x38bfc000, load_ordered, .hwcap = HWCAP_LRCPC), /* ldapr */
	ACCESS_FORM(0x3ffffc00, 0x089ffc00, store_ordered), /* stlr */
	ACCESS_FORM(0x3f208c00, 0x38200000, modify, LSE), /* ldadd to ldumin */
	ACCESS_FORM(0x3f20fc00, 0x38208000, modify, LSE), /* swp */
	ACCESS_FORM(0x3fa07c00, 0x08a07c00, compare_and_swap, LSE),
	ACCESS_FORM(0xbfa17c01, 0x08207c00, compare_and_swap_pair, LSE),

	ACCESS_FORM(0x3fff7c00, 0x085f7c00, load_ordered), /* ldxr, ldaxr */
	ACCESS_FORM(0xbfff0000, 0x887f0000, load_exclusive_pair),
	/* Any interrupt or eviction makes a store-exclusive fail. */
	STOP_FORM(0x3fe00000, 0x08000000, BRT_STOP_VOLATILE),
	STOP_FORM(0xbfe00000, 0x88200000, BRT_STOP_VOLATILE),
	{},
};
