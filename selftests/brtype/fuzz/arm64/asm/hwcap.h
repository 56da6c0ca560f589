/* SPDX-License-Identifier: GPL-2.0 */
/* Stands in for arm64's own header on other machines. Only the names matter there. */
#ifndef BRTYPE_SELFTESTS_FUZZ_ARM64_ASM_HWCAP_H
#define BRTYPE_SELFTESTS_FUZZ_ARM64_ASM_HWCAP_H

enum {
	HWCAP_ASIMDDP = 1 << 0,
	HWCAP_ATOMICS = 1 << 1,
	HWCAP_CRC32 = 1 << 2,
	HWCAP_FLAGM = 1 << 3,
	HWCAP_ILRCPC = 1 << 4,
	HWCAP_JSCVT = 1 << 5,
	HWCAP_LRCPC = 1 << 6,
	HWCAP_PACA = 1 << 7,
	HWCAP_PMULL = 1 << 8,
	HWCAP_SB = 1 << 9,
	HWCAP_SHA3 = 1 << 10,
	HWCAP_SVE = 1 << 11,
};

#endif /* BRTYPE_SELFTESTS_FUZZ_ARM64_ASM_HWCAP_H */
