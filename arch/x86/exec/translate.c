// SPDX-License-Identifier: GPL-2.0
/*
 * From a trace's bytes to its micro-operations. The code is new to the branch
 * predictor, so the common instructions are taken apart by tables and masks.
 *
 * The decoders read on past the trace's code, into its uops. Only an instruction
 * that does not end within the code depends on those bytes, and that is dropped.
 */
#include "arch/x86/classify.h"
#include "arch/x86/exec/recipes.h"
#include "arch/x86/exec/sse.h"
#include "arch/x86/exec/vector.h"

#define PREFIX_NO_TRACKING 0x3e
#define PREFIX_FS	   0x64
#define PREFIX_OPSIZE	   0x66

/* An index into x86_recipe.spare */
#define SIZE_16BIT 2

/**
 * struct head - an instruction, up to its ModRM
 * @rex: its REX prefix, or 0
 * @opcode: with the 0f map from 256
 * @modrm: the byte after that
 * @recipes: for a register operand, and for one in memory
 * @size: an index into x86_recipe.spare
 * @next: where the rest starts in the code
 */
struct head {
	unsigned int rex;
	unsigned int opcode;
	unsigned int modrm;
	const struct x86_recipe *recipes;
	unsigned int size;
	size_t next;
};

static __always_inline bool applies(const struct head *h, const struct x86_recipe *recipe)
{
	return likely(recipe->kind) && likely(recipe->spare[h->size] != NO_SPARE) &&
	       likely(!(h->modrm & recipe->high & (h->rex ? 0 : ~0)));
}

static __always_inline unsigned int imm_size(const struct head *h, const struct x86_recipe *recipe)
{
	return h->size == SIZE_16BIT && recipe->imm_size == 4 ? 2 : recipe->imm_size;
}

/* @fields has the numbers of the three registers, in the bytes above its lowest. */
static __always_inline u8 slot_of(unsigned int field, u32 fields)
{
	return (fields | field) >> (field >> 5 << 3);
}

/* The ip's slot has the trace's address, so an offset from the next instruction grows by @end. */
static __always_inline unsigned int set_disp(struct x86_uop *uop, s64 disp, unsigned int end)
{
	disp += end & -(uop->base == X86_TERM_RIP);
	uop->disp = disp;
	return likely(disp == (s32)disp) ? end : 0;
}

static __always_inline unsigned int with_register(const struct head *h, const u8 *code,
						  struct x86_uop *uop)
{
	const struct x86_recipe *recipe = &h->recipes[0];
	u32 fields = (h->modrm << 5 & 0x700) | ((h->modrm << 16 | h->opcode << 24) & 0x7070000) |
		     (h->rex & X86_INSN_R) << 9 | (h->rex & X86_INSN_B) * 0x8080000;
	unsigned int size = imm_size(h, recipe);

	if (!applies(h, recipe))
		return 0;
	uop->kind = recipe->kind;
	uop->reg = slot_of(recipe->reg, fields);
	uop->base = slot_of(recipe->base, fields);
	uop->index = X86_TERM_NONE;
	uop->condition = h->opcode & 15;
	uop->spare = recipe->spare[h->size];
	uop->imm = 0;
	return set_disp(uop, brt_get_signed_le(code + h->next, size), h->next + size);
}

static __always_inline unsigned int with_memory(const struct head *h, const u8 *code,
						struct x86_uop *uop)
{
	const struct x86_recipe *recipe = &h->recipes[1];
	unsigned int mod = h->modrm >> 6, disp_size = mod * mod, size = imm_size(h, recipe);
	bool has_sib = (h->modrm & 7) == X86_RSP;
	/* Without one, it is as if the SIB byte had ModRM's base and no index. */
	unsigned int sib = brt_select_bits(-(u64)has_sib, code[h->next], (h->modrm & 7) | 0x20);
	unsigned int index = (sib >> 3 & 7) | (h->rex & X86_INSN_X & -has_sib) << 2;
	const u8 *tail = code + h->next + has_sib;

