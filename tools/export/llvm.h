/* SPDX-License-Identifier: GPL-2.0 */
/* What the two forms of llvm-profgen's input share. */
#ifndef BRTYPE_TOOLS_EXPORT_LLVM_H
#define BRTYPE_TOOLS_EXPORT_LLVM_H

#include "tools/export/export.h"

/* llvm-profgen's address for all that is not the binary's code */
#define LLVM_EXTERNAL 1

/* It assumes this size on every machine. */
#define LLVM_PAGE_SIZE 4096

extern const struct export_format llvm_script_format;

/* Say what the profile lacks, and return as a format's write does. */
int llvm__sum_up(const struct exporter *exporter, bool has_ranges, bool has_lost_callers);

#endif /* BRTYPE_TOOLS_EXPORT_LLVM_H */
