// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "tools/base/alloc.h"
#include "tools/base/slots.h"

#define FIRST_BITS     10U
#define SLOTS_PER_ITEM 4 /* at the least */

void slots__add(struct slots *slots, const void *items, size_t nr,
		u64 (*hash_of)(const void *items, size_t index))
{
	size_t index = nr - 1;

	if (nr > BIT(slots->bits) / SLOTS_PER_ITEM) {
		free(slots->at);
		slots->bits = max(slots->bits + 1, FIRST_BITS);
		slots->at = xcalloc(BIT(slots->bits), sizeof(*slots->at));
		index = 0;
	}
	for (; index < nr; index++) {
		size_t slot = slots__first(slots, hash_of(items, index));

		while (slots->at[slot])
			slot = slots__next(slots, slot);
		slots->at[slot] = index + 1;
	}
}

void slots__exit(struct slots *slots)
{
	free(slots->at);
	*slots = (struct slots){};
}
