/* SPDX-License-Identifier: GPL-2.0 */
/* An open-addressed index of an array, for lookups that must be inlined. */
#ifndef BRTYPE_TOOLS_BASE_SLOTS_H
#define BRTYPE_TOOLS_BASE_SLOTS_H

#include "lib/base.h"

/* A zeroed one is empty. Each slot holds 0, or 1 more than an index into the array. */
struct slots {
	u32 *at;
	unsigned int bits;
};

static __always_inline u64 slots__hash(u64 a, u64 b, u64 c, u64 d)
{
	u64 hash = a * 0x9e3779b97f4a7c15 + b * 0xc2b2ae3d27d4eb4f + c * 0x165667b19e3779f9 +
		   d * 0xd6e8feb86659fd93;

	return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
}

/* The index must not be empty. */
static __always_inline size_t slots__first(const struct slots *slots, u64 hash)
{
	return hash >> (64 - slots->bits);
}

static __always_inline size_t slots__next(const struct slots *slots, size_t slot)
{
	return (slot + 1) & (BIT(slots->bits) - 1);
}

/* Take in the last of the @nr @items. */
void slots__add(struct slots *slots, const void *items, size_t nr,
		u64 (*hash_of)(const void *items, size_t index));

void slots__exit(struct slots *slots);

#endif /* BRTYPE_TOOLS_BASE_SLOTS_H */
