/* SPDX-License-Identifier: GPL-2.0 */
/* An image together with its separate debug file, if it has one. */
#ifndef BRTYPE_TOOLS_BINARY_DEBUG_H
#define BRTYPE_TOOLS_BINARY_DEBUG_H

#include <elfutils/libdwfl.h>

#include "tools/binary/image.h"

/**
 * struct debug_dirs - where to look
 * @root: what to put before a path of the recording machine; "" for nothing
 * @cache: perf's build-id cache
 */
struct debug_dirs {
	const char *root;
	const char *cache;
};

struct debug_info {
	const struct image *image;
	const struct debug_dirs *dirs;
	Dwfl *dwfl;
	Dwfl_Module *module; /* at the image's own addresses */
	const char *recorded_path; /* the image's, unless the caller knows better */
};

/* Both arguments must outlive the result. No debug file is looked for until it is needed. */
struct debug_info *debug_info__new(const struct image *image, const struct debug_dirs *dirs);
void debug_info__delete(struct debug_info *info);

/* Return the separate debug file for the caller to close, or NULL. */
struct image *debug_info__open_file(struct debug_info *info);

/* Where a package would install the debug file of @id. The caller frees the path. */
char *debug_dirs__system_path(const struct debug_dirs *dirs, const struct build_id *id);

/* Return "DIR/.build-id/XX/REST" and then @suffix, for the caller to free. */
char *build_id__path(const struct build_id *id, const char *dir, const char *suffix);

#endif /* BRTYPE_TOOLS_BINARY_DEBUG_H */
