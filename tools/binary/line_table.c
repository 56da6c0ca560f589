// SPDX-License-Identifier: GPL-2.0
/* DWARF 5, section 6.2, which covers versions 2 to 4 as well */
#include "tools/binary/die.h"
#include "tools/binary/line_table.h"

#define MD5_SIZE 16

/* A read past @end gives 0. */
struct stream {
	const u8 *at;
	const u8 *end;
	bool big_endian;
};

/* @row holds the machine's registers, and @first is where its sequence begins in @table. */
struct line_machine {
	const struct dwarf_sections *sections;
	const struct extents *code;
	u8 offset_size;
	u8 instruction_size;
	s8 line_base;
	u8 line_range;
	u8 opcode_base;
	struct stream operand_counts;
	bool begins_with_statements;
	struct line_row row;
	bool is_statement;
	size_t first;
	size_t first_statement;
	struct line_table *table;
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

static struct stream stream__of(const struct parser *section, u64 offset)
{
	struct stream stream = { section->at, section->at, section->big_endian };

	if (section->at)
		stream.end += section->left;
	stream__take(&stream, offset);
	return stream;
}

static const char *stream__string(struct stream *stream)
{
	const u8 *end =
		stream->at == stream->end ? NULL : memchr(stream->at, 0, stream->end - stream->at);

	return end ? (const char *)stream__take(stream, end + 1 - stream->at).at : "";
}

/* A folder or a file, as the header lists it */
struct entry {
	const char *name;
	u64 folder;
	const u8 *md5;
};

DEFINE_ARRAY(entries, struct entry);

/* Return false for a form that no compiler uses here. */
static bool read_field(const struct line_machine *machine, struct stream *header,
		       struct stream *format, struct entry *entry)
{
	u64 content = stream__leb128(format, false), form = stream__leb128(format, false);
	struct entry field = { .name = "" };
	struct stream bytes;

	switch (form) {
	case DW_FORM_string:
		field.name = stream__string(header);
		break;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
		bytes = stream__of(&machine->sections->bytes[form == DW_FORM_strp ? DEBUG_STR :
										    DEBUG_LINE_STR],
				   stream__number(header, machine->offset_size));
		field.name = stream__string(&bytes);
		break;
	case DW_FORM_udata:
		field.folder = stream__leb128(header, false);
		break;
	case DW_FORM_data1:
	case DW_FORM_data2:
		field.folder = stream__number(header, form == DW_FORM_data1 ? 1 : 2);
		break;
	case DW_FORM_data16:
		bytes = stream__take(header, MD5_SIZE);
		field.md5 = bytes.end - bytes.at == MD5_SIZE ? bytes.at : NULL;
		break;
	default:
		return false;
	}
	if (content == DW_LNCT_path)
		entry->name = field.name;
	else if (content == DW_LNCT_directory_index)
		entry->folder = field.folder;
	else if (content == DW_LNCT_MD5 && field.md5 &&
		 memcmp(field.md5, (u8[MD5_SIZE]){}, MD5_SIZE))
		entry->md5 = field.md5;
	return true;
}

static struct entries read_entries(const struct line_machine *machine, struct stream *header)
{
	unsigned int nr_fields = stream__number(header, 1), i;
	const struct stream formats = *header;
	struct entries entries = {};
	u64 nr;

	for (i = 0; i < 2 * nr_fields; i++)
		stream__leb128(header, false);
	nr = stream__leb128(header, false);
	while (nr_fields && entries.nr < nr && header->at != header->end) {
		struct entry entry = { .name = "" };
		struct stream format = formats;
		const u8 *start = header->at;

		for (i = 0; i < nr_fields; i++)
			if (!read_field(machine, header, &format, &entry) || header->at == start)
				header->at = header->end;
		array__push(&entries, entry);
	}
	return entries;
}

/* Before DWARF 5, the lists leave out entry 0, and end with an empty name. */
static struct entries read_old_entries(struct stream *header, const char *first, bool are_files)
{
	struct entry entry = { .name = first };
	struct entries entries = {};

