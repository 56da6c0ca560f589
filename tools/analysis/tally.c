// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/tally.h"

static u64 hash_of(const void *items, size_t index)
{
	return tally__hash(((const struct tally_item *)items)[index].key);
}

struct tally_item *tally__insert(struct tally *tally, struct tally_key key)
{
	array__push(&tally->items, (struct tally_item){ .key = key });
	slots__add(&tally->slots, tally->items.at, tally->items.nr, hash_of);
	return &tally->items.at[tally->items.nr - 1];
}

static int compare_keys(const void *left, const void *right)
{
	const struct tally_key *a = left, *b = right;

	return COMPARE(a->tag, b->tag) ?: COMPARE(a->from, b->from) ?: COMPARE(a->to, b->to);
}

void tally__sort(struct tally *tally)
{
	array__sort(&tally->items, compare_keys);
}

void tally__exit(struct tally *tally)
{
	free(tally->items.at);
	slots__exit(&tally->slots);
	*tally = (struct tally){};
}

static struct binary *binary_at(const struct binaries *binaries, u64 bits)
{
	return binaries->all.at[bits & (BIT(TALLY_INDEX_BITS) - 1)];
}

struct place tally_item__from(const struct tally_item *item, const struct binaries *binaries)
{
	return (struct place){ binary_at(binaries, item->key.tag >> TALLY_INDEX_BITS),
			       item->key.from };
}

struct place tally_item__to(const struct tally_item *item, const struct binaries *binaries)
{
	return (struct place){ binary_at(binaries, item->key.tag), item->key.to };
}
