/* SPDX-License-Identifier: GPL-2.0 */
/* Test results on standard output, in the kernel's KTAP format. */
#ifndef BRTYPE_TOOLS_BASE_KTAP_H
#define BRTYPE_TOOLS_BASE_KTAP_H

#include "lib/base.h"

/* kselftest's exit codes */
#define KSFT_PASS 0
#define KSFT_FAIL 1
#define KSFT_SKIP 4

/* Print the version line and the plan: exactly @nr_tests results must follow. */
void ktap_begin(unsigned int nr_tests);

/* Report one test, and return @passed. */
__printf(2, 3) bool ktap_result(bool passed, const char *format, ...);
void ktap_skip(const char *name, const char *reason);
__printf(1, 2) void ktap_diag(const char *format, ...);

/* Return the exit code: KSFT_SKIP if nothing ran, KSFT_FAIL if a test failed or the plan was missed. */
int ktap_end(void);

#endif /* BRTYPE_TOOLS_BASE_KTAP_H */
