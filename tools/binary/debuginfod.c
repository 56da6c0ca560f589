// SPDX-License-Identifier: GPL-2.0
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/binary/debuginfod.h"

static bool is_set_up(void)
{
	return (getenv("DEBUGINFOD_URLS") ?: "")[0];
}

/* libdw loads the client only when it needs it, which spares us libcurl. */
static char *fetch(const struct build_id *id, bool debug_file)
{
	static const Dwfl_Callbacks callbacks = {};
	Dwfl *dwfl = id->size && is_set_up() ? dwfl_begin(&callbacks) : NULL;
	Dwfl_Module *module = dwfl ? dwfl_report_module(dwfl, "binary", 0, 1) : NULL;
	char *name = NULL, *link, *path = NULL;
	void *data = NULL;
	Elf *elf = NULL;
	int fd = -1;

	if (module && !dwfl_module_report_build_id(module, id->bytes, id->size, 0))
		fd = debug_file ? dwfl_standard_find_debuginfo(module, &data, "binary", 0, NULL,
							       NULL, 0, &name) :
				  dwfl_build_id_find_elf(module, &data, "binary", 0, &name, &elf);
	if (fd >= 0) {
		link = xasprintf("/proc/self/fd/%d", fd);
		path = realpath(link, NULL);
		free(link);
		close(fd);
	}
	elf_end(elf);
	free(name);
	dwfl_end(dwfl);
	return path;
}

char *debuginfod__fetch_binary(const struct build_id *id)
{
	return fetch(id, false);
}

char *debuginfod__fetch_debug_file(const struct build_id *id)
{
	return fetch(id, true);
}
