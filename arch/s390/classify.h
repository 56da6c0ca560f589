/* SPDX-License-Identifier: GPL-2.0 */
/* z/Architecture and ESA/390 branches, and their perf types. */
#ifndef BRTYPE_ARCH_S390_CLASSIFY_H
#define BRTYPE_ARCH_S390_CLASSIFY_H

#include "lib/classify.h"

brt_classify_fn s390_64_classify;
brt_classify_fn s390_31_classify;

/**
 * s390_executes() - find the subject of an EXECUTE
 * @code: a whole instruction
 * @ip: its address
 * @subject: set to the address of the instruction that runs in its place
 *
 * An EXECUTE branches only if its subject does, so alone it is classified as no
 * branch. A caller that can read the subject classifies that instead: relative
 * targets count from the subject's address.
 *
 * Return: true for an exrl that leaves its subject unmodified, which is how
 * expolines branch. Any other EXECUTE depends on registers.
 */
bool s390_executes(const u8 *code, u64 ip, u64 *subject);

#endif /* BRTYPE_ARCH_S390_CLASSIFY_H */
