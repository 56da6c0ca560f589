/* SPDX-License-Identifier: GPL-2.0 */
/* For the tests that feed damaged recordings to the tools. */
#ifndef BRTYPE_SELFTESTS_HARNESS_VIEWS_H
#define BRTYPE_SELFTESTS_HARNESS_VIEWS_H

#include "tools/views/report/report.h"

/* Print every view, the flame graph's frames, and the profile's diff with itself, which must be empty. */
void print_all_views(const struct profile *profile, const struct report_options *options);

#endif /* BRTYPE_SELFTESTS_HARNESS_VIEWS_H */
