// SPDX-License-Identifier: GPL-2.0
/* Any bytes as a jitdump and as a perf map. */
#include "selftests/brtype/fuzz/common/fuzz.h"
#include "tools/binary/jit.h"

/* Making an image takes time in step with the size of the function. */
#define SMALL_FUNCTION 65536

static void check(const char *(*read)(struct jit_functions *, FILE *), const char *path,
		  size_t size)
{
	struct jit_functions functions = {};
	FILE *file = fopen(path, "re");
	unsigned int images = 0;

	read(&functions, file);
	array__for_each(function, &functions.all) {
		struct image *image;

		PROMISE(function->size && function->size <= JIT_MAX_CODE_SIZE);
		PROMISE(function->address + function->size > function->address);
		PROMISE(function->name_at <= size);
		PROMISE(!function->code_at || function->code_at + function->size <= size);
		if (function->size > SMALL_FUNCTION || images++ > 4)
			continue;
		image = jit_function__image(&functions, function, file, path);
		PROMISE(image && image->segments.nr == 1 &&
			image->segments.at[0].size == function->size);
		image__close(image);
	}
	free(functions.all.at);
	fclose(file);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const char *path = fuzz__file(data, size);

	check(jit_functions__read_dump, path, size);
	check(jit_functions__read_map, path, size);
	return 0;
}
