// SPDX-License-Identifier: GPL-2.0
/* DWARF 5, section 6.2, which covers versions 2 to 4 as well */
#include <dwarf.h>
#include <gelf.h>
#include <string.h>

#include "tools/binary/line_table.h"

/* A read past @end gives 0. */
struct stream {
	const u8 *at;
	const u8 *end;
	bool big_endian;
};

/* @row holds the machine's registers, and @first is where its sequence begins in @table. */
struct line_machine {
	u8 instruction_size;
	s8 line_base;
	u8 line_range;
	u8 opcode_base;
	struct stream operand_counts;
	struct line_row row;
	size_t first;
	struct line_table table;
};

static struct stream stream__take(struct stream *stream, u64 size)
{
	struct stream part = *stream;

	stream->at += min(size, (u64)(stream->end - stream->at));
	part.end = stream->at;
	return part;
}

static u64 stream__number(struct stream *stream, unsigned int size)
{
	struct stream bytes = stream__take(stream, size);
	u64 value = 0;

	while (bytes.at < bytes.end)
		value = value << 8 | (stream->big_endian ? *bytes.at++ : *--bytes.end);
	return value;
}

static u64 stream__leb128(struct stream *stream, bool is_signed)
{
	unsigned int shift = 0;
	u64 value = 0, byte;

	do {
		byte = stream__number(stream, 1);
		value |= (byte & 0x7f) << shift;
		shift += 7;
	} while ((byte & 0x80) && shift < 64);
	return is_signed && shift < 64 ? (u64)sign_extend64(value, shift - 1) : value;
}

/* libdw has decompressed the section in place. */
static struct stream find_section(Elf *elf)
{
	const char *ident = elf_getident(elf, NULL), *name;
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names = 0;
	Elf_Data *data;

	elf_getshdrstrndx(elf, &names);
	while (ident && (section = elf_nextscn(elf, section))) {
		name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) :
							NULL;
		if (!name || (strcmp(name, ".debug_line") && strcmp(name, ".zdebug_line")))
			continue;
		data = elf_getdata(section, NULL);
		if (data && data->d_buf)
			return (struct stream){ data->d_buf, (const u8 *)data->d_buf + data->d_size,
						ident[EI_DATA] == ELFDATA2MSB };
	}
	return (struct stream){};
}

/* Take in the header at the start of @section, and return the program that follows it. */
static struct stream read_header(struct line_machine *machine, struct stream section)
{
	u64 length = stream__number(&section, 4);
	unsigned int offset_size = length == DWARF3_LENGTH_64_BIT ? 8 : 4, version;
	struct stream unit, header;

	unit = stream__take(&section, offset_size == 8 ? stream__number(&section, 8) : length);
	version = stream__number(&unit, 2);
	stream__take(&unit, version >= 5 ? 2 : 0); /* the sizes of an address and a segment */
	header = stream__take(&unit, stream__number(&unit, offset_size));

	machine->instruction_size = stream__number(&header, 1);
	stream__take(&header, version >= 4 ? 2 : 1); /* VLIW operations, and default_is_stmt */
	machine->line_base = (s8)stream__number(&header, 1);
	machine->line_range = stream__number(&header, 1);
	machine->opcode_base = stream__number(&header, 1);
	machine->operand_counts = header;
	return version >= 2 && version <= 5 && machine->line_range ? unit : (struct stream){};
}

/* Of several rows for one address, the last is the one that holds. */
static void add_row(struct line_machine *machine)
{
	struct line_table *table = &machine->table;

	if (table->nr > machine->first && table->at[table->nr - 1].address == machine->row.address)
		table->nr--;
	array__push(table, machine->row);
	machine->row.discriminator = 0;
}

static void begin_sequence(struct line_machine *machine)
{
	machine->row = (struct line_row){ .file = 1, .line = 1 };
	machine->first = machine->table.nr;
}

static void run_extended(struct line_machine *machine, struct stream operation)
{
	switch (stream__number(&operation, 1)) {
	case DW_LNE_end_sequence:
		machine->row.ends = true;
		add_row(machine);
		/* The linker leaves the code that it has dropped at address 0. */
		if (!machine->table.at[machine->first].address)
			machine->table.nr = machine->first;
		begin_sequence(machine);
		break;
	case DW_LNE_set_address:
		machine->row.address = stream__number(&operation, operation.end - operation.at);
		break;
	case DW_LNE_set_discriminator:
		machine->row.discriminator = stream__leb128(&operation, false);
		break;
	}
}

static void advance(struct line_machine *machine, u64 instructions)
{
	machine->row.address += instructions * machine->instruction_size;
}

static void skip_operands(const struct line_machine *machine, u8 opcode, struct stream *program)
{
	struct stream counts = machine->operand_counts;
	unsigned int nr;

	stream__take(&counts, opcode - 1);
	for (nr = stream__number(&counts, 1); nr; nr--)
		stream__leb128(program, false);
}

static void run_operation(struct line_machine *machine, struct stream *program)
{
	u8 opcode = stream__number(program, 1), special = opcode - machine->opcode_base;

	if (opcode >= machine->opcode_base) {
		advance(machine, special / machine->line_range);
		machine->row.line += machine->line_base + special % machine->line_range;
		add_row(machine);
		return;
	}
	switch (opcode) {
	case 0:
		run_extended(machine, stream__take(program, stream__leb128(program, false)));
		break;
	case DW_LNS_copy:
		add_row(machine);
		break;
	case DW_LNS_advance_pc:
		advance(machine, stream__leb128(program, false));
		break;
	case DW_LNS_advance_line:
		machine->row.line += stream__leb128(program, true);
		break;
	case DW_LNS_set_file:
		machine->row.file = stream__leb128(program, false);
		break;
	case DW_LNS_const_add_pc:
		advance(machine, (UINT8_MAX - machine->opcode_base) / machine->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		machine->row.address += stream__number(program, 2);
		break;
	default:
		skip_operands(machine, opcode, program);
	}
}

/* One sequence can begin where another ends. */
static int compare_rows(const void *left, const void *right)
{
	const struct line_row *a = left, *b = right;

	return COMPARE(a->address, b->address) ?: COMPARE(b->ends, a->ends);
}

struct line_table line_table__read(Dwarf_Die *unit)
{
	struct stream program = find_section(dwarf_getelf(dwarf_cu_getdwarf(unit->cu)));
	struct line_machine machine = {};
	Dwarf_Attribute attribute;
	Dwarf_Word offset;

	if (!program.at || dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset))
		return machine.table;
	stream__take(&program, offset);
	program = read_header(&machine, program);
	begin_sequence(&machine);
	while (program.at != program.end)
		run_operation(&machine, &program);
	array__sort(&machine.table, compare_rows);
	return machine.table;
}

const struct line_row *line_table__find(const struct line_table *table, u64 address)
{
	size_t nr_before = array__partition(row, table, row->address <= address);

	return nr_before && !table->at[nr_before - 1].ends ? &table->at[nr_before - 1] : NULL;
}
