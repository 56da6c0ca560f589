/* SPDX-License-Identifier: GPL-2.0 */
/* What one entry of DWARF says. */
#ifndef BRTYPE_TOOLS_BINARY_DIE_H
#define BRTYPE_TOOLS_BINARY_DIE_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "lib/base.h"

/* These give 0 or NULL unless the entry itself has the attribute. */
u64 die__number(Dwarf_Die *die, unsigned int name);
const char *die__string(Dwarf_Die *die, unsigned int name);

/* The entry that declares a function, which is not a copy or the definition of another. */
Dwarf_Die die__declaration(Dwarf_Die *function);

/*
 * A declaration's name after those of the namespaces, classes and functions around it, as the
 * demangler would write it. The caller frees it.
 */
char *die__qualified_name(Dwarf_Die *declaration);

#endif /* BRTYPE_TOOLS_BINARY_DIE_H */