	if (!applies(h, recipe))
		return 0;
	uop->base = (sib & 7) | (h->rex & X86_INSN_B) << 3;
	if (unlikely((mod << 3 | (sib & 7)) == X86_RBP)) {
		uop->base = has_sib ? X86_TERM_NONE : X86_TERM_RIP;
		disp_size = 4;
	}
	uop->kind = recipe->kind;
	uop->reg = slot_of(recipe->reg, (h->modrm << 5 & 0x700) | (h->rex & X86_INSN_R) << 9);
	uop->index = index + (index == X86_RSP) * (X86_TERM_NONE - X86_RSP);
	uop->scale = sib >> 6;
	uop->spare = recipe->spare[h->size];
	uop->imm = brt_get_signed_le(tail + disp_size, size);
	return set_disp(uop, brt_get_signed_le(tail, disp_size), tail - code + disp_size + size);
}

/*
 * Fill @uop but for its place in the trace, and return where the instruction ends in @code,
 * or 0 if it has no recipe. From @at on it has no prefix but REX. @prefix precedes that, or is 0.
 */
static __always_inline unsigned int follow_recipe(const u8 *code, size_t at, unsigned int prefix,
						  struct x86_uop *uop)
{
	bool has_rex = code[at] >> 4 == 4, escape = code[at + has_rex] == 0x0f;
	size_t last = at + has_rex + escape;
	struct head h = { code[at] & -has_rex, escape << 8 | code[last], code[last + 1] };
	unsigned int layout = x86_recipe_layouts[h.opcode];
	unsigned int member = X86_RECIPE_OPCODES - 8 + 8 * layout + (h.modrm >> 3 & 7);

	h.recipes = x86_recipes[brt_select_bits(-(u64)((s8)layout > 0), member, h.opcode)];
	h.size = prefix == PREFIX_OPSIZE && !(h.rex & X86_INSN_W) ? SIZE_16BIT : h.rex >> 3 & 1;
	h.next = last + 2 - layout / LAYOUT_NO_MODRM;
	if (h.modrm + 2 * (layout & LAYOUT_NO_MODRM) < MODRM_REGISTER)
		return with_memory(&h, code, uop);
	return with_register(&h, code, uop);
}

static bool accesses_memory(unsigned int kind)
{
	return kind >= UOP_LOAD && kind < UOP_FIRST_BRANCH;
}

static __attribute__((__noinline__)) unsigned int
follow_prefixed_recipe(const u8 *code, unsigned int at, struct x86_uop *uop)
{
	unsigned int prefix = code[at], end;

	if (brt_get_le(code + at, 4) == INSN_ENDBR64) {
		uop->kind = UOP_MOVE;
		uop->reg = X86_SLOT_SINK;
		uop->base = uop->index = X86_TERM_NONE;
		uop->scale = uop->spare = 0;
		return at + 4;
	}
	if (prefix != PREFIX_OPSIZE && prefix != PREFIX_NO_TRACKING && (prefix & ~1) != PREFIX_FS)
		return 0;
	end = follow_recipe(code, at + 1, prefix, uop);
	if ((prefix & ~1) != PREFIX_FS)
		return end;
	/* A segment's base takes the place of the index. */
	if (!end || !accesses_memory(uop->kind) || uop->index != X86_TERM_NONE)
		return 0;
	uop->index = prefix == PREFIX_FS ? X86_TERM_FS : X86_TERM_GS;
	uop->scale = 0;
	return end;
}

static void unmodelled(struct x86_thread *t, const struct x86_op *op)
{
	brt_end(&t->base, BRT_STOP_UNMODELLED);
}

/* Fill @uop likewise, and the op after it. Return the instruction's length. */
static unsigned int use_model(const struct x86_cpu *cpu, const u8 *code, struct x86_uop *uop)
{
	static const struct x86_form no_form = { unmodelled };
	struct x86_op *op = (struct x86_op *)(uop + 1);

	uop->kind = UOP_MODEL;
	uop->base = uop->index = X86_TERM_NONE;
	uop->reg = uop->scale = 0;
	uop->imm = 0;
	if (!x86_decode(code, true, &op->insn) || !x86_bind(cpu, op)) {
		op->form = &no_form;
		return min((unsigned int)op->insn.len, (unsigned int)X86_MAX_INSN_LEN);
	}
	op->imm = x86_immediate(&op->insn, code);
	op->disp = x86_displacement(&op->insn, code) * op->disp_scale;
	if (!op->form->lanes)
		uop->reg = common_branch_type(x86_branch_class(&op->insn, code));
	return op->insn.len;
}

