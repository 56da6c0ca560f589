// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tools/analysis/kept.h"

u32 *kept_stacks__begin(struct kept_stacks *kept, u32 nr)
{
	if (kept->entries.room <= kept->entries.nr + nr) {
		kept->entries.room = 2 * (kept->entries.nr + nr) + 1;
		kept->entries.at = xreallocarray(kept->entries.at, kept->entries.room, sizeof(u32));
	}
	return kept->entries.at + kept->entries.nr;
}

/* SplitMix64. Keeping every second stack could keep just one of two threads that take turns. */
static u32 draw_lot(u64 number)
{
	number *= 0x9e3779b97f4a7c15;
	number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9;
	number = (number ^ number >> 27) * 0x94d049bb133111eb;
	return number >> 32;
}

static void drop_half(struct kept_stacks *kept)
{
	size_t nr = 0;

	kept->drop_mask = kept->drop_mask << 1 | 1;
	kept->entries.nr = 0;
	array__for_each(stack, &kept->stacks) {
		if (stack->lot & kept->drop_mask)
			continue;
		memmove(kept->entries.at + kept->entries.nr, kept->entries.at + stack->first,
			stack->nr * sizeof(u32));
		stack->first = kept->entries.nr;
		kept->entries.nr += stack->nr;
		kept->stacks.at[nr++] = *stack;
	}
	kept->stacks.nr = nr;
}

void kept_stacks__end(struct kept_stacks *kept, u32 nr, u32 tid, bool continues)
{
	struct tally_item *thread = tally__get_key(&kept->threads, (struct tally_key){ tid });
	struct kept_stack stack = { kept->entries.nr, nr };

	if (!continues)
		thread->note = 0;
	if (!nr)
		return;
	thread->note = thread->note ?: ++kept->nr_offered;
	stack.lot = draw_lot(thread->note);
	if (stack.lot & kept->drop_mask)
		return;
	if (kept->stacks.nr && kept->stacks.at[kept->stacks.nr - 1].lot == stack.lot)
		stack.earlier = kept->stacks.at[kept->stacks.nr - 1].earlier + 1;
	array__push(&kept->stacks, stack);
	kept->entries.nr += nr;
	if (kept->entries.nr > KEPT_MAX_ENTRIES)
		drop_half(kept);
}

void kept_stacks__exit(struct kept_stacks *kept)
{
	tally__exit(&kept->threads);
	free(kept->entries.at);
	free(kept->stacks.at);
}
