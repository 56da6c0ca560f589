// SPDX-License-Identifier: GPL-2.0
#include "tools/base/escape.h"
#include "tools/export/llvm_context.h"

#define ANY_FUNCTION UINT32_MAX

/**
 * struct instruction - what the DWARF has for one offset. Names are numbers.
 * @offset: the key
 * @hh: of the hash table
 * @function: the outermost one
 * @innermost: the function that was inlined last, or else the same
 * @callee: if a call ends here, the function that it leads to, or ANY_FUNCTION
 * @nr_places: 0 if there is no DWARF
 * @places: "FUNCTION:LINE", outermost first
 */
struct instruction {
	u64 offset;
	UT_hash_handle hh;
	u32 function;
	u32 innermost;
	u32 callee;
	u32 nr_places;
	u32 places[];
};

/* Beside the base, clang packs a duplication factor and a copy's number into a discriminator. */
static unsigned int base_discriminator(const struct llvm_contexts *contexts, unsigned int packed)
{
	if (contexts->flow_sensitive)
		return packed & 0xff;
	if (packed & 1)
		return 0;
	return (packed >> 1 & 0x1f) | (packed & 0x40 ? packed >> 2 & 0xfe0 : 0);
}

static u32 name_place(struct llvm_contexts *contexts, const struct source_frame *frame)
{
	unsigned int line = (frame->line - frame->start_line) & 0xffff;
	unsigned int discriminator = base_discriminator(contexts, frame->discriminator);
	char *text = discriminator ? xasprintf("%s:%u.%u", frame->dwarf_name, line, discriminator) :
				     xasprintf("%s:%u", frame->dwarf_name, line);
	u32 name = string_table__add(&contexts->names, text);

	free(text);
	return name;
}

static u32 function_at(struct llvm_contexts *contexts, u64 address)
{
	const struct symbol *symbol = symbols__find(binary__symbols(contexts->binary), address);
	struct source_frames *frames = &contexts->frames;

	if (!symbol || symbol->start != address)
		return ANY_FUNCTION;
	if (symbol->plt)
		return string_table__add(&contexts->names, symbol->raw_name);
	source_map__frames(binary__source_map(contexts->binary), address, frames);
	return frames->nr ?
		       string_table__add(&contexts->names, frames->at[frames->nr - 1].dwarf_name) :
		       ANY_FUNCTION;
}

/* A direct call takes 4 bytes on arm64 and powerpc, 5 on x86, and 4 or 6 on s390. */
static u32 find_callee(struct llvm_contexts *contexts, u64 last_byte)
{
	struct brt_insn insn;
	unsigned int len;

	for (len = 4; len <= 6; len++)
		if (place__classify((struct place){ contexts->binary, last_byte + 1 - len },
				    &insn) &&
		    insn.len == len && insn.type == PERF_BR_CALL && insn.direct)
			return function_at(contexts, insn.target);
	return ANY_FUNCTION;
}

static struct instruction *look_up(struct llvm_contexts *contexts, u64 offset)
{
	struct source_frames *frames = &contexts->frames;
	struct place place = { contexts->binary, offset };
	struct instruction *insn;
	size_t i;

	HASH_FIND(hh, contexts->instructions, &offset, sizeof(offset), insn);
	if (insn)
		return insn;

	place__frames(place, frames);
	/* llvm-profgen names no place in a function that has only a symbol. */
	if (frames->nr == 1 && !frames->at[0].file[0] && !frames->at[0].start_line)
		frames->nr = 0;
	insn = xcalloc(1, sizeof(*insn) + frames->nr * sizeof(*insn->places));
	insn->offset = offset;
	insn->nr_places = frames->nr;
	for (i = 0; i < frames->nr; i++)
		insn->places[frames->nr - 1 - i] = name_place(contexts, &frames->at[i]);
	if (frames->nr) {
		insn->function =
			string_table__add(&contexts->names, frames->at[frames->nr - 1].dwarf_name);
		insn->innermost = string_table__add(&contexts->names, frames->at[0].dwarf_name);
	}
	insn->callee = find_callee(contexts, offset);
	HASH_ADD(hh, contexts->instructions, offset, sizeof(offset), insn);
	return insn;
}

/*
 * Return the named context of @insn's first @nr_places. After a tail call, or a function that has
 * no frame, the recorded caller does not call this function. The context then begins here.
 */
static u32 extend(struct llvm_contexts *contexts, u32 calls, const struct instruction *insn,
		  u32 nr_places)
{
	u32 context = contexts->named_calls[calls], callee, i;

	if (context != CALL_TREE_ROOT) {
		callee = look_up(contexts, call_tree__node(contexts->calls, calls)->key.from)
				 ->callee;
		if (callee != ANY_FUNCTION && callee != insn->function)
			context = CALL_TREE_ROOT;
	}
	for (i = 0; i < nr_places; i++)
		context = call_tree__child(&contexts->tree, context,
					   (struct tally_key){ insn->places[i] });
	return context;
}

u32 llvm_contexts__find(struct llvm_contexts *contexts, u32 calls, u64 offset)
{
	const struct instruction *insn = look_up(contexts, offset);

	if (!insn->nr_places)
		return CALL_TREE_ROOT;
	return call_tree__child(&contexts->tree, extend(contexts, calls, insn, insn->nr_places - 1),
				(struct tally_key){ insn->innermost });
}

static bool has_symbol(Dwfl_Module *module, const char *name)
{
	int i, nr = dwfl_module_getsymtab(module);
	GElf_Sym symbol;

	for (i = 1; i < nr; i++)
		if (!strcmp(dwfl_module_getsym(module, i, &symbol, NULL) ?: "", name))
			return true;
	return false;
}

void llvm_contexts__init(struct llvm_contexts *contexts, struct binary *binary,
			 const struct call_tree *calls)
{
	*contexts = (struct llvm_contexts){
		.binary = binary,
		.calls = calls,
		.flow_sensitive =
			has_symbol(binary->debug_info->module, "__llvm_fs_discriminator__"),
		.named_calls = xcalloc(calls->nodes.items.nr + 1, sizeof(*contexts->named_calls)),
		.tree.folds_recursion = true,
	};
	call_tree__for_each(node, calls) {
		const struct tally_key *frame = &call_tree__node(calls, node)->key;
		struct place place = { binary, frame->from };
		const struct instruction *call;

		if (frame->tag != tally__key(place, place, 0).tag)
			continue;
		call = look_up(contexts, place.offset);
		if (call->nr_places)
			contexts->named_calls[node] = extend(
				contexts, call_tree__parent(calls, node), call, call->nr_places);
	}
}

void llvm_contexts__exit(struct llvm_contexts *contexts)
{
	HASH_DESTROY(contexts->instructions, free);
	string_table__exit(&contexts->names);
	tally__exit(&contexts->tree.nodes);
	free(contexts->named_calls);
	free(contexts->frames.at);
}

void llvm_contexts__print(const struct llvm_contexts *contexts, u32 context, FILE *out)
{
	ARRAY_OF(u64) names = {};

	for (; context != CALL_TREE_ROOT; context = call_tree__parent(&contexts->tree, context))
		array__push(&names, call_tree__node(&contexts->tree, context)->key.from);
	while (names.nr) {
		put_field(contexts->names.strings.at[names.at[--names.nr]], "", out);
		fputs(names.nr ? " @ " : "", out);
	}
	free(names.at);
}
