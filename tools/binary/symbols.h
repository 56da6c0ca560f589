/* SPDX-License-Identifier: GPL-2.0 */
/* The functions of a binary, as ranges of addresses that do not overlap. */
#ifndef BRTYPE_TOOLS_BINARY_SYMBOLS_H
#define BRTYPE_TOOLS_BINARY_SYMBOLS_H

#include "tools/binary/debug.h"

/**
 * struct symbol - a function
 * @start: its address
 * @end: the address after it
 * @raw_name: as the linker has it
 * @name: demangled on first use
 * @rank: of names for one address, the highest is shown
 * @sized: the file gave its size; otherwise @end is where the next symbol or section starts
 * @plt: it is a stub that leads to @raw_name
 */
struct symbol {
	u64 start;
	u64 end;
	const char *raw_name;
	char *name;
	u8 rank;
	bool sized;
	bool plt;
};

struct symbols {
	ARRAY_OF(struct symbol) functions; /* by address */
	ARRAY_OF(struct symbol) aliases; /* other names for the start of one of those */
	bool stripped; /* there are only the names that the dynamic linker needs */
};

/* Names point into @info, which must outlive @symbols. */
void symbols__load(struct symbols *symbols, struct debug_info *info);
void symbols__exit(struct symbols *symbols);

/* Return NULL if no function holds @address. */
struct symbol *symbols__find(const struct symbols *symbols, u64 address);

/* The name as perf shows it: demangled, with no parameters and no version. */
const char *symbol__name(struct symbol *symbol);

/* The same with parameters, for the caller to free. */
char *symbol__signature(const struct symbol *symbol);

/* Whether @test accepts any name of @function or of its aliases, in any of the three forms. */
bool symbols__any_name(const struct symbols *symbols, struct symbol *function,
		       bool (*test)(const char *name, const char *wanted), const char *wanted);

#endif /* BRTYPE_TOOLS_BINARY_SYMBOLS_H */
