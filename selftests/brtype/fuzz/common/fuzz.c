// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "selftests/brtype/fuzz/common/fuzz.h"
#include "tools/base/alloc.h"

u8 *fuzz__copy(const void *data, size_t size)
{
	return memcpy(xreallocarray(NULL, size, 1), data, size);
}

const char *fuzz__file(const u8 *data, size_t size)
{
	static char *path;
	static int fd;

	if (!path) {
		fd = memfd_create("input", 0);
		path = xasprintf("/proc/self/fd/%d", fd);
	}
	PROMISE(!ftruncate(fd, size) && pwrite(fd, data, size, 0) == (ssize_t)size);
	return path;
}
