// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/tally.h"

#define FIRST_BITS     10U
#define SLOTS_PER_ITEM 4 /* at the least */

struct tally_item *tally__insert(struct tally *tally, struct tally_key key)
{
	size_t index = tally->items.nr, slot;

	array__push(&tally->items, (struct tally_item){ .key = key });
	if (tally->items.nr > BIT(tally->bits) / SLOTS_PER_ITEM) {
		free(tally->slots);
		tally->bits = max(tally->bits + 1, FIRST_BITS);
		tally->slots = xcalloc(BIT(tally->bits), sizeof(*tally->slots));
		index = 0;
	}
	for (; index < tally->items.nr; index++) {
		slot = tally__first_slot(tally, tally->items.at[index].key);
		while (tally->slots[slot])
			slot = tally__next_slot(tally, slot);
		tally->slots[slot] = index + 1;
	}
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

static int compare_hits(const void *left, const void *right)
{
	const struct tally_item *a = left, *b = right;

	return COMPARE(b->weight.hits, a->weight.hits) ?: compare_keys(left, right);
}

void tally__sort_by_hits(struct tally *tally)
{
	array__sort(&tally->items, compare_hits);
}

void tally__exit(struct tally *tally)
{
	free(tally->items.at);
	free(tally->slots);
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
