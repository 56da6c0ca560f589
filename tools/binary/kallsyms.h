/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the kernel's code, from /proc/kallsyms or a copy of it. */
#ifndef BRTYPE_TOOLS_BINARY_KALLSYMS_H
#define BRTYPE_TOOLS_BINARY_KALLSYMS_H

#include "tools/binary/synthetic.h"

/* @module is "" for the kernel itself. */
struct kallsym {
	u64 address;
	char *name;
	const char *module;
	bool global;
};

/**
 * struct kallsyms - the symbols of code
 * @all: in the file's order
 * @start: that of the kernel's own text: _text, or else _stext. It is 0 if addresses are hidden.
 * @start_name: which of the two
 * @end: _etext
 */
struct kallsyms {
	ARRAY_OF(struct kallsym) all;
	u64 start;
	const char *start_name;
	u64 end;
};

/* A file that cannot be read has no symbols. */
void kallsyms__load(struct kallsyms *kallsyms, const char *path);
void kallsyms__exit(struct kallsyms *kallsyms);

/* Give @code the names that @module has in its range. They last as long as @kallsyms. */
void kallsyms__name(const struct kallsyms *kallsyms, const char *module, struct code_object *code);

#endif /* BRTYPE_TOOLS_BINARY_KALLSYMS_H */
