/* SPDX-License-Identifier: GPL-2.0 */
/* Files from the debuginfod servers that the user has named in DEBUGINFOD_URLS. */
#ifndef BRTYPE_TOOLS_BINARY_DEBUGINFOD_H
#define BRTYPE_TOOLS_BINARY_DEBUGINFOD_H

#include "tools/binary/build_id.h"

/* These return the path of a local copy, for the caller to free; or NULL. */
char *debuginfod__fetch_binary(const struct build_id *id);
char *debuginfod__fetch_debug_file(const struct build_id *id);

#endif /* BRTYPE_TOOLS_BINARY_DEBUGINFOD_H */
