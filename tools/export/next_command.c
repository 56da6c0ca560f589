// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "tools/base/alloc.h"
#include "tools/base/escape.h"
#include "tools/export/next_command.h"

char *next_command(enum export_format format, const char *profile, const char *binary)
{
	char *input = quote_path(profile, ""), *program = quote_path(binary, "");
	char *output = quote_path(basename(binary), format == EXPORT_BOLT ? ".fdata" : ".prof");
	char *command;

	if (format == EXPORT_BOLT)
		command = xasprintf("perf2bolt -pa -p %s -o %s %s", input, output, program);
	else if (format == EXPORT_LLVM)
		command =
			xasprintf("llvm-profgen --unsymbolized-profile=%s --binary=%s --output=%s",
				  input, program, output);
	else if (format == EXPORT_PPROF)
		command = xasprintf("go tool pprof -top %s", input);
	else
		command = xasprintf("flamegraph.pl %s >flame.svg", input);
	free(input);
	free(program);
	free(output);
	return command;
}
