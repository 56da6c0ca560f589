/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a traced process's code is mapped with PROT_BTI. */
#ifndef BRTYPE_TOOLS_RECORD_PTRACE_ARM64_BTI_H
#define BRTYPE_TOOLS_RECORD_PTRACE_ARM64_BTI_H

#include "lib/reader.h"

/* brt_reader.is_guarded, for the reader of a struct snapshot. */
bool bti__is_guarded(struct brt_reader *reader, u64 addr);

#endif /* BRTYPE_TOOLS_RECORD_PTRACE_ARM64_BTI_H */
