// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tools/binary/demangle.h"
#include "tools/binary/go_table.h"
#include "tools/binary/plt.h"
#include "tools/binary/symbols.h"

/* GNU ld names a powerpc call stub NUMBER.plt_call.FUNCTION. */
#define POWERPC_STUB ".plt_call."

/* Without parameters, the demangler drops the suffix that marks a function's cold part. */
static const char *cold_suffix(const char *mangled)
{
	const char *suffix = strstr(mangled, ".cold");

	return suffix && !suffix[strlen(".cold") +
				 strspn(suffix + strlen(".cold"), ".0123456789")] ?
		       suffix :
		       "";
}

static char *format_name(const struct symbol *symbol, bool with_parameters)
{
	char *plain = xasprintf("%.*s", (int)strcspn(symbol->raw_name, "@"), symbol->raw_name);
	char *demangled = demangle(plain, with_parameters);
	char *name = xasprintf("%s%s%s", demangled ?: plain,
			       demangled && !with_parameters ? cold_suffix(plain) : "",
			       symbol->plt ? "@plt" : "");

	free(demangled);
	free(plain);
	return name;
}

const char *symbol__name(struct symbol *symbol)
{
	if (!symbol->name)
		symbol->name = format_name(symbol, false);
	return symbol->name;
}

char *symbol__signature(const struct symbol *symbol)
{
	return format_name(symbol, true);
}

/* The public name wins: a function before a label, few underscores, global before local. */
static u8 rank(const GElf_Sym *sym, const char *name)
{
	bool is_function = GELF_ST_TYPE(sym->st_info) != STT_NOTYPE;
	bool is_local = GELF_ST_BIND(sym->st_info) == STB_LOCAL;
	bool is_global = GELF_ST_BIND(sym->st_info) == STB_GLOBAL;
	size_t underscores = min(strspn(name, "_"), (size_t)3);

	return !!sym->st_size << 5 | is_function << 4 | !is_local << 3 | (3 - underscores) << 1 |
	       is_global;
}

static bool is_code_name(const GElf_Sym *sym, const char *name)
{
	int type = GELF_ST_TYPE(sym->st_info);

	if (!name[0] || sym->st_shndx == SHN_UNDEF || sym->st_shndx == SHN_ABS)
		return false;
	if (type == STT_NOTYPE)
		return name[0] != '$' && strncmp(name, ".L", 2);
	return type == STT_FUNC || type == STT_GNU_IFUNC;
}

/* Where the section that holds @address ends, or else the segment. Return 0 if it is no code. */
static u64 end_of_code(const struct image *image, const struct extents *sections, u64 address)
{
	size_t nr = array__partition(section, sections, section->address <= address);
	const struct extent *code = image__segment_at_address(image, address);

	if (code && sections->nr)
		code = nr ? &sections->at[nr - 1] : NULL;
	return code && address - code->address < code->size ? code->address + code->size : 0;
}

struct string_table {
	const char *start;
	size_t size;
};

static size_t dynamic_strings_size(Elf *elf)
{
	Elf_Data *data = NULL;
	GElf_Phdr header;
	size_t size = 0;
	GElf_Dyn dyn;
	int i;

	for (i = 0; !data && gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_DYNAMIC)
			data = elf_getdata_rawchunk(elf, header.p_offset, header.p_filesz,
						    ELF_T_DYN);
	for (i = 0; gelf_getdyn(data, i, &dyn) && dyn.d_tag != DT_NULL; i++)
		if (dyn.d_tag == DT_STRSZ)
			size = dyn.d_un.d_val;
	return size;
}

/* Strings that no section holds were found through the dynamic segment. */
static size_t strings_size(Elf *elf, const char *start)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section))) {
		bool is_strings = gelf_getshdr(section, &header) && header.sh_type == SHT_STRTAB;
		Elf_Data *data = is_strings ? elf_getdata(section, NULL) : NULL;

		if (data && data->d_buf == start)
			return data->d_size;
	}
	return dynamic_strings_size(elf);
}

/* libdw checks only that a name starts within its table. @table remembers the latest. */
static bool is_terminated(struct string_table *table, Elf *elf, const GElf_Sym *sym,
			  const char *name)
{
	const char *start = name - sym->st_name;

	if (table->start != start)
		*table = (struct string_table){ start, strings_size(elf, start) };
	return sym->st_name < table->size && memchr(name, 0, table->size - sym->st_name);
}

