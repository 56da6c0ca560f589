/* SPDX-License-Identifier: GPL-2.0 */
/* perf's folder of binaries by their build-ids. */
#ifndef BRTYPE_TOOLS_BINARY_BUILD_ID_CACHE_H
#define BRTYPE_TOOLS_BINARY_BUILD_ID_CACHE_H

#include "tools/binary/image.h"

/* @symfs may be NULL. The caller frees the result. */
char *build_id_cache__dir(const char *symfs);

bool build_id_cache__has(const struct build_id *id);

/* Write @image to a @path in the cache, where it appears whole or not at all. */
int build_id_cache__write(const struct image *image, const char *path, mode_t mode);

/* Keep a copy of the file @fd, which was mapped as @path, unless it no longer has this @id. */
int build_id_cache__add(int fd, const char *path, const struct build_id *id);

#endif /* BRTYPE_TOOLS_BINARY_BUILD_ID_CACHE_H */
