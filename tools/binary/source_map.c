// SPDX-License-Identifier: GPL-2.0
/*
 * dwarf_getscopes() walks a unit anew for each address, and needs a table that clang leaves out.
 * So each unit is indexed once, when an address first falls in it.
 */
#include <limits.h>
#include <sys/stat.h>

#include "tools/base/hash.h"
#include "tools/binary/die.h"
#include "tools/binary/dwarf_files.h"
#include "tools/binary/go_table.h"
#include "tools/binary/line_table.h"
#include "tools/binary/source_map.h"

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

/* @die has the addresses and the lines. With split DWARF, the scopes are in another file. */
struct unit {
	Dwarf_Die die;
	bool has_lines;
	struct line_table lines;
	bool has_scopes;
	const char *producer;
	ARRAY_OF(struct scope) scopes;
	struct intervals intervals;
};

struct qualified_name {
	void *declaration;
	char *text;
	UT_hash_handle hh;
};

struct source_map {
	const struct symbols *symbols;
	struct dwarf_files files;
	struct go_table go;
	struct timespec built;
	struct extents code;
	ARRAY_OF(struct unit) units;
	struct intervals intervals;
	struct qualified_name *names;
};

/* A list of ranges that sets no base has @default_base. Return whether @die has any code. */
static bool intervals__add(struct intervals *intervals, const struct extents *code, Dwarf_Die *die,
			   u64 default_base, size_t owner)
{
	Dwarf_Addr base = 0, low, high;
	size_t nr = intervals->nr;
	ptrdiff_t at = 0;

	if (!dwarf_hasattr(die, DW_AT_ranges))
		default_base = 0;
	while ((at = dwarf_ranges(die, at, &base, &low, &high)) > 0) {
		u64 shift = base ? 0 : default_base;

		if (low < high && extents__hold(code, low + shift))
			array__push(intervals,
				    (struct interval){ low + shift, high + shift, owner, NONE });
	}
	return intervals->nr > nr;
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

static struct timespec time_of(const struct image *image)
{
	struct stat st;

	return stat(image->path, &st) ? (struct timespec){ LONG_MAX } : st.st_mtim;
}

struct source_map *source_map__new(struct debug_info *info, const struct symbols *symbols)
{
	struct source_map *map = xcalloc(1, sizeof(*map));
	Dwarf *dwarf = dwarf_files__init(&map->files, info);
	struct unit unit = {};
	Dwarf_CU *cu = NULL;

	map->symbols = symbols;
	map->built = time_of(info->image);
	map->code = image__code_sections(info->image);
	if (!map->code.nr)
		array__for_each(segment, &info->image->segments)
			array__push(&map->code, *segment);
	while (!dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit.die, NULL))
		if (intervals__add(&map->intervals, &map->code, &unit.die, 0, map->units.nr))
			array__push(&map->units, unit);
	intervals__link(&map->intervals);
	go_table__find(&map->go, info->image);
	return map;
}

static void qualified_name__delete(struct qualified_name *name)
{
	free(name->text);
	free(name);
}

void source_map__delete(struct source_map *map)
{
	if (!map)
		return;
	array__for_each(unit, &map->units) {
		line_table__exit(&unit->lines);
		free(unit->scopes.at);
		free(unit->intervals.at);
	}
	HASH_DESTROY(map->names, qualified_name__delete);
	dwarf_files__exit(&map->files);
	free(map->units.at);
	free(map->intervals.at);
	free(map->code.at);
	free(map);
}

bool source_map__has_lines(const struct source_map *map)
{
	return map->units.nr || map->go.nr_functions;
}

static struct unit *find_unit(struct source_map *map, u64 address)
{
	size_t index = intervals__find(&map->intervals, address);
	struct unit *unit = index == NONE ? NULL : &map->units.at[index];

	if (unit && !unit->has_lines) {
		line_table__read(&unit->lines, &unit->die, &map->files.main.sections, &map->code);
		unit->has_lines = true;
	}
	return unit;
}

bool source_map__line(struct source_map *map, u64 address, struct source_line *line)
{
	const struct unit *unit = find_unit(map, address);
	const struct line_row *row = unit ? line_table__find(&unit->lines, address) : NULL;
	const struct line_file *file = row ? line_table__file(&unit->lines, row->file) : NULL;

	*line = (struct source_line){ .built = map->built };
	if (!file)
		return go_table__line(&map->go, address, &line->file, &line->number);
	line->file = file->path;
	line->number = row->line;
	line->md5 = file->md5;
	return line->number;
}

/* The copies that were inlined into a dropped function can have the addresses of live code. */
static void index_children(const struct source_map *map, struct unit *unit, Dwarf_Die *parent,
			   u64 base, size_t caller, unsigned int nesting)
{
	Dwarf_Die die;

	if (nesting == MAX_NESTING || dwarf_child(parent, &die))
		return;
	do {
		int tag = dwarf_tag(&die);
		size_t scope = tag == DW_TAG_subprogram ? NONE : caller;

		if ((tag == DW_TAG_subprogram ||
		     (tag == DW_TAG_inlined_subroutine && caller != NONE)) &&
		    intervals__add(&unit->intervals, &map->code, &die, base, unit->scopes.nr)) {
			array__push(&unit->scopes, (struct scope){ die, scope });
			scope = unit->scopes.nr - 1;
		}
		index_children(map, unit, &die, base, scope, nesting + 1);
	} while (!dwarf_siblingof(&die, &die));
}

