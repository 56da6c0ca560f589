// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "selftests/brtype/harness/random.h"

static u64 state;

static __attribute__((constructor)) void seed(void)
{
	const char *text = getenv("BRTYPE_SEED");

	state = text ? strtoull(text, NULL, 0) : 1;
}

/* SplitMix64, by Steele, Lea and Flood. */
u64 random_u64(void)
{
	u64 value = state += 0x9e3779b97f4a7c15ULL;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9ULL;
	value = (value ^ value >> 27) * 0x94d049bb133111ebULL;
	return value ^ value >> 31;
}

u64 random_below(u64 limit)
{
	return random_u64() % limit;
}

void random_fill(void *buf, size_t size)
{
	for (size_t done = 0; done < size; done += sizeof(u64)) {
		u64 value = random_u64();

		memcpy((u8 *)buf + done, &value, min(sizeof(value), size - done));
	}
}
