// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "tools/base/hash.h"
#include "tools/binary/elf_file.h"
#include "tools/binary/frame_rules.h"
#include "tools/binary/go_table.h"

/* Of a file. Each takes about 200 bytes. */
#define MAX_KEPT_RULES 50000

#define MAX_OPS 64

struct kept_rule {
	UT_hash_handle hh;
	u64 offset;
	struct frame_rule rule;
};

/* @debug_elf is a second handle of the file, as libdw changes one whose sections are compressed. */
struct frame_rules {
	const struct image *image;
	struct kept_rule *kept;
	Dwarf_CFI *eh_frame;
	struct go_table go;
	bool has_tried_others;
	Elf *debug_elf;
	Dwarf *dwarf;
};

struct frame_rules *frame_rules__new(const struct image *image)
{
	struct frame_rules *rules = xcalloc(1, sizeof(*rules));

	rules->image = image;
	rules->eh_frame = dwarf_getcfi_elf(image->elf);
	return rules;
}

static void kept_rule__delete(struct kept_rule *kept)
{
	unsigned int i;

	for (i = 0; i < kept->rule.nr_saved; i++)
		free(kept->rule.saved[i].ops);
	free(kept->rule.cfa.ops);
	free(kept);
}

void frame_rules__delete(struct frame_rules *rules)
{
	if (!rules)
		return;
	HASH_DESTROY(rules->kept, kept_rule__delete);
	dwarf_cfi_end(rules->eh_frame);
	dwarf_end(rules->dwarf);
	elf_end(rules->debug_elf);
	free(rules);
}

/* Code that needs no exceptions may have its tables among its debug sections, and Go has its own. */
static void open_other_tables(struct frame_rules *rules)
{
	rules->has_tried_others = true;
	go_table__find(&rules->go, rules->image);
	if (!rules->go.nr_functions && image__section(rules->image, ".debug_frame") &&
	    !elf_file__open(rules->image->path, &rules->debug_elf))
		rules->dwarf = dwarf_begin_elf(rules->debug_elf, DWARF_C_READ, NULL);
}

static Dwarf_Frame *find_frame(struct frame_rules *rules, u64 address)
{
	Dwarf_Frame *frame;

	if (!dwarf_cfi_addrframe(rules->eh_frame, address, &frame))
		return frame;
	if (!rules->has_tried_others)
		open_other_tables(rules);
	return dwarf_cfi_addrframe(dwarf_getcfi(rules->dwarf), address, &frame) ? NULL : frame;
}

static struct frame_expression copy_expression(const Dwarf_Op *ops, size_t nr, u8 reg)
{
	nr = min(nr, (size_t)MAX_OPS);
	return (struct frame_expression){
		memcpy(xcalloc(nr + 1, sizeof(*ops)), ops, nr * sizeof(*ops)), 0, nr, reg
	};
}

static struct frame_expression cfa_expression(const Dwarf_Op *ops, size_t nr)
{
	if (nr == 1 && ops->atom == DW_OP_bregx && ops->number < UNWIND_NR_REGS)
		return (struct frame_expression){ .offset = (s32)ops->number2, .reg = ops->number };
	return copy_expression(ops, nr, 0);
}

static struct frame_expression saved_expression(const Dwarf_Op *ops, size_t nr, u8 reg)
{
	if (nr == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst)
		return (struct frame_expression){ .offset = (s32)ops[1].number, .reg = reg };
	return copy_expression(ops, nr, reg);
}

/* libdw's own rule for the stack pointer, which needs no keeping */
static bool is_cfa(const Dwarf_Op *ops, size_t nr)
{
	return nr == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_stack_value;
}

static void read_rule(struct frame_rule *rule, Dwarf_Frame *frame, enum cpu_family family)
{
	int reg, last = family == CPU_X86 ? 16 : UNWIND_NR_REGS - 1;
	Dwarf_Op room[3], *ops;
	bool is_signal;
	size_t nr;

	reg = dwarf_frame_info(frame, NULL, NULL, &is_signal);
	if (reg < 0 || reg > last || dwarf_frame_cfa(frame, &ops, &nr) || !nr)
		return;
	rule->kind = is_signal ? FRAME_SIGNAL : FRAME_ORDINARY;
	rule->return_reg = reg;
	rule->cfa = cfa_expression(ops, nr);
	for (reg = 0; reg <= last; reg++) {
		if (dwarf_frame_register(frame, reg, room, &ops, &nr))
			continue;
		/* With no operation, a register is unchanged if @ops is NULL, and else undefined. */
		if (nr && !is_cfa(ops, nr))
			rule->saved[rule->nr_saved++] = saved_expression(ops, nr, reg);
		else if (!nr && ops && reg == rule->return_reg)
			rule->kind = FRAME_OUTERMOST;
	}
}

static struct kept_rule *make_rule(struct frame_rules *rules, u64 offset)
{
	const struct extent *code = image__segment_at_offset(rules->image, offset);
	const size_t item_size = sizeof(struct frame_expression);
	struct kept_rule *kept = xcalloc(1, sizeof(*kept) + UNWIND_NR_REGS * item_size);
	Dwarf_Frame *frame;

	kept->offset = offset;
	if (code && rules->image->cpu) {
		frame = find_frame(rules, extent__address(code, offset));
		if (frame)
			read_rule(&kept->rule, frame, rules->image->cpu->family);
		else if (go_table__frame_size(&rules->go, extent__address(code, offset),
					      &kept->rule.cfa.offset))
			kept->rule.kind = FRAME_GO;
		free(frame);
	}
	return xreallocarray(kept, 1, sizeof(*kept) + kept->rule.nr_saved * item_size);
}

const struct frame_rule *frame_rules__find(struct frame_rules *rules, u64 offset)
{
	struct kept_rule *kept;

	HASH_FIND(hh, rules->kept, &offset, sizeof(offset), kept);
	if (kept)
		return &kept->rule;
	if (HASH_COUNT(rules->kept) == MAX_KEPT_RULES)
		HASH_DESTROY(rules->kept, kept_rule__delete);
	kept = make_rule(rules, offset);
	HASH_ADD(hh, rules->kept, offset, sizeof(offset), kept);
	return &kept->rule;
}
