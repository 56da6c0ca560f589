/* SPDX-License-Identifier: GPL-2.0 */
/* Adding types to a recording. */
#ifndef BRTYPE_TOOLS_SESSION_TYPED_COPY_H
#define BRTYPE_TOOLS_SESSION_TYPED_COPY_H

#include "tools/session/binary.h"

/*
 * Write a typed copy of the recording at @input to @output, and sum up on
 * standard error. Return 0, or a negative errno after a message; then a file
 * that was at @output is still there.
 */
int inject(const char *input, const char *output, struct binaries *binaries);

#endif /* BRTYPE_TOOLS_SESSION_TYPED_COPY_H */
