// SPDX-License-Identifier: GPL-2.0
#include "tools/binary/go_table.h"

#define MAX_INLINE_DEPTH 1024

/* The words of the table's header, after its first 8 bytes. The last five are offsets. */
enum {
	HEADER_NR_FUNCTIONS,
	HEADER_NAMES = 3,
	HEADER_UNITS,
	HEADER_FILES,
	HEADER_VALUES,
	HEADER_FUNCTIONS,
};

/* The words of the runtime's moduledata */
enum {
	MODULE_HEADER,
	MODULE_NAMES,
	MODULE_TEXT = 22,
};

/* The 32-bit fields of a function's description */
enum {
	FUNCTION_NAME = 1,
	FUNCTION_FRAME_SIZES = 4,
	FUNCTION_FILES,
	FUNCTION_LINES,
	FUNCTION_NR_LISTS,
	FUNCTION_UNIT,
};

/* Offsets of further lists follow the description, and then offsets into the data. */
#define LIST_OF_INLINE_INDICES 2
#define DATA_OF_INLINED_CALLS  3

/**
 * struct go_layout - places of fields, in words for the module and otherwise in units of 32 bits
 * @magic: the table's first field
 * @module_data: where moduledata has the address of the functions' data
 * @function_size: of a description, whose last byte is its number of data
 * @function_line: the line that a function begins on, or 0 if the version has none
 * @call_size: of an inlined call
 * @call_name: the callee
 * @call_place: the offset of an instruction that has the line of the call
 * @call_line: the line that the callee begins on, or 0
 */
struct go_layout {
	u32 magic;
	u8 module_data;
	u8 function_size;
	u8 function_line;
	u8 call_size;
	u8 call_name;
	u8 call_place;
	u8 call_line;
};

static const struct go_layout layouts[] = {
	{ 0xfffffff0, 38, 10, 0, 5, 3, 4, 0 }, /* Go 1.18 */
	{ 0xfffffff1, 40, 11, 9, 4, 1, 2, 3 }, /* Go 1.20 */
};

static struct parser skip(struct parser bytes, u64 size)
{
	parser__bytes(&bytes, size);
	return bytes;
}

static u32 field(struct parser bytes, u64 index)
{
	parser__array(&bytes, index, sizeof(u32));
	return parser__u32(&bytes);
}

static size_t word_size(const struct image *image)
{
	return image->header.e_ident[EI_CLASS] == ELFCLASS64 ? sizeof(u64) : sizeof(u32);
}

static u64 word(const struct image *image, struct parser bytes, u64 index)
{
	parser__array(&bytes, index, word_size(image));
	return word_size(image) == sizeof(u64) ? parser__u64(&bytes) : parser__u32(&bytes);
}

/* Return NULL unless a whole string begins there. */
static const char *string(struct parser strings, u32 offset)
{
	struct parser rest = skip(strings, offset);

	if (!rest.left || (offset && rest.at[-1]) || !memchr(rest.at, 0, rest.left))
		return NULL;
	return (const char *)rest.at;
}

static bool take_module(struct go_table *table, const struct image *image, struct parser module)
{
	u64 address = word(image, module, MODULE_HEADER), names = word(image, module, MODULE_NAMES);
	struct parser header, words;
	size_t i;

	/* The names follow the header closely, which rules out nearly all else at once. */
	if (names - address - 1 >= 256)
		return false;
	header = image__bytes_at(image, address);
	words = skip(header, sizeof(u64));
	if (word(image, words, HEADER_NAMES) != names - address)
		return false;
	for (i = 0; i < ARRAY_SIZE(layouts); i++) {
		if (field(header, 0) != layouts[i].magic)
			continue;
		*table = (struct go_table){
			.layout = &layouts[i],
			.quantum = header.at[6],
			.text = word(image, module, MODULE_TEXT),
			.names = skip(header, word(image, words, HEADER_NAMES)),
			.units = skip(header, word(image, words, HEADER_UNITS)),
			.files = skip(header, word(image, words, HEADER_FILES)),
			.values = skip(header, word(image, words, HEADER_VALUES)),
			.functions = skip(header, word(image, words, HEADER_FUNCTIONS)),
			.data = image__bytes_at(image, word(image, module, layouts[i].module_data)),
		};
		table->nr_functions = min(word(image, words, HEADER_NR_FUNCTIONS),
					  (u64)(table->functions.left / (2 * sizeof(u32))));
		return true;
	}
	return false;
}

/* An outside linker merges the table's section with others, so it is found through moduledata. */
void go_table__find(struct go_table *table, const struct image *image)
{
	static const char *const homes[] = { ".go.module", ".noptrdata" };
	GElf_Shdr header;
	size_t i;

	*table = (struct go_table){};
	for (i = 0; i < ARRAY_SIZE(homes); i++) {
		struct parser data;

		if (!gelf_getshdr(image__section(image, homes[i]), &header))
			continue;
		for (data = image__bytes_at(image, header.sh_addr); data.left;
		     parser__bytes(&data, word_size(image)))
			if (take_module(table, image, data))
				return;
	}
}

