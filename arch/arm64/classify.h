/* SPDX-License-Identifier: GPL-2.0 */
/* A64 branches, with the perf types that the BRBE driver gives them. */
#ifndef BRTYPE_ARCH_ARM64_CLASSIFY_H
#define BRTYPE_ARCH_ARM64_CLASSIFY_H

#include "lib/classify.h"

#define ARM64_INSN_LEN 4

/* Classify an instruction that is already fetched. Every word that is no branch is accepted. */
void arm64_classify_word(u32 word, u64 ip, struct brt_insn *insn);

/* Instructions are little-endian, whatever the byte order of data. */
brt_classify_fn arm64_classify;

#endif /* BRTYPE_ARCH_ARM64_CLASSIFY_H */
