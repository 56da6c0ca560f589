// SPDX-License-Identifier: GPL-2.0
#include "tools/base/escape.h"
#include "tools/base/message.h"
#include "tools/base/string_table.h"
#include "tools/export/needs.h"

/* The share of a binary's entries in code with no debug information that is worth a warning */
#define NOTABLE_PERCENT 20

#define NAME_UNSTRIPPED "or name the unstripped file as BINARY"

static bool has_static_relocations(const struct image *image)
{
	return image__section(image, ".rela.text") || image__section(image, ".crel.text");
}

/* Return the function that a relocation with no symbol points into the middle of, or NULL. */
static const struct symbol *labelled_function(struct binary *binary, const GElf_Rela *relocation)
{
	const struct symbol *symbol = symbols__find(binary__symbols(binary), relocation->r_addend);

	if (GELF_R_SYM(relocation->r_info) || !symbol || !symbol->sized ||
	    symbol->start == (u64)relocation->r_addend)
		return NULL;
	return symbol;
}

/* BOLT 19 stops at the address of a label that the dynamic linker fills in. */
static void check_computed_gotos(struct binary *binary)
{
	Elf_Data *data = elf_getdata(image__section(binary->image, ".rela.dyn"), NULL);
	struct string_table names = {};
	GElf_Rela relocation;
	char *list = NULL;
	int i;

	for (i = 0; gelf_getrela(data, i, &relocation); i++) {
		const struct symbol *symbol = labelled_function(binary, &relocation);

		if (symbol)
			string_table__add(&names, symbol->raw_name);
	}
	/* It adds a suffix to the name of a local function. */
	array__for_each(name, &names.strings) {
		char *longer = xasprintf("%s%s%s.*", list ?: "", list ? "," : "", *name);

		free(list);
		list = longer;
	}
	if (list) {
		char *word = quote_path(list, "");

		pr_warn("%s has computed gotos in position-independent code, which llvm-bolt 19 refuses; link it with -no-pie, or give llvm-bolt --skip-funcs=%s",
			binary->path, word);
		free(word);
	}
	free(list);
	string_table__exit(&names);
}

int needs__check_bolt(struct exporter *exporter)
{
	struct binary *binary = exporter->subject;

	if (!image__section(binary->image, ".symtab"))
		pr_warn("%s is stripped, and BOLT needs its symbols; link it without -s, " NAME_UNSTRIPPED,
			binary->path);
	else if (!has_static_relocations(binary->image))
		pr_warn("%s has no relocations, so BOLT cannot move its functions; link it with -Wl,--emit-relocs",
			binary->path);
	else if (binary->image->header.e_type == ET_DYN)
		check_computed_gotos(binary);
	return 0;
}

/**
 * struct origins - of the code that made the subject's entries
 * @producer: the compiler of the busiest branch that has debug information, or NULL
 * @has_discriminators: some unit that ran has them
 * @blind_percent: the entries in functions with no debug information
 */
struct origins {
	const char *producer;
	bool has_discriminators;
	double blind_percent;
};

static struct origins find_origins(const struct exporter *exporter)
{
	struct source_map *map = binary__source_map(exporter->subject);
	u64 most = 0, blind = 0, total = 0;
	struct origins origins = {};
	struct source_unit unit;

	profile__for_each_edge(edge, &exporter->profile) {
		const struct symbol *symbol =
			edge.from.binary == exporter->subject ? place__symbol(edge.from) : NULL;

		if (!symbol || symbol->plt)
			continue;
		total += edge.weight.hits;
		if (!source_map__unit(map, place__address(edge.from), &unit)) {
			blind += edge.weight.hits;
			continue;
		}
		origins.has_discriminators |= unit.has_discriminators;
		if (edge.weight.hits > most) {
			most = edge.weight.hits;
			origins.producer = unit.producer;
		}
	}
	origins.blind_percent = percent(blind, total);
	return origins;
}

static void check_coverage(const struct binary *binary, const struct origins *origins)
{
	if (origins->blind_percent >= NOTABLE_PERCENT)
		pr_warn("%.0f%% of the entries of %s are in code with no debug information, which gets no profile; compile that with -g",
			origins->blind_percent, binary->path);
}

/* A producer reads "GNU C17 12.2.0 -O2", or with LTO "GNU GIMPLE 12.2.0". Return 0 for any other. */
static unsigned int gcc_version_of(const char *producer)
{
	const char *version = strncmp(producer, "GNU ", 4) ? NULL : strchr(producer + 4, ' ');

	return version && strncmp(producer, "GNU AS ", 7) ? strtoul(version, NULL, 10) : 0;
}

void needs__check_llvm(const struct exporter *exporter)
{
	const struct binary *binary = exporter->subject;
	struct origins origins = find_origins(exporter);

	if (!origins.producer) {
		pr_warn("%s has no debug information, which llvm-profgen needs; build it with -g -fdebug-info-for-profiling, " NAME_UNSTRIPPED,
			binary->path);
		return;
	}
	check_coverage(binary, &origins);
	if (gcc_version_of(origins.producer))
		pr_warn("%s was built by GCC, which reads another kind of profile; export with --format gcc",
			binary->path);
	else if (!origins.has_discriminators && !image__section(binary->image, ".pseudo_probe"))
		pr_warn("%s has no discriminators, so the blocks of one line share a count; build it with %s",
			binary->path,
			strstr(origins.producer, "rustc") ? "-Zdebug-info-for-profiling" :
							    "-fdebug-info-for-profiling");
}

int needs__check_gcc(struct exporter *exporter)
{
	const struct binary *binary = exporter->subject;
	struct origins origins = find_origins(exporter);
	unsigned int version;

	if (!origins.producer) {
		pr_err("%s has no debug information, and GCC finds counts by their lines; build it with -g, " NAME_UNSTRIPPED,
		       binary->path);
		return -ENODATA;
	}
	version = exporter->gcc_version ?: gcc_version_of(origins.producer);
	if (version < OLDEST_GCC) {
		pr_err("%s was built by '%.40s', and not by GCC %d or later; for clang export with --format llvm, or name the GCC that is to read the profile with --gcc-version",
		       binary->path, origins.producer, OLDEST_GCC);
		return -ENODATA;
	}
	check_coverage(binary, &origins);
	if (version > NEWEST_GCC)
		pr_warn("GCC %u is newer than any that was tested; if it refuses the profile, update brtype",
			version);
	exporter->gcc_version = version;
	return 0;
}
