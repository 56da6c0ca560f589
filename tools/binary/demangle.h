/* SPDX-License-Identifier: GPL-2.0 */
/* C++ and Rust names as their source has them. libiberty's header clashes with ours, and stays here. */
#ifndef BRTYPE_TOOLS_BINARY_DEMANGLE_H
#define BRTYPE_TOOLS_BINARY_DEMANGLE_H

#include <stdbool.h>

/* Return NULL for any other name. The caller frees the result. */
char *demangle(const char *name, bool with_parameters);

#endif /* BRTYPE_TOOLS_BINARY_DEMANGLE_H */