static u64 start_of(const struct go_table *table, u64 index)
{
	return table->text + field(table->functions, 2 * index);
}

bool go_table__function(const struct go_table *table, u64 index, struct go_function *function)
{
	function->start = start_of(table, index);
	function->end = start_of(table, index + 1);
	function->description = skip(table->functions, field(table->functions, 2 * index + 1));
	function->name = string(table->names, field(function->description, FUNCTION_NAME));
	return function->name && function->start < function->end;
}

static bool find_function(const struct go_table *table, u64 address, struct go_function *function)
{
	u64 low = 0, high = table->nr_functions;

	while (low < high) {
		u64 middle = low + (high - low) / 2;

		if (start_of(table, middle) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && go_table__function(table, low - 1, function) && address < function->end;
}

static u32 read_varint(struct parser *list)
{
	unsigned int shift;
	const u8 *byte;
	u32 value = 0;

	for (shift = 0; shift < 32 && (byte = parser__bytes(list, 1)); shift += 7) {
		value |= (u32)(*byte & 0x7f) << shift;
		if (!(*byte & 0x80))
			break;
	}
	return value;
}

/* A list has pairs of steps: of the value, with its sign in bit 0, and of the address. */
static s32 value_at(const struct go_table *table, u32 list_offset, u64 offset)
{
	struct parser list = skip(table->values, list_offset);
	u32 value = -1;
	u64 end = 0;

	while (list_offset && list.left) {
		u32 step = read_varint(&list);

		if (!step && end)
			break;
		value += step >> 1 ^ -(step & 1);
		end += (u64)read_varint(&list) * table->quantum;
		if (offset < end)
			return (s32)value;
	}
	return -1;
}

static struct source_frame place_at(const struct go_table *table, struct parser description,
				    u64 offset)
{
	s32 index = value_at(table, field(description, FUNCTION_FILES), offset);
	s32 line = value_at(table, field(description, FUNCTION_LINES), offset);
	u32 file = field(table->units, (u64)field(description, FUNCTION_UNIT) + index);

	if (index < 0 || line < 0)
		return (struct source_frame){ .file = "" };
	return (struct source_frame){ .file = string(table->files, file) ?: "", .line = line };
}

bool go_table__line(const struct go_table *table, u64 address, const char **file,
		    unsigned int *line)
{
	struct go_function function;
	struct source_frame place;

	if (!find_function(table, address, &function))
		return false;
	place = place_at(table, function.description, address - function.start);
	*file = place.file;
	*line = place.line;
	return place.file[0] && place.line;
}

bool go_table__frame_size(const struct go_table *table, u64 address, s32 *size)
{
	struct go_function function;

	if (!find_function(table, address, &function))
		return false;
	*size = value_at(table, field(function.description, FUNCTION_FRAME_SIZES),
			 address - function.start);
	return *size >= 0;
}

/* Find the inlined call that the instruction at @offset in a function is part of. */
static bool find_call(const struct go_table *table, struct parser description, u64 offset,
		      struct parser *call)
{
	const struct go_layout *layout = table->layout;
	struct parser nr_data = skip(description, layout->function_size * sizeof(u32) - 1);
	u64 nr_lists = field(description, FUNCTION_NR_LISTS);
	s32 index;

	if (nr_lists <= LIST_OF_INLINE_INDICES || !nr_data.left ||
	    *nr_data.at <= DATA_OF_INLINED_CALLS)
		return false;
	index = value_at(table, field(description, layout->function_size + LIST_OF_INLINE_INDICES),
			 offset);
	*call = skip(table->data,
		     field(description, layout->function_size + nr_lists + DATA_OF_INLINED_CALLS));
	return index >= 0 && parser__array(call, index, layout->call_size * sizeof(u32));
}

static void add_frame(struct source_frames *frames, struct source_frame frame, const char *name,
		      u32 start_line)
{
	frame.name = frame.dwarf_name = name;
	frame.start_line = start_line;
	if (name)
		array__push(frames, frame);
}

void go_table__frames(const struct go_table *table, u64 address, struct source_frames *frames)
{
	const struct go_layout *layout = table->layout;
	struct go_function function;
	struct parser call;
	unsigned int depth;
	u64 offset;

	if (!find_function(table, address, &function))
		return;
	offset = address - function.start;
	for (depth = 0;
	     depth < MAX_INLINE_DEPTH && find_call(table, function.description, offset, &call);
	     depth++) {
		add_frame(frames, place_at(table, function.description, offset),
			  string(table->names, field(call, layout->call_name)),
			  layout->call_line ? field(call, layout->call_line) : 0);
		offset = field(call, layout->call_place);
	}
	add_frame(frames, place_at(table, function.description, offset), function.name,
		  layout->function_line ? field(function.description, layout->function_line) : 0);
}