static void add_table(struct symbols *symbols, struct debug_info *info)
{
	struct extents sections = image__code_sections(info->image);
	struct string_table names = {};
	int i, nr = dwfl_module_getsymtab(info->module);

	symbols->stripped = true;
	for (i = 1; i < nr; i++) {
		struct symbol symbol = {};
		GElf_Addr address;
		const char *stub;
		GElf_Sym sym;
		Elf *elf;

		/* This also follows a powerpc function descriptor to the code. */
		symbol.raw_name =
			dwfl_module_getsym_info(info->module, i, &sym, &address, NULL, &elf, NULL);
		if (!symbol.raw_name || !is_terminated(&names, elf, &sym, symbol.raw_name) ||
		    !is_code_name(&sym, symbol.raw_name))
			continue;
		symbol.start = address;
		symbol.end = end_of_code(info->image, &sections, address);
		if (!symbol.end)
			continue;

		symbol.sized = sym.st_size;
		if (symbol.sized && sym.st_size < symbol.end - address)
			symbol.end = address + sym.st_size;
		symbol.rank = rank(&sym, symbol.raw_name);
		stub = strstr(symbol.raw_name, POWERPC_STUB);
		symbol.plt = stub;
		if (stub)
			symbol.raw_name = stub + strlen(POWERPC_STUB);
		array__push(&symbols->functions, symbol);
		if (GELF_ST_BIND(sym.st_info) == STB_LOCAL)
			symbols->stripped = false;
	}
	free(sections.at);
}

static void add_go_functions(struct symbols *symbols, const struct image *image)
{
	struct go_function function;
	struct go_table table;
	u64 i;

	go_table__find(&table, image);
	for (i = 0; i < table.nr_functions; i++) {
		if (!go_table__function(&table, i, &function) ||
		    !image__segment_at_address(image, function.start))
			continue;
		array__push(&symbols->functions, (struct symbol){ .start = function.start,
								  .end = function.end,
								  .raw_name = function.name,
								  .sized = true });
	}
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return COMPARE(a->start, b->start)				 ?:
		       COMPARE(b->rank, a->rank)			 ?:
		       COMPARE(strlen(a->raw_name), strlen(b->raw_name)) ?:
		       strcmp(a->raw_name, b->raw_name);
}

/* Leave one function for each address. A label or a second entry point does not split one. */
static void settle(struct symbols *symbols)
{
	size_t kept = 0;

	array__sort(&symbols->functions, compare_symbols);
	array__for_each(symbol, &symbols->functions) {
		struct symbol *last = kept ? &symbols->functions.at[kept - 1] : NULL;

		if (last && symbol->start == last->start) {
			array__push(&symbols->aliases, *symbol);
			continue;
		}
		if (last && last->sized && symbol->start < last->end &&
		    (!symbol->sized || symbol->end <= last->end))
			continue;
		if (last)
			last->end = min(last->end, symbol->start);
		symbols->functions.at[kept++] = *symbol;
	}
	symbols->functions.nr = kept;
}

static void add_stubs(struct symbols *symbols, const struct image *image)
{
	struct plt_stubs stubs = plt__find_stubs(image);

	/* A stub for an indirect function of the file's own has only the resolver's address. */
	array__for_each(stub, &stubs) {
		struct symbol *resolver =
			stub->name ? NULL : symbols__find(symbols, stub->resolver);

		if (resolver && resolver->start == stub->resolver)
			stub->name = resolver->raw_name;
	}
	array__for_each(stub, &stubs)
		if (stub->name)
			array__push(&symbols->functions, (struct symbol){ .start = stub->start,
									  .end = stub->end,
									  .raw_name = stub->name,
									  .sized = true,
									  .plt = true });
	free(stubs.at);
}

static int compare_starts(const void *left, const void *right)
{
	return COMPARE(((const struct symbol *)left)->start, ((const struct symbol *)right)->start);
}

void symbols__load(struct symbols *symbols, struct debug_info *info)
{
	*symbols = (struct symbols){};
	add_table(symbols, info);
	if (symbols->stripped)
		add_go_functions(symbols, info->image);
	settle(symbols);
	add_stubs(symbols, info->image);
	settle(symbols);
	array__sort(&symbols->aliases, compare_starts);
}

void symbols__exit(struct symbols *symbols)
{
	array__for_each(symbol, &symbols->functions)
		free(symbol->name);
	array__for_each(symbol, &symbols->aliases)
		free(symbol->name);
	free(symbols->functions.at);
	free(symbols->aliases.at);
}

struct symbol *symbols__find(const struct symbols *symbols, u64 address)
{
	size_t nr = array__partition(symbol, &symbols->functions, symbol->start <= address);

	if (!nr || address >= symbols->functions.at[nr - 1].end)
		return NULL;
	return &symbols->functions.at[nr - 1];
}

static bool any_form(struct symbol *symbol, bool (*test)(const char *name, const char *wanted),
		     const char *wanted)
{
	char *signature = symbol__signature(symbol);
	bool accepted = test(symbol__name(symbol), wanted) || test(signature, wanted) ||
			(!symbol->plt && test(symbol->raw_name, wanted));

	free(signature);
	return accepted;
}

bool symbols__any_name(const struct symbols *symbols, struct symbol *function,
		       bool (*test)(const char *name, const char *wanted), const char *wanted)
{
	size_t i = array__partition(alias, &symbols->aliases, alias->start < function->start);

	for (; i < symbols->aliases.nr && symbols->aliases.at[i].start == function->start; i++)
		if (any_form(&symbols->aliases.at[i], test, wanted))
			return true;
	return any_form(function, test, wanted);
}
