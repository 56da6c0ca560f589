/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the subject was built as an optimiser needs it. Each message names the missing flag. */
#ifndef BRTYPE_TOOLS_EXPORT_NEEDS_H
#define BRTYPE_TOOLS_EXPORT_NEEDS_H

#include "tools/export/export.h"

/* These only warn, since the profile may be for another file of the same build. */
int needs__check_bolt(struct exporter *exporter);
void needs__check_llvm(const struct exporter *exporter);

/* This one can fail. It settles the version of GCC to write for. */
int needs__check_gcc(struct exporter *exporter);

#endif /* BRTYPE_TOOLS_EXPORT_NEEDS_H */