static void choose_shortcut(struct x86_uop *uop)
{
	struct x86_op *op = (struct x86_op *)(uop + 1);
	u32 sources;

	if (!op->form->lanes)
		return;
	if (x86_bind_shortcut(op)) {
		uop->kind = UOP_SHORTCUT;
	} else if (x86_is_pure_vector(op, &uop->reg, &sources)) {
		uop->kind = UOP_VECTOR;
		uop->imm = sources;
	}
}

static struct x86_uop *end_trace(struct x86_uop *uop, enum x86_uop_kind kind, unsigned int start,
				 unsigned int count)
{
	*uop = (struct x86_uop){ kind, .start = start, .count = count };
	return uop;
}

#define KINDS(first, last) GENMASK_ULL(last, first)

/* These set all status flags, or leave them undefined, and read none. */
#define SETS_FLAGS                                             \
	(KINDS(UOP_COMPARE, UOP_XOR) | BIT_ULL(UOP_MULTIPLY) | \
	 KINDS(UOP_COMPARE_LOADED, UOP_STORE - 1) |            \
	 KINDS(UOP_COMPARE_MEMORY, UOP_FIRST_BRANCH - 1))
/* After a store the trace may end, and the flags must then be right. */
#define IGNORES_FLAGS (KINDS(UOP_MOVE, UOP_MOVE_SIGNED) | KINDS(UOP_POP, UOP_LOAD_SIGNED))

/* Let @uop do without the flags, which nothing reads. */
static void drop_flags(struct x86_uop *uop)
{
	if (uop->kind == UOP_ADD) {
		uop->kind = UOP_MOVE;
		uop->index = uop->reg;
		uop->scale = 0;
	} else if (uop->kind == UOP_SUB && uop->base == X86_TERM_NONE && uop->disp > 0) {
		uop->kind = UOP_MOVE;
		uop->base = uop->reg;
		uop->disp = -uop->disp;
	} else if (uop->kind == UOP_XOR && uop->base == uop->reg) {
		uop->kind = UOP_MOVE;
		uop->base = X86_TERM_NONE;
	}
}

struct x86_uop *x86_translate(const struct x86_cpu *cpu, struct x86_trace *trace,
			      struct x86_uop *uop)
{
	const struct x86_uop *last = &trace->uops[X86_TRACE_UOPS - 1];
	unsigned int start = uop->start, count = uop->count, size = x86_trace_size(trace->ip);
	struct x86_uop *unread = NULL;

	while (uop < last && start < size) {
		unsigned int end = follow_recipe(trace->code, start, 0, uop), nr = 1;
		bool is_branch = false;

		if (unlikely(!end))
			end = follow_prefixed_recipe(trace->code, start, uop);
		if (unlikely(!end)) {
			nr = X86_MODEL_UOPS;
			if (last - uop < nr)
				break;
			end = start + use_model(cpu, trace->code + start, uop);
			is_branch = uop->reg != PERF_BR_UNKNOWN;
			choose_shortcut(uop);
		}
		if (unlikely(end > size))
			break;
		if (unread && (SETS_FLAGS >> uop->kind & 1))
			drop_flags(unread);
		if (!(IGNORES_FLAGS >> uop->kind & 1))
			unread = KINDS(UOP_ADD, UOP_XOR) >> uop->kind & 1 ? uop : NULL;
		is_branch |= uop->kind >= UOP_FIRST_BRANCH;
		uop->start = start;
		uop->count = count++;
		/* A nop needs a uop only to tell where the instruction before it ends. */
		uop += nr - (uop->reg == X86_SLOT_SINK && uop == trace->uops && nr == 1);
		start = end;
		if (is_branch)
			return end_trace(uop, UOP_UNDECODED, start, count);
	}
	return end_trace(uop, UOP_LEAVE, start, count);
}

unsigned int x86_translate_one(const struct x86_cpu *cpu, struct x86_trace *trace, const u8 *code)
{
	unsigned int len;

	trace->uops[0] = (struct x86_uop){};
	len = use_model(cpu, code, trace->uops);
	choose_shortcut(trace->uops);
	end_trace(&trace->uops[X86_MODEL_UOPS], UOP_LEAVE, len, 1);
	return len;
}
