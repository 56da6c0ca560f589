// SPDX-License-Identifier: GPL-2.0
/* The cache of traces, and their comparison with the thread's code. */
#include "arch/x86/exec/trace.h"

#define CHECK_WORK	 230
#define NEW_TRACE_WORK	 150
#define SHORT_CHECK_WORK 220
/* Decoding, for each uop and for each byte */
#define DECODE_WORK	 215
#define DECODE_BYTE_WORK 26
/* Decoding and binding an instruction, and each of its bytes */
#define FETCH_WORK 650
#define BYTE_WORK  30

#define BYTES_A_LINK	    128
#define TRACE_SIZE(nr_uops) (sizeof(struct x86_trace) + (nr_uops) * sizeof(struct x86_uop))

#define USUAL_TRACE_SIZE (4 * BRT_LINE_SIZE)

/* Each line of the store buffer adds one epoch at most. */
#define LAST_FIRST_EPOCH 0xffff0000

static size_t links_size(const struct x86_trace_cache *cache)
{
	return sizeof(*cache->links) << (64 - cache->hash_shift);
}

/* Traces lie in the order in which they first ran, and go all at once when the cache is full. */
static void empty_cache(struct x86_thread *t)
{
	struct x86_trace_cache *cache = &t->cache;

	if (cache->links) {
		__builtin_memset(cache->links, 0, links_size(cache));
	} else {
		cache->hash_shift = 1 + __builtin_clzll(t->base.cache_size / BYTES_A_LINK);
		cache->links =
			(u32 *)((u8 *)t->base.cache + t->base.cache_size - links_size(cache));
	}
	__builtin_memset(cache->recent, 0, sizeof(cache->recent));
	__builtin_memset(cache->returns, 0, sizeof(cache->returns));
	cache->epoch = 1;
	t->base.cache_used = TRACE_SIZE(X86_MODEL_UOPS + 1);
}

void x86_begin_traces(struct x86_thread *t)
{
	size_t i;

	if (!t->base.cache_used || t->cache.epoch > LAST_FIRST_EPOCH)
		empty_cache(t);
	/* A tick finds the links out of the CPU's caches, and each look-up would wait for its own. */
	for (i = 0; i < links_size(&t->cache); i += BRT_LINE_SIZE)
		__builtin_prefetch((u8 *)t->cache.links + i);
	__builtin_memset(t->cache.returns, 0, sizeof(t->cache.returns));
	x86_distrust_traces(t);
}

void x86_extend_trace(struct x86_thread *t, struct x86_trace *trace, struct x86_uop *uop)
{
	unsigned int start = uop->start, count = uop->count;
	struct x86_uop *end;

	if (trace != t->cache.newest) {
		uop->kind = UOP_LEAVE;
		return;
	}
	end = x86_translate(t->cpu, trace, uop);
	t->base.cache_used = (u8 *)(end + 1) - (u8 *)t->base.cache;
	t->base.budget -= max((unsigned int)(end - uop), end->count - count) * DECODE_WORK +
			  (end->start - start) * DECODE_BYTE_WORK;
}

/* A trace of one instruction, not kept. The next block is touched only if that reaches into it. */
static struct x86_trace *fetch_one(struct x86_thread *t, u64 ip)
{
	struct x86_trace *trace = x86_linked_trace(t, 0);
	unsigned int size = min((u64)X86_MAX_INSN_LEN, BRT_BLOCK_SIZE - ip % BRT_BLOCK_SIZE);
	u8 code[X86_DECODE_WINDOW] = {};
	struct x86_insn insn;

	t->base.stop = brt_memory_read(&t->base.mem, ip, code, size, BRT_EXEC);
	if (!t->base.stop && size < X86_MAX_INSN_LEN) {
		t->base.budget -= FETCH_WORK;
		x86_decode(code, true, &insn);
		if (insn.len > size)
			t->base.stop =
				brt_memory_read(&t->base.mem, ip, code, X86_MAX_INSN_LEN, BRT_EXEC);
	}
	if (t->base.stop)
		return NULL;
	t->base.budget -= FETCH_WORK + BYTE_WORK * x86_translate_one(t->cpu, trace, code);
	return trace;
}

static __always_inline bool holds(const struct x86_trace *trace, u64 ip, const u8 *code)
{
	u64 difference = trace->ip ^ ip;
	unsigned int i;

#pragma GCC unroll 8
	for (i = 0; i < X86_TRACE_BYTES; i += sizeof(u64))
		difference |= brt_get_le64(trace->code + i) ^ brt_get_le64(code + i);
	return !difference;
}

