// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "selftests/brtype/fuzz/common/fuzz.h"
#include "selftests/brtype/fuzz/common/world.h"
#include "selftests/brtype/harness/random.h"
#include "selftests/brtype/harness/values.h"

/* Data may be anywhere, so that wild pointers lead on. Code is where a user's can be. */
#define USER_BITS  56
#define NR_ALIASED 4

/* Work is charged after it is done, so the last few instructions may overdraw the budget. */
#define MAX_OVERDRAFT 40000

struct mapping {
	u64 addr;
	u8 *bytes;
	const u8 *pattern;
	u8 asked;
	bool is_alias;
};

struct space {
	struct brt_reader reader;
	const struct world *world;
	u64 ip;
	u8 *vectors;
	bool vectors_asked;
	bool refused;
	unsigned int nr;
	struct mapping mappings[TEST_MAX_BLOCKS];
	u8 code[BRT_BLOCK_SIZE];
	u8 data[BRT_BLOCK_SIZE];
};

struct outcome {
	u64 ip;
	unsigned int insns;
	int budget;
	struct test_stack stack;
};

static struct mapping *find_mapping(struct space *space, u64 addr, u64 mask)
{
	for (unsigned int i = 0; i < space->nr; i++)
		if (!((space->mappings[i].addr ^ addr) & mask & -(u64)BRT_BLOCK_SIZE))
			return &space->mappings[i];
	return NULL;
}

static struct mapping *add_mapping(struct space *space, u64 addr)
{
	u8 flags = space->world->flags;
	bool is_code =
		flags & WORLD_ALL_CODE || addr - space->ip + BRT_BLOCK_SIZE < 2 * BRT_BLOCK_SIZE;
	struct mapping mapping = { .addr = addr, .pattern = is_code ? space->code : space->data };
	const struct mapping *twin = NULL;

	PROMISE(space->nr < TEST_MAX_BLOCKS);
	if (flags & WORLD_ALIASED)
		twin = find_mapping(space, addr, NR_ALIASED * BRT_BLOCK_SIZE - 1);
	mapping.is_alias = twin;
	mapping.bytes = twin ? twin->bytes : fuzz__copy(mapping.pattern, BRT_BLOCK_SIZE);
	space->mappings[space->nr] = mapping;
	return &space->mappings[space->nr++];
}

static const u8 *map(struct brt_reader *reader, u64 addr, enum brt_access access)
{
	struct space *space = container_of(reader, struct space, reader);
	struct mapping *mapping = find_mapping(space, addr, ~0ULL) ?: add_mapping(space, addr);
	u8 closed = space->world->closed[addr / BRT_BLOCK_SIZE % ARRAY_SIZE(space->world->closed)];

	PROMISE(!space->refused);
	PROMISE(addr % BRT_BLOCK_SIZE == 0);
	PROMISE(access == BRT_READ || access == BRT_WRITE || access == BRT_EXEC);
	PROMISE(!(mapping->asked & access));
	mapping->asked |= access;
	space->refused = closed & access || (access == BRT_EXEC && addr >> USER_BITS);
	return space->refused ? NULL : mapping->bytes;
}

static const void *vector_state(struct brt_reader *reader)
{
	struct space *space = container_of(reader, struct space, reader);

	PROMISE(!space->vectors_asked);
	space->vectors_asked = true;
	return space->world->flags & WORLD_NO_VECTORS ? NULL : space->vectors;
}

static bool allows(struct brt_reader *reader, u64 addr, u64 size, enum brt_access access)
{
	struct space *space = container_of(reader, struct space, reader);

	PROMISE(addr + size > addr);
	return !(space->world->flags & (WORLD_NO_RANGES | WORLD_ALIASED));
}

static void repeat(u8 *block, const u8 *pattern, size_t size, u64 start)
{
	size_t shift = start % size;

	for (u8 *at = block; at < block + BRT_BLOCK_SIZE; at += size) {
		memcpy(at, pattern + size - shift, shift);
		memcpy(at + shift, pattern, size - shift);
	}
}

static void check_stack(struct space *space, const struct brt_filter *filter, unsigned int depth,
			const struct test_stack *stack)
{
	PROMISE(stack->stop > BRT_GO && stack->stop < BRT_STOP_NR);
	PROMISE(stack->nr <= depth && (stack->nr == depth) == (stack->stop == BRT_STOP_FULL));
	for (unsigned int i = 0; i < stack->nr; i++) {
		const struct perf_branch_entry *branch = &stack->entries[i];
		const struct mapping *source = find_mapping(space, branch->from, ~0ULL);

		PROMISE(source && source->asked & BRT_EXEC);
		PROMISE(!(branch->to >> USER_BITS));
		PROMISE(filter->save_type ? filter->types >> branch->type & 1 : !branch->type);
	}
}

/* The blocks are freed, so that ASan sees a pointer that outlives its look-ahead. */
static void release(struct space *space)
{
	for (const struct mapping *at = space->mappings; at < space->mappings + space->nr; at++) {
		if (at->is_alias)
			continue;
		PROMISE(!memcmp(at->bytes, at->pattern, BRT_BLOCK_SIZE));
		free(at->bytes);
	}
	free(space->vectors);
}

