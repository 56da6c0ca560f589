/* SPDX-License-Identifier: GPL-2.0 */
/* Power ISA branches, and their perf types. */
#ifndef BRTYPE_ARCH_POWERPC_CLASSIFY_H
#define BRTYPE_ARCH_POWERPC_CLASSIFY_H

#include "lib/classify.h"

#define POWERPC_WORD_LEN 4

brt_classify_fn powerpc_be_classify;
brt_classify_fn powerpc_le_classify;

#endif /* BRTYPE_ARCH_POWERPC_CLASSIFY_H */