/* A tick finds the traces out of the CPU's caches. */
static __always_inline void prefetch_trace(const struct x86_trace *trace)
{
	unsigned int i;

#pragma GCC unroll 4
	for (i = 0; i < USUAL_TRACE_SIZE; i += BRT_LINE_SIZE)
		__builtin_prefetch((const u8 *)trace + i);
}

static bool is_full(const struct x86_thread *t)
{
	return t->base.cache_used + TRACE_SIZE(X86_TRACE_UOPS) >
	       t->base.cache_size - links_size(&t->cache);
}

/* It is never that of an empty link. */
static u32 tag_of(u64 ip)
{
	return (ip ^ ip >> 4) & X86_LINK_TAG ?: 1;
}

/* Another thread may change @code at any time. Only the copy is decoded. */
static u32 add_trace(struct x86_thread *t, u64 ip, const u8 *code)
{
	u32 link = t->base.cache_used;
	struct x86_trace *trace = x86_linked_trace(t, link);

	t->base.budget -= NEW_TRACE_WORK;
	prefetch_trace(x86_linked_trace(t, link + USUAL_TRACE_SIZE));
	trace->ip = ip;
	trace->ahead = 0;
	__builtin_memcpy(trace->code, code, X86_TRACE_BYTES);
	trace->uops[0] = (struct x86_uop){ UOP_UNDECODED };
	t->cache.newest = trace;
	x86_extend_trace(t, trace, trace->uops);
	return link | tag_of(ip);
}

/* The tag spares most looks at a trace for another address, each of which would miss the caches. */
static __always_inline bool leads_to(const struct x86_thread *t, u32 link, u64 ip, const u8 *code)
{
	return (link & X86_LINK_TAG) == tag_of(ip) && holds(x86_linked_trace(t, link), ip, code);
}

/* Two shared links make a set, and a trace that is used comes to the one that its hash names. */
static u32 look_up(struct x86_thread *t, u64 ip, const u8 *code, u32 *link)
{
	u32 *first = x86_shared_link(t, ip), *second = (u32 *)((unsigned long)first ^ sizeof(u32));
	u32 found = *first;

	if (!leads_to(t, found, ip, code)) {
		found = *second;
		if (!leads_to(t, found, ip, code)) {
			if (unlikely(is_full(t))) {
				t->base.budget -= links_size(&t->cache);
				empty_cache(t);
				link = first;
			}
			found = add_trace(t, ip, code);
		}
		if (*first)
			*second = *first;
		*first = found;
	}
	*link = found;
	return found;
}

static __always_inline struct x86_trace *validate(struct x86_thread *t, u64 ip, const u8 *code,
						  u32 *link)
{
	u32 found = *link, *recent = t->cache.recent;
	struct x86_trace *trace;

	if (unlikely(!leads_to(t, found, ip, code)))
		found = look_up(t, ip, code, link);
	trace = x86_linked_trace(t, found);
	trace->epoch = t->cache.epoch;
	/* Code mostly runs in the same order as before. */
	prefetch_trace(x86_linked_trace(t, trace->ahead));
	x86_linked_trace(t, recent[0])->ahead = found;
	recent[0] = recent[1];
	recent[1] = found;
	return trace;
}

static __attribute__((__noinline__)) struct x86_trace *validate_at_end(struct x86_thread *t, u64 ip,
								       const u8 *code, u32 *link)
{
	unsigned int size = x86_trace_size(ip);
	u8 padded[X86_TRACE_BYTES] = {};
	struct x86_insn insn;

	_Static_assert(sizeof(padded) >= X86_DECODE_WINDOW, "the decoder reads it");
	t->base.budget -= SHORT_CHECK_WORK;
	__builtin_memcpy(padded, code, size);
	if (size < X86_MAX_INSN_LEN) {
		t->base.budget -= FETCH_WORK;
		x86_decode(padded, true, &insn);
		if (insn.len > size)
			return fetch_one(t, ip);
	}
	return validate(t, ip, padded, link);
}

_Static_assert(X86_TRACE_BYTES <= BRT_LINE_SIZE, "a trace lies in two lines at most");

struct x86_trace *x86_find_trace(struct x86_thread *t, u64 ip, u32 *link)
{
	unsigned int offset = ip % BRT_BLOCK_SIZE;
	struct brt_block *block;

	t->base.budget -= CHECK_WORK;
	t->base.stop = brt_memory_quick_block(&t->base.mem, ip, BRT_EXEC, &block);
	if (unlikely(t->base.stop))
		return NULL;
	if (unlikely(block->stored >> brt_line_of(ip) & 3))
		return fetch_one(t, ip);
	if (unlikely(offset > BRT_BLOCK_SIZE - X86_TRACE_BYTES))
		return validate_at_end(t, ip, block->data + offset, link);
	return validate(t, ip, block->data + offset, link);
}
