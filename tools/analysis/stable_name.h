/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a function's name that stays the same from one build to the next. */
#ifndef BRTYPE_TOOLS_ANALYSIS_STABLE_NAME_H
#define BRTYPE_TOOLS_ANALYSIS_STABLE_NAME_H

#include "tools/binary/symbols.h"

bool symbol__has_rust_name(const struct symbol *symbol);

/* The linker's name, or for Rust the one without hashes */
const char *symbol__stable_name(struct symbol *symbol);

/* Without what GCC and Clang add to the name of a clone or of a part */
int name__base_length(const char *name);

#endif /* BRTYPE_TOOLS_ANALYSIS_STABLE_NAME_H */
