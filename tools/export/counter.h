/* SPDX-License-Identifier: GPL-2.0 */
/* Counts by keys of four words. It is looked up for each entry, so that is inlined. */
#ifndef BRTYPE_TOOLS_EXPORT_COUNTER_H
#define BRTYPE_TOOLS_EXPORT_COUNTER_H

#include "tools/base/array.h"
#include "tools/base/slots.h"

struct counter_key {
	u64 word[4];
};

/* A new one is zero but for its key. @extra is the user's. */
struct count {
	struct counter_key key;
	u64 hits;
	u64 extra;
};

/* A zeroed one is empty. */
struct counter {
	ARRAY_OF(struct count) counts;
	struct slots slots;
};

static __always_inline u64 counter_key__hash(struct counter_key key)
{
	return slots__hash(key.word[0], key.word[1], key.word[2], key.word[3]);
}

/* Return NULL if the key is new. */
static __always_inline struct count *counter__find(const struct counter *counter,
						   struct counter_key key)
{
	const struct slots *slots = &counter->slots;
	size_t slot;

	if (unlikely(!slots->at))
		return NULL;
	for (slot = slots__first(slots, counter_key__hash(key)); slots->at[slot];
	     slot = slots__next(slots, slot)) {
		struct count *count = &counter->counts.at[slots->at[slot] - 1];
		const u64 *word = count->key.word;

		if (word[0] == key.word[0] && word[1] == key.word[1] && word[2] == key.word[2] &&
		    word[3] == key.word[3])
			return count;
	}
	return NULL;
}

/* @key must be new. The other counts may move. */
struct count *counter__insert(struct counter *counter, struct counter_key key);

static inline struct count *counter__get(struct counter *counter, struct counter_key key)
{
	return counter__find(counter, key) ?: counter__insert(counter, key);
}

/* Order the counts by their keys, from the first word on. No lookup may follow. */
void counter__sort(struct counter *counter);

void counter__exit(struct counter *counter);

#endif /* BRTYPE_TOOLS_EXPORT_COUNTER_H */