static void run(void *state, const u8 *input, struct outcome *outcome)
{
	const struct world *world = (const struct world *)input;
	const u8 *regs = input + sizeof(*world);
	unsigned int depth = world->depth % TEST_MAX_DEPTH + 1;
	struct brt_filter filter = { .types = ~world->dropped,
				     .levels = BIT(PERF_BR_PRIV_USER),
				     .save_type = !(world->flags & WORLD_UNTYPED) };
	struct space space = {
		.reader = { .map = map, .vector_state = vector_state, .allows = allows },
		.world = world,
		.vectors = world_target.vector_state(world, regs + world_target.regs_size),
	};
	struct brt_thread *thread = world_target.start(state, world, regs, &space.reader);

	space.ip = thread->ip;
	repeat(space.code, world->code, sizeof(world->code), space.ip);
	repeat(space.data, world->data, sizeof(world->data), 0);
	thread__run(thread, &filter, depth, &outcome->stack);
	outcome->ip = thread->ip;
	outcome->insns = thread->insns;
	outcome->budget = thread->budget;

	PROMISE(thread->insns <= brt_usual_work(depth));
	PROMISE(thread->budget >= -MAX_OVERDRAFT);
	check_stack(&space, &filter, depth, &outcome->stack);
	release(&space);
}

/* Not even where the budget ends may depend on decoded code that has been forgotten. */
static void check_same(const struct outcome *a, const struct outcome *b)
{
	for (unsigned int i = 1; i <= min(a->stack.nr, b->stack.nr); i++) {
		const struct perf_branch_entry *x = &a->stack.entries[a->stack.nr - i];
		const struct perf_branch_entry *y = &b->stack.entries[b->stack.nr - i];

		PROMISE(x->from == y->from && x->to == y->to && x->type == y->type);
	}
	PROMISE(a->stack.stop == b->stack.stop && a->stack.nr == b->stack.nr);
	PROMISE(a->ip == b->ip && a->insns == b->insns && a->budget == b->budget);
}

static size_t input_size(void)
{
	return sizeof(struct world) + world_target.regs_size + world_target.vectors_size;
}

/* Nothing that a thread with other data leaves behind may change the result. */
static void check_reuse(void *state, const u8 *input, const struct outcome *fresh)
{
	size_t size = input_size();
	u8 *other = fuzz__copy(input, size);
	struct outcome again;

	for (size_t i = offsetof(struct world, data); i < sizeof(struct world); i++)
		other[i] ^= 0x5a;
	for (size_t i = size - world_target.vectors_size; i < size; i += sizeof(u64))
		other[i + 6] ^= 0x5a;
	run(state, other, &again);
	free(other);
	((struct brt_thread *)((u8 *)state + world_target.thread_base))->cache_used = 0;
	run(state, input, &again);
	check_same(fresh, &again);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static void *state, *storage;
	struct outcome fresh;

	if (size != input_size())
		return 0;
	if (!state)
		PROMISE(!posix_memalign(&state, BRT_LINE_SIZE, world_target.thread_size));
	memset(state, 0, world_target.thread_size);
	free(storage);
	storage = thread__add_storage((void *)((u8 *)state + world_target.thread_base));
	run(state, data, &fresh);
	if (((const struct world *)data)->flags & WORLD_REUSED)
		check_reuse(state, data, &fresh);
	return 0;
}

static void mutate_in_place(void *part, size_t size)
{
	LLVMFuzzerMutate(part, size, size);
}

static void random_data(struct world *world)
{
	bool floating = random_below(2);

	random_elements(world->data, sizeof(world->data),
			floating ? 4 << random_below(2) : 1 << random_below(4), floating);
}

/* Most bytes are vectors and most random code is invalid, so blind mutation would be slow. */
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed)
{
	struct world *world = (struct world *)data;
	u8 *regs = data + sizeof(*world), *vectors = regs + world_target.regs_size;
	size_t at = random_below(2) ? 0 : random_below(28) * world_target.alignment;

	if (max_size < input_size())
		return size;
	if (size != input_size() || !random_below(64)) {
		*world = (struct world){ .depth = 31, .flags = random_below(4) ? 0 : WORLD_REUSED };
		world_target.random_code(world->code, sizeof(world->code));
		world_target.random_state(regs, vectors);
		random_data(world);
		return input_size();
	}

	switch (random_below(8)) {
	case 0:
		mutate_in_place(world, offsetof(struct world, code));
		break;
	case 1:
		mutate_in_place(world->code, 16 << random_below(4));
		break;
	case 2:
		mutate_in_place(regs, world_target.regs_size);
		break;
	case 3:
		mutate_in_place(vectors, random_below(2) ? 512 : world_target.vectors_size);
		break;
	case 4:
		world_target.random_state(regs, vectors);
		break;
	case 5:
		random_data(world);
		break;
	default:
		world_target.random_code(world->code + at, 16);
	}
	return size;
}
