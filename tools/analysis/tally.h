/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts by pair of places. This is the inner loop of every command that reads
 * a recording, hence an open-addressed table with a lookup that is inlined.
 */
#ifndef BRTYPE_TOOLS_ANALYSIS_TALLY_H
#define BRTYPE_TOOLS_ANALYSIS_TALLY_H

#include "tools/analysis/weight.h"
#include "tools/base/slots.h"
#include "tools/session/binary.h"

#define TALLY_INDEX_BITS 24 /* for each binary; more than a recording can have mappings */

/*
 * For places, @tag holds the binaries' indexes and a kind that the caller chooses, and @variant
 * tells apart what else is alike. Any other four numbers will do too.
 */
struct tally_key {
	u64 from;
	u64 to;
	u64 tag;
	u64 variant;
};

/* @note is the caller's. A new item is zero but for its key. */
struct tally_item {
	struct tally_key key;
	struct weight weight;
	u32 note;
};

/* A zeroed one is empty. */
struct tally {
	ARRAY_OF(struct tally_item) items;
	struct slots slots;
};

/* @key must be new. */
struct tally_item *tally__insert(struct tally *tally, struct tally_key key);

/* Order the items by tag, source and target. No lookup may follow. */
void tally__sort(struct tally *tally);
void tally__exit(struct tally *tally);

static inline u64 tally__hash(struct tally_key key)
{
	return slots__hash(key.from, key.to, key.tag, key.variant);
}

static inline struct tally_key tally__key(struct place from, struct place to, u16 kind)
{
	u64 tag = ((u64)kind << TALLY_INDEX_BITS | from.binary->index) << TALLY_INDEX_BITS;

	return (struct tally_key){ from.offset, to.offset, tag | to.binary->index };
}

/* Return NULL if the key is new. */
static __always_inline struct tally_item *tally__find(const struct tally *tally,
						      struct tally_key key)
{
	const struct slots *slots = &tally->slots;
	size_t slot;

	if (unlikely(!slots->at))
		return NULL;
	for (slot = slots__first(slots, tally__hash(key)); slots->at[slot];
	     slot = slots__next(slots, slot)) {
		struct tally_item *item = &tally->items.at[slots->at[slot] - 1];

		if (item->key.from == key.from && item->key.to == key.to &&
		    item->key.tag == key.tag && item->key.variant == key.variant)
			return item;
	}
	return NULL;
}

/* Find or add an item. It moves when another is added. */
static __always_inline struct tally_item *tally__get_key(struct tally *tally, struct tally_key key)
{
	return tally__find(tally, key) ?: tally__insert(tally, key);
}

static inline struct tally_item *tally__get(struct tally *tally, struct place from, struct place to,
					    u16 kind)
{
	return tally__get_key(tally, tally__key(from, to, kind));
}

/* Start to load the first slot of a key, and return its number. The tally must have an item. */
static inline size_t tally__prefetch_slot(const struct tally *tally, struct tally_key key)
{
	size_t slot = slots__first(&tally->slots, tally__hash(key));

	__builtin_prefetch(&tally->slots.at[slot]);
	return slot;
}

/* Start to load the item in that slot, which may straddle two cache lines. */
static inline void tally__prefetch_item(const struct tally *tally, size_t slot)
{
	const struct tally_item *item =
		&tally->items.at[tally->slots.at[slot] - (tally->slots.at[slot] != 0)];

	__builtin_prefetch(item);
	__builtin_prefetch(&item->note);
}

struct place tally_item__from(const struct tally_item *item, const struct binaries *binaries);
struct place tally_item__to(const struct tally_item *item, const struct binaries *binaries);

static inline u16 tally_item__kind(const struct tally_item *item)
{
	return item->key.tag >> 2 * TALLY_INDEX_BITS;
}

#endif /* BRTYPE_TOOLS_ANALYSIS_TALLY_H */
