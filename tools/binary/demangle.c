// SPDX-License-Identifier: GPL-2.0
#include <libiberty/demangle.h>

#include "tools/binary/demangle.h"

char *demangle(const char *name, bool with_parameters)
{
	int options = with_parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS;

	/* An old Rust name is also a valid C++ name. */
	return rust_demangle(name, options) ?: cplus_demangle_v3(name, options);
}
