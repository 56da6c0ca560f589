/* SPDX-License-Identifier: GPL-2.0 */
/* What a file's code can do without the library's wrappers seeing it. */
#ifndef BRTYPE_TOOLS_RECORD_PRELOAD_CODE_SCAN_H
#define BRTYPE_TOOLS_RECORD_PRELOAD_CODE_SCAN_H

#include "tools/binary/image.h"

/* Whether it has an instruction for a system call. In doubt, it has. */
bool image__makes_system_calls(struct image *image);

/* Whether it calls the function @name of another file */
bool image__imports(const struct image *image, const char *name);

#endif /* BRTYPE_TOOLS_RECORD_PRELOAD_CODE_SCAN_H */
