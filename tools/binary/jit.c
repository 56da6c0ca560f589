// SPDX-License-Identifier: GPL-2.0
/* The formats are in perf's jit-interface.txt and jitdump-specification.txt. */
#include <fnmatch.h>
#include <string.h>

#include "tools/base/bytes.h"
#include "tools/binary/jit.h"

#define DUMP_MAGIC	 0x4a695444
#define DUMP_HEADER_SIZE 40
#define DUMP_USES_TSC	 1

#define RECORD_LOAD	 0
#define RECORD_MOVE	 1
#define RECORD_HEAD_SIZE 16
#define LOAD_SIZE	 56 /* before the name */
#define MOVE_SIZE	 64

#define TOO_MANY "it has more than 4 million functions"

bool jitdump__is_path(const char *path)
{
	return !fnmatch("jit-[0-9]*.dump", basename(path), 0);
}

static bool add_function(struct jit_functions *functions, struct jit_function function, u64 size)
{
	if (functions->all.nr == JIT_MAX_FUNCTIONS)
		return false;
	function.size = size;
	if (size && size <= JIT_MAX_CODE_SIZE && function.address + size > function.address)
		array__push(&functions->all, function);
	return true;
}

/* A line is "START SIZE NAME", with the numbers in hex. As in perf, any other is passed over. */
const char *jit_functions__read_map(struct jit_functions *functions, FILE *file)
{
	char line[JIT_MAX_NAME];
	bool is_start = true;
	u64 offset;

	for (offset = 0; fgets(line, sizeof(line), file); offset = ftello(file)) {
		struct jit_function function = {};
		char *size_at, *name;
		u64 size;

		function.address = strtoull(line, &size_at, 16);
		size = strtoull(size_at, &name, 16);
		function.name_at = offset + (name + strspn(name, " \t") - line);
		if (is_start && name != size_at && (*name == ' ' || *name == '\t') &&
		    !add_function(functions, function, size))
			return TOO_MANY;
		is_start = strchr(line, '\n');
	}
	return NULL;
}

/* The indices of loads rise, so a moved function is found by its index's place among them. */
struct load {
	u64 index;
	size_t function;
};

struct dump_reader {
	struct jit_functions *functions;
	ARRAY_OF(struct load) loads;
	bool has_times;
};

static const char *take_record(struct dump_reader *reader, struct parser *record, u64 offset,
			       u32 type, u32 record_size)
{
	struct jit_functions *functions = reader->functions;
	struct jit_function function = { .time = parser__u64(record) * reader->has_times };
	size_t known = functions->all.nr, place;
	u64 size, index;

	parser__bytes(record, 2 * sizeof(u32) + (type == RECORD_LOAD ? 1 : 2) * sizeof(u64));
	function.address = parser__u64(record);
	size = parser__u64(record);
	index = parser__u64(record);
	if (type == RECORD_LOAD ? record_size <= LOAD_SIZE || size >= record_size - LOAD_SIZE :
				  record_size < MOVE_SIZE)
		return "a record is too short for its fields";
	if (type == RECORD_LOAD) {
		function.name_at = offset + LOAD_SIZE;
		function.code_at = offset + record_size - size;
	} else {
		place = array__partition(load, &reader->loads, load->index < index);
		if (place == reader->loads.nr || reader->loads.at[place].index != index)
			return NULL;
		function.name_at = functions->all.at[reader->loads.at[place].function].name_at;
		function.code_at = functions->all.at[reader->loads.at[place].function].code_at;
		size = functions->all.at[reader->loads.at[place].function].size;
	}
	if (!add_function(functions, function, size))
		return TOO_MANY;
	if (type == RECORD_LOAD && functions->all.nr > known)
		array__push(&reader->loads, (struct load){ index, known });
	return NULL;
}

const char *jit_functions__read_dump(struct jit_functions *functions, FILE *file)
{
	struct dump_reader reader = { .functions = functions };
	const char *fault = NULL;
	u8 bytes[MOVE_SIZE] = {};
	u64 offset, end;
	bool big_endian;
	u32 size;

	if (fread(bytes, DUMP_HEADER_SIZE, 1, file) != 1 ||
	    (load32(bytes, false) != DUMP_MAGIC && load32(bytes, true) != DUMP_MAGIC))
		return "it is no jitdump";
	functions->big_endian = big_endian = load32(bytes, true) == DUMP_MAGIC;
	functions->machine = load32(bytes + 12, big_endian);
	reader.has_times = !(load64(bytes + 32, big_endian) & DUMP_USES_TSC);
	fseeko(file, 0, SEEK_END);
	end = ftello(file);

	for (offset = load32(bytes + 8, big_endian); !fault && offset + RECORD_HEAD_SIZE <= end;
	     offset += size) {
		struct parser record = { bytes, sizeof(bytes), big_endian, false };
		u32 type;

		if (fseeko(file, (off_t)offset, SEEK_SET) || !fread(bytes, 1, sizeof(bytes), file))
			break;
		type = parser__u32(&record);
		size = parser__u32(&record);
		if (size < RECORD_HEAD_SIZE)
			fault = "a record is too short for its fields";
		else if (offset + size <= end && (type == RECORD_LOAD || type == RECORD_MOVE))
			fault = take_record(&reader, &record, offset, type, size);
	}
	free(reader.loads.at);
	return fault;
}

static size_t read_at(FILE *file, u64 offset, void *buffer, size_t size)
{
	return fseeko(file, (off_t)offset, SEEK_SET) ? 0 : fread(buffer, 1, size, file);
}

struct image *jit_function__image(const struct jit_functions *functions,
				  const struct jit_function *function, FILE *file, const char *path)
{
	struct code_object code = { .address = function->address, .size = function->size };
	u8 *bytes = function->code_at ? xcalloc(function->size, 1) : NULL;
	char name[JIT_MAX_NAME] = {};
	size_t len = read_at(file, function->name_at, name, sizeof(name) - 1);
	/* Some compilers pad the record after the code, which always follows the name. */
	u64 code_at = min(function->code_at, function->name_at + strlen(name) + 1);
	struct image *image;

	if (strlen(name) == len)
		code_at = function->code_at;
	if (bytes && read_at(file, code_at, bytes, function->size) == function->size) {
		code.bytes = bytes;
		code.machine = functions->machine;
		code.big_endian = functions->big_endian;
	}
	name[strcspn(name, "\r\n")] = '\0';
	array__push(&code.names, (struct code_name){ code.address, code.size, name, true });
	image = code_object__image(&code, path);
	free(code.names.at);
	free(bytes);
	return image;
}
