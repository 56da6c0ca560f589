/* SPDX-License-Identifier: GPL-2.0 */
/* What every fuzz target needs: libFuzzer's entry points, and ways to hand an input on. */
#ifndef BRTYPE_SELFTESTS_FUZZ_COMMON_FUZZ_H
#define BRTYPE_SELFTESTS_FUZZ_COMMON_FUZZ_H

#include "lib/base.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed);
size_t LLVMFuzzerMutate(u8 *data, size_t size, size_t max_size);

/* A broken promise is a crash. The stack trace names the line. */
#define PROMISE(condition) ((condition) ? (void)0 : __builtin_trap())

/* A copy on the heap, where ASan sees a read past either end. The caller frees it. */
u8 *fuzz__copy(const void *data, size_t size);

/* The path of a file that holds @data until the next call. */
const char *fuzz__file(const u8 *data, size_t size);

#endif /* BRTYPE_SELFTESTS_FUZZ_COMMON_FUZZ_H */
