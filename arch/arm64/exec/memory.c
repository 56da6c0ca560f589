// SPDX-License-Identifier: GPL-2.0
/* Memory accesses, which keep track of the bytes that stand for a hidden signature. */
#include "arch/arm64/exec/memory.h"

static bool may_be_hidden(const struct arm64_thread *t, u64 addr, unsigned int size)
{
	return unlikely(addr < t->hidden.end) && addr + size > t->hidden.start && !t->base.stop;
}

/* The marks of the line at @addr, which has been accessed, or NULL if it was never stored to. */
static u64 *marks_of(struct arm64_thread *t, u64 addr)
{
	struct brt_memory *mem = &t->base.mem;
	unsigned int line = brt_line_of(addr);
	struct brt_block *block;

	if (brt_memory_block(mem, addr, BRT_READ, &block) || !(block->stored >> line & 1))
		return NULL;
	return &t->hidden.bytes[mem->line_index[block - mem->blocks][line]];
}

bool arm64_byte_is_hidden(struct arm64_thread *t, u64 addr)
{
	const u64 *marks = t->hidden.end ? marks_of(t, addr) : NULL;

	return marks && (*marks >> addr % BRT_LINE_SIZE & 1);
}

/* A write makes the bytes known, and a read needs them to be. */
static void visit_marks(struct arm64_thread *t, u64 addr, unsigned int size, bool write)
{
	while (size) {
		unsigned int first = addr % BRT_LINE_SIZE, part = min(size, BRT_LINE_SIZE - first);
		u64 mask = GENMASK_ULL(first + part - 1, first), *marks = marks_of(t, addr);

		if (marks && write)
			*marks &= ~mask;
		else if (marks && (*marks & mask))
			brt_end(&t->base, BRT_STOP_UNDEFINED);
		addr += part;
		size -= part;
	}
}

static inline void note_access(struct arm64_thread *t, u64 addr, unsigned int size, bool write)
{
	if (may_be_hidden(t, addr, size))
		visit_marks(t, addr, size, write);
}

void arm64_read(struct arm64_thread *t, u64 addr, void *buf, unsigned int size)
{
	brt_read(&t->base, arm64_untag(addr), buf, size);
	note_access(t, arm64_untag(addr), size, false);
}

void arm64_write(struct arm64_thread *t, u64 addr, const void *buf, unsigned int size)
{
	brt_write(&t->base, arm64_untag(addr), buf, size);
	note_access(t, arm64_untag(addr), size, true);
}

u64 arm64_load(struct arm64_thread *t, u64 addr, unsigned int size)
{
	u64 value = brt_load(&t->base, arm64_untag(addr), size);

	note_access(t, arm64_untag(addr), size, false);
	return value;
}

void arm64_store(struct arm64_thread *t, u64 addr, unsigned int size, u64 value)
{
	brt_store(&t->base, arm64_untag(addr), size, value);
	note_access(t, arm64_untag(addr), size, true);
}

/* A bit for each byte of a pointer that its signature touches. It always ends in bit 54. */
static u64 signature_bytes(const struct arm64_thread *t)
{
	return GENMASK_ULL(6, __builtin_ctzll(t->cpu->signature) / 8);
}

static bool holds_hidden_pointer(struct arm64_thread *t, u64 addr)
{
	const u64 *marks;

	if (!may_be_hidden(t, addr, 8) || addr % 8)
		return false;
	marks = marks_of(t, addr);
	return marks && (u8)(*marks >> addr % BRT_LINE_SIZE) == signature_bytes(t);
}

void arm64_load_pointer(struct arm64_thread *t, u64 addr, unsigned int reg)
{
	addr = arm64_untag(addr);
	arm64_set(t, reg, 8, brt_load(&t->base, addr, 8));
	if (reg != ARM64_SP && holds_hidden_pointer(t, addr))
		arm64_hide_signature(t, reg);
	else
		note_access(t, addr, 8, false);
}

static void mark_hidden_pointer(struct arm64_thread *t, u64 addr)
{
	struct arm64_hidden *hidden = &t->hidden;
	u64 *marks = t->base.stop || addr % 8 ? NULL : marks_of(t, addr);

	if (!marks) {
		brt_end(&t->base, BRT_STOP_UNDEFINED);
		return;
	}
	if (!hidden->end) {
		__builtin_memset(hidden->bytes, 0, sizeof(hidden->bytes));
		hidden->start = addr;
	}
	hidden->start = min(hidden->start, addr);
	hidden->end = max(hidden->end, addr + 8);
	*marks |= signature_bytes(t) << addr % BRT_LINE_SIZE;
}

void arm64_store_pointer(struct arm64_thread *t, u64 addr, unsigned int reg)
{
	arm64_store(t, addr, 8, arm64_get_pointer(t, reg));
	if (t->hidden.regs >> reg & 1)
		mark_hidden_pointer(t, arm64_untag(addr));
}