static void index_scopes(struct source_map *map, struct unit *unit)
{
	Dwarf_Die full = dwarf_files__full_unit(&map->files, &unit->die);
	Dwarf_Addr base = 0;

	if (full.addr != unit->die.addr)
		dwarf_lowpc(&unit->die, &base);
	index_children(map, unit, &full, base, NONE, 0);
	intervals__link(&unit->intervals);
	unit->producer = die__string(&full, DW_AT_producer) ?: "";
	unit->has_scopes = true;
}

bool source_map__unit(struct source_map *map, u64 address, struct source_unit *unit)
{
	struct unit *found = find_unit(map, address);

	if (!found)
		return false;
	if (!found->has_scopes)
		index_scopes(map, found);
	*unit = (struct source_unit){ found->producer, found->lines.has_discriminators };
	return true;
}

static const char *qualified_name(struct source_map *map, Dwarf_Die *function)
{
	Dwarf_Die declaration = die__declaration(function);
	struct qualified_name *name;

	/* With no linkage name, it has the linkage of C. */
	if (dwarf_hasattr(&declaration, DW_AT_external) &&
	    !dwarf_hasattr(&declaration, DW_AT_object_pointer))
		return dwarf_diename(function);
	HASH_FIND_PTR(map->names, &declaration.addr, name);
	if (!name) {
		name = xcalloc(1, sizeof(*name));
		name->declaration = declaration.addr;
		name->text = die__qualified_name(&declaration);
		HASH_ADD_PTR(map->names, declaration, name);
	}
	return name->text;
}

static bool is_mangled(const struct symbol *symbol)
{
	return symbol && symbol->raw_name[0] == '_' && strspn(symbol->raw_name + 1, "ZR");
}

/* GCC gives no linkage name to a function that is local to its unit, and clang may give none at all. */
static void name_frame(struct source_map *map, const struct scope *scope, u64 address,
		       struct source_frame *frame)
{
	Dwarf_Die die = scope->die;
	const struct symbol *symbol;
	Dwarf_Attribute attribute;
	Dwarf_Word line;

	if (!dwarf_formudata(dwarf_attr_integrate(&die, DW_AT_decl_line, &attribute), &line))
		frame->start_line = line;
	frame->name = dwarf_formstring(
		dwarf_attr_integrate(&die, DW_AT_linkage_name, &attribute) ?:
			dwarf_attr_integrate(&die, DW_AT_MIPS_linkage_name, &attribute));
	frame->dwarf_name = frame->name ?: dwarf_diename(&die);
	if (frame->name || !frame->dwarf_name)
		return;
	symbol = scope->caller == NONE ? symbols__find(map->symbols, address) : NULL;
	frame->name = is_mangled(symbol) ? symbol->raw_name : qualified_name(map, &die);
}

static struct source_frame place_at(const struct unit *unit, u64 file, u64 line, u64 discriminator)
{
	const struct line_file *found = line_table__file(&unit->lines, file);

	return (struct source_frame){ .file = found ? found->path : "",
				      .line = line,
				      .discriminator = discriminator };
}

static void add_scopes(struct source_map *map, struct unit *unit, u64 address,
		       struct source_frames *frames)
{
	const struct line_row *row = line_table__find(&unit->lines, address);
	struct source_frame frame = { .file = "" };
	size_t index;

	if (!unit->has_scopes)
		index_scopes(map, unit);
	if (row)
		frame = place_at(unit, row->file, row->line, row->discriminator);
	for (index = intervals__find(&unit->intervals, address); index != NONE;
	     index = unit->scopes.at[index].caller) {
		Dwarf_Die *die = &unit->scopes.at[index].die;

		name_frame(map, &unit->scopes.at[index], address, &frame);
		if (frame.name)
			array__push(frames, frame);
		frame = place_at(unit, die__number(die, DW_AT_call_file),
				 die__number(die, DW_AT_call_line),
				 die__number(die, ATTRIBUTE_DISCRIMINATOR));
	}
}

void source_map__frames(struct source_map *map, u64 address, struct source_frames *frames)
{
	struct unit *unit = find_unit(map, address);
	const struct symbol *symbol;
	struct source_line line;

	frames->nr = 0;
	if (unit)
		add_scopes(map, unit, address, frames);
	else
		go_table__frames(&map->go, address, frames);
	symbol = frames->nr ? NULL : symbols__find(map->symbols, address);
	if (!symbol)
		return;
	if (!source_map__line(map, address, &line))
		line = (struct source_line){ .file = "" };
	array__push(frames, (struct source_frame){ .name = symbol->raw_name,
						   .dwarf_name = symbol->raw_name,
						   .file = line.file,
						   .line = line.number });
}

void source_map__statements(struct source_map *map, u64 address,
			    struct source_statements *statements)
{
	const struct unit *unit = find_unit(map, address);
	const struct line_rows *rows = unit ? &unit->lines.statements : &(struct line_rows){};
	size_t i = array__partition(row, rows, row->address < address);

	for (statements->nr = 0; i < rows->nr && rows->at[i].address == address; i++) {
		const struct line_row *row = &rows->at[i];
		const struct line_file *file = line_table__file(&unit->lines, row->file);

		if (file)
			array__push(statements,
				    (struct source_statement){ file->path, row->line, row->column,
							       row->discriminator });
	}
}
