/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a traced process's code is mapped with PROT_BTI. */
#ifndef BRTYPE_TOOLS_TRACE_ARM64_GUARD_H
#define BRTYPE_TOOLS_TRACE_ARM64_GUARD_H

#include "lib/reader.h"

/* brt_reader.is_guarded, for the reader of a struct snapshot. */
bool guard__is_set(struct brt_reader *reader, u64 addr);

#endif /* BRTYPE_TOOLS_TRACE_ARM64_GUARD_H */
