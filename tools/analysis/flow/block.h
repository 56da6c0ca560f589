/* SPDX-License-Identifier: GPL-2.0 */
/* The code that the stacks show to have run, cut into basic blocks. */
#ifndef BRTYPE_TOOLS_ANALYSIS_FLOW_BLOCK_H
#define BRTYPE_TOOLS_ANALYSIS_FLOW_BLOCK_H

#include "tools/analysis/flow/function.h"
#include "tools/session/branch.h"

/* For any index of a block, an arc or a loop */
#define NO_INDEX (~0U)

/**
 * struct block - code that is entered at its start only, and has no branch but at its end
 * @start: its first instruction
 * @function: that holds it
 * @size: in bytes. Without code, a branch is taken to have one byte.
 * @last: from @start to the branch at its end
 * @instructions: 0 without code
 * @next: the block that control can fall into, or NO_INDEX
 * @arcs: the first that leaves it, or NO_INDEX
 * @type: of its branch
 * @has_branch: otherwise it ends where another block or its function does
 * @conditional: its branch can go either way
 * @passable: a range can go on past its end
 * @returned_to: a return lands on it, or an entry that may be one
 * @untyped_target: an entry of unknown type lands on it, and it follows no call
 * @runs: how many ranges cover it
 * @taken: how many of those end with it
 * @calls: how many calls and tail calls land on it
 * @samples: whose ticks fell in it
 */
struct block {
	struct place start;
	struct function *function;
	u32 size;
	u32 last;
	u32 instructions;
	u32 next;
	u32 arcs;
	u8 type;
	bool has_branch : 1;
	bool conditional : 1;
	bool passable : 1;
	bool returned_to : 1;
	bool untyped_target : 1;
	u64 runs;
	u64 taken;
	u64 calls;
	struct weight samples;
};

DEFINE_ARRAY(blocks, struct block);

/*
 * A place where an entry lands, from which ranges go as far as the offset
 * @reach; or in a binary without code, one from which an entry of @type leaves.
 */
struct mark {
	struct place place;
	u64 reach;
	u8 type;
};

DEFINE_ARRAY(marks, struct mark);

/*
 * Return the blocks, in the order of their starts and without counts. Each
 * landing starts one. Two overlap only if a jump lands inside an instruction.
 */
struct blocks blocks__cut(struct marks *landings, struct marks *sources,
			  struct functions *functions);

/* The last block that starts at or before @place in its binary, or NO_INDEX */
u32 blocks__before(const struct blocks *blocks, struct place place);

/* The block that holds @place, or NO_INDEX */
u32 blocks__find(const struct blocks *blocks, struct place place);

/* Those that start in a function with a symbol. The array is a part of @blocks. */
struct blocks blocks__of(const struct blocks *blocks, const struct function *function);

static inline struct place block__branch(const struct block *block)
{
	return (struct place){ block->start.binary, block->start.offset + block->last };
}

static inline struct place block__end(const struct block *block)
{
	return (struct place){ block->start.binary, block->start.offset + block->size };
}

#endif /* BRTYPE_TOOLS_ANALYSIS_FLOW_BLOCK_H */
