/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts by pair of places. This is the inner loop of every command that reads
 * a recording, hence an open-addressed table with a lookup that is inlined.
 */
#ifndef BRTYPE_TOOLS_ANALYSIS_TALLY_H
#define BRTYPE_TOOLS_ANALYSIS_TALLY_H

#include "tools/analysis/weight.h"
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

/* A zeroed one is empty. Each of the 2^@bits @slots holds 0, or 1 more than an index into @items. */
struct tally {
	ARRAY_OF(struct tally_item) items;
	u32 *slots;
	unsigned int bits;
};

/* @key must be new. */
struct tally_item *tally__insert(struct tally *tally, struct tally_key key);

/* Order the items by tag, source and target; or with the most hits first. No lookup may follow. */
void tally__sort(struct tally *tally);
void tally__sort_by_hits(struct tally *tally);
void tally__exit(struct tally *tally);

static __always_inline size_t tally__first_slot(const struct tally *tally, struct tally_key key)
{
	u64 hash = key.from * 0x9e3779b97f4a7c15 + key.to * 0xc2b2ae3d27d4eb4f +
		   key.tag * 0x165667b19e3779f9 + key.variant * 0xd6e8feb86659fd93;

	return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> (64 - tally->bits);
}

static __always_inline size_t tally__next_slot(const struct tally *tally, size_t slot)
{
	return (slot + 1) & (BIT(tally->bits) - 1);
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
	size_t slot;

	if (unlikely(!tally->slots))
		return NULL;
	for (slot = tally__first_slot(tally, key); tally->slots[slot];
	     slot = tally__next_slot(tally, slot)) {
		struct tally_item *item = &tally->items.at[tally->slots[slot] - 1];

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

/* The same, as an index into the items */
static inline u32 tally__index(struct tally *tally, struct place from, struct place to, u16 kind)
{
	const struct tally_item *item = tally__get(tally, from, to, kind);

	return item - tally->items.at;
}

static inline void tally__add_binary(struct tally *tally, struct binary *binary, u64 hits)
{
	tally__get(tally, (struct place){ binary }, (struct place){ binary }, 0)->weight.hits +=
		hits;
}

/* Start to load the first slot of a key, and return its number. The tally must have an item. */
static inline size_t tally__prefetch_slot(const struct tally *tally, struct tally_key key)
{
	size_t slot = tally__first_slot(tally, key);

	__builtin_prefetch(&tally->slots[slot]);
	return slot;
}

/* Start to load the item in that slot, which may straddle two cache lines. */
static inline void tally__prefetch_item(const struct tally *tally, size_t slot)
{
	const struct tally_item *item =
		&tally->items.at[tally->slots[slot] - (tally->slots[slot] != 0)];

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
