/* SPDX-License-Identifier: GPL-2.0 */
/* Machine code as text, such as "48 89 e5". */
#ifndef BRTYPE_SELFTESTS_HARNESS_HEX_H
#define BRTYPE_SELFTESTS_HARNESS_HEX_H

#include "lib/base.h"

#define HEX_MAX_BYTES 64

/* The text lasts until the next call. */
const char *hex_bytes(const void *bytes, size_t size);

/* Return the number of bytes. */
size_t hex_parse(const char *text, u8 *bytes);

#endif /* BRTYPE_SELFTESTS_HARNESS_HEX_H */