	do {
		array__push(&entries, entry);
		entry.name = stream__string(header);
		if (are_files && entry.name[0]) {
			entry.folder = stream__leb128(header, false);
			stream__leb128(header, false); /* the time */
			stream__leb128(header, false); /* the size */
		}
	} while (entry.name[0]);
	return entries;
}

static char *join(const char *folder, const char *name)
{
	return name[0] == '/' || !name[0] || !folder[0] ? xstrdup(name) :
							  xasprintf("%s/%s", folder, name);
}

/* Folder 0 is the one that the compiler ran in. */
static void read_files(struct line_machine *machine, struct stream header, unsigned int version,
		       const char *unit_folder)
{
	struct entries folders = version >= 5 ? read_entries(machine, &header) :
						read_old_entries(&header, unit_folder, false);
	struct entries files =
		version >= 5 ? read_entries(machine, &header) : read_old_entries(&header, "", true);

	array__for_each(file, &files) {
		const char *name = file->folder < folders.nr ? folders.at[file->folder].name : "";
		char *folder = join(file->folder ? unit_folder : "", name);

		array__push(&machine->table->files,
			    (struct line_file){ join(folder[0] ? folder : unit_folder, file->name),
						file->md5 });
		free(folder);
	}
	free(folders.at);
	free(files.at);
}

/* Take in the header at the start of @section, and return the program that follows it. */
static struct stream read_header(struct line_machine *machine, struct stream section,
				 const char *unit_folder)
{
	u64 length = stream__number(&section, 4);
	struct stream unit, header;
	unsigned int version;

	machine->offset_size = length == DWARF3_LENGTH_64_BIT ? 8 : 4;
	unit = stream__take(&section,
			    machine->offset_size == 8 ? stream__number(&section, 8) : length);
	version = stream__number(&unit, 2);
	stream__take(&unit, version >= 5 ? 2 : 0); /* the sizes of an address and a segment */
	header = stream__take(&unit, stream__number(&unit, machine->offset_size));

	machine->instruction_size = stream__number(&header, 1);
	stream__take(&header, version >= 4); /* VLIW operations */
	machine->begins_with_statements = stream__number(&header, 1);
	machine->line_base = (s8)stream__number(&header, 1);
	machine->line_range = stream__number(&header, 1);
	machine->opcode_base = stream__number(&header, 1);
	machine->operand_counts = stream__take(&header, (u8)(machine->opcode_base - 1));
	if (version < 2 || version > 5 || !machine->line_range)
		return (struct stream){};
	read_files(machine, header, version, unit_folder);
	return unit;
}

/* Of several rows for one address, the last is the one that holds. */
static void add_row(struct line_machine *machine)
{
	struct line_rows *rows = &machine->table->rows;

	if (rows->nr > machine->first && rows->at[rows->nr - 1].address == machine->row.address)
		rows->nr--;
	array__push(rows, machine->row);
	if (machine->is_statement && !machine->row.ends)
		array__push(&machine->table->statements, machine->row);
	machine->table->has_discriminators |= machine->row.discriminator;
	machine->row.discriminator = 0;
}

static void begin_sequence(struct line_machine *machine)
{
	machine->row = (struct line_row){ .file = 1, .line = 1 };
	machine->is_statement = machine->begins_with_statements;
	machine->first = machine->table->rows.nr;
	machine->first_statement = machine->table->statements.nr;
}

static void run_extended(struct line_machine *machine, struct stream operation)
{
	switch (stream__number(&operation, 1)) {
	case DW_LNE_end_sequence:
		machine->row.ends = true;
		add_row(machine);
		if (!extents__hold(machine->code,
				   machine->table->rows.at[machine->first].address)) {
			machine->table->rows.nr = machine->first;
			machine->table->statements.nr = machine->first_statement;
		}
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
	case DW_LNS_set_column:
		machine->row.column = stream__leb128(program, false);
		break;
	case DW_LNS_negate_stmt:
		machine->is_statement = !machine->is_statement;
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

void line_table__read(struct line_table *table, Dwarf_Die *unit,
		      const struct dwarf_sections *sections, const struct extents *code)
{
	struct line_machine machine = { .sections = sections, .code = code, .table = table };
	struct stream program;

	if (!dwarf_hasattr(unit, DW_AT_stmt_list))
		return;
	program = stream__of(&sections->bytes[DEBUG_LINE], die__number(unit, DW_AT_stmt_list));
	program = read_header(&machine, program, die__string(unit, DW_AT_comp_dir) ?: "");
	begin_sequence(&machine);
	while (program.at != program.end)
		run_operation(&machine, &program);
	array__sort(&table->rows, compare_rows);
	array__sort(&table->statements, compare_rows);
}

void line_table__exit(struct line_table *table)
{
	array__for_each(file, &table->files)
		free(file->path);
	free(table->files.at);
	free(table->rows.at);
	free(table->statements.at);
}

const struct line_row *line_table__find(const struct line_table *table, u64 address)
{
	size_t nr = array__partition(row, &table->rows, row->address <= address);

	return nr && !table->rows.at[nr - 1].ends ? &table->rows.at[nr - 1] : NULL;
}

const struct line_file *line_table__file(const struct line_table *table, u64 index)
{
	return index < table->files.nr && table->files.at[index].path[0] ? &table->files.at[index] :
									   NULL;
}
