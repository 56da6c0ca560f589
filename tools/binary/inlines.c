// SPDX-License-Identifier: GPL-2.0
/*
 * dwarf_getscopes() walks a unit anew for each address, and needs a table that clang leaves out.
 * So each unit is indexed once, when an address first falls in it.
 */
#include <dwarf.h>

#include "tools/binary/inlines.h"
#include "tools/binary/line_table.h"

#define NONE SIZE_MAX

#define MAX_NESTING 1024

/* elfutils 0.188 has no name for it. */
#define ATTRIBUTE_DISCRIMINATOR 0x2136

/* Addresses of the unit or scope @owner. @outer is the interval that this one lies in, or NONE. */
struct interval {
	u64 low;
	u64 high;
	size_t owner;
	size_t outer;
};

DEFINE_ARRAY(intervals, struct interval);

/* A function, or a copy of one that was inlined into @caller */
struct scope {
	Dwarf_Die die;
	size_t caller;
};

/* With split DWARF, @die has the addresses and the lines, and @functions is in another file. */
struct unit {
	Dwarf_Die die;
	Dwarf_Die functions;
	bool indexed;
	struct line_table lines;
	Dwarf_Files *files;
	ARRAY_OF(struct scope) scopes;
	struct intervals intervals;
};

struct inlines {
	Dwarf_Addr bias;
	ARRAY_OF(struct unit) units;
	struct intervals intervals;
};

/* The linker leaves the code that it has dropped at address 0. */
static void intervals__add(struct intervals *intervals, Dwarf_Die *die, size_t owner)
{
	Dwarf_Addr base, low, high;
	ptrdiff_t at = 0;

	while ((at = dwarf_ranges(die, at, &base, &low, &high)) > 0)
		if (low && low < high)
			array__push(intervals, (struct interval){ low, high, owner, NONE });
}

/* A scope has a higher number than those around it. */
static int compare_intervals(const void *left, const void *right)
{
	const struct interval *a = left, *b = right;

	return COMPARE(a->low, b->low) ?: COMPARE(a->owner, b->owner);
}

static size_t intervals__go_out(const struct intervals *intervals, size_t index, u64 address)
{
	while (index != NONE && intervals->at[index].high <= address)
		index = intervals->at[index].outer;
	return index;
}

static void intervals__link(struct intervals *intervals)
{
	size_t i;

	array__sort(intervals, compare_intervals);
	for (i = 1; i < intervals->nr; i++)
		intervals->at[i].outer = intervals__go_out(intervals, i - 1, intervals->at[i].low);
}

/* Return the innermost owner of @address, or NONE. */
static size_t intervals__find(const struct intervals *intervals, u64 address)
{
	size_t nr_before = array__partition(interval, intervals, interval->low <= address);
	size_t index = intervals__go_out(intervals, nr_before ? nr_before - 1 : NONE, address);

	return index == NONE ? NONE : intervals->at[index].owner;
}

struct inlines *inlines__new(struct debug_info *info)
{
	struct inlines *inlines = xcalloc(1, sizeof(*inlines));
	Dwarf *dwarf = dwfl_module_getdwarf(info->module, &inlines->bias);
	struct unit unit = {};
	Dwarf_CU *cu = NULL;
	u8 type;

	while (dwarf && !dwarf_get_units(dwarf, cu, &cu, NULL, &type, &unit.die, &unit.functions)) {
		if (type != DW_UT_skeleton || !unit.functions.addr)
			unit.functions = unit.die;
		intervals__add(&inlines->intervals, &unit.die, inlines->units.nr);
		array__push(&inlines->units, unit);
	}
	intervals__link(&inlines->intervals);
	if (inlines->intervals.nr)
		return inlines;
	inlines__delete(inlines);
	return NULL;
}

void inlines__delete(struct inlines *inlines)
{
	if (!inlines)
		return;
	array__for_each(unit, &inlines->units) {
		free(unit->lines.at);
		free(unit->scopes.at);
		free(unit->intervals.at);
	}
	free(inlines->units.at);
	free(inlines->intervals.at);
	free(inlines);
}

static void index_children(struct unit *unit, Dwarf_Die *parent, size_t caller,
			   unsigned int nesting)
{
	Dwarf_Die die;

	if (nesting == MAX_NESTING || dwarf_child(parent, &die))
		return;
	do {
		size_t scope = caller, nr_intervals = unit->intervals.nr;
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
			intervals__add(&unit->intervals, &die, unit->scopes.nr);
		if (unit->intervals.nr > nr_intervals) {
			scope = unit->scopes.nr;
			array__push(
				&unit->scopes,
				(struct scope){ die, tag == DW_TAG_subprogram ? NONE : caller });
		}
		index_children(unit, &die, scope, nesting + 1);
	} while (!dwarf_siblingof(&die, &die));
}

static unsigned int number(Dwarf_Attribute *attribute)
{
	Dwarf_Word value;

	return dwarf_formudata(attribute, &value) ? 0 : value;
}

static const char *function_name(Dwarf_Die *die)
{
	static const int kinds[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name };
	const char *name = NULL;
	Dwarf_Attribute attribute;
	size_t i;

	for (i = 0; !name && i < ARRAY_SIZE(kinds); i++)
		name = dwarf_formstring(dwarf_attr_integrate(die, kinds[i], &attribute));
	return name;
}

static const char *file_name(const struct unit *unit, size_t index)
{
	return dwarf_filesrc(unit->files, index, NULL, NULL) ?: "";
}

static struct source_frame place_of_instruction(const struct unit *unit, u64 address)
{
	const struct line_row *row = line_table__find(&unit->lines, address);

	if (!row)
		return (struct source_frame){ .file = "" };
	return (struct source_frame){ .file = file_name(unit, row->file),
				      .line = row->line,
				      .discriminator = row->discriminator };
}

static struct source_frame place_of_call(const struct unit *unit, Dwarf_Die *inlined)
{
	struct source_frame frame = {};
	Dwarf_Attribute attribute;

	frame.file = file_name(unit, number(dwarf_attr(inlined, DW_AT_call_file, &attribute)));
	frame.line = number(dwarf_attr(inlined, DW_AT_call_line, &attribute));
	frame.discriminator = number(dwarf_attr(inlined, ATTRIBUTE_DISCRIMINATOR, &attribute));
	return frame;
}

void inlines__find(struct inlines *inlines, u64 address, struct source_frames *frames)
{
	size_t index = intervals__find(&inlines->intervals, address - inlines->bias);
	struct source_frame frame;
	struct unit *unit;

	frames->nr = 0;
	if (index == NONE)
		return;
	unit = &inlines->units.at[index];
	if (!unit->indexed) {
		index_children(unit, &unit->functions, NONE, 0);
		intervals__link(&unit->intervals);
		unit->lines = line_table__read(&unit->die);
		dwarf_getsrcfiles(&unit->die, &unit->files, NULL);
		unit->indexed = true;
	}

	frame = place_of_instruction(unit, address - inlines->bias);
	for (index = intervals__find(&unit->intervals, address - inlines->bias); index != NONE;
	     index = unit->scopes.at[index].caller) {
		Dwarf_Die *die = &unit->scopes.at[index].die;
		Dwarf_Attribute attribute;

		frame.name = function_name(die);
		frame.start_line = number(dwarf_attr_integrate(die, DW_AT_decl_line, &attribute));
		if (frame.name)
			array__push(frames, frame);
		frame = place_of_call(unit, die);
	}
}
