// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "tools/base/message.h"
#include "tools/base/number.h"
#include "tools/cmd/commands.h"
#include "tools/cmd/options.h"
#include "tools/export/export.h"

#define FORMATS "bolt, gcc, llvm, pprof or folded"

static const struct export_format *const formats[] = { &bolt_format, &gcc_format, &llvm_format,
						       &pprof_format, &folded_format };

enum {
	OPTION_FORMAT = OPTION_OWN,
	OPTION_GCC_VERSION,
};

static const char usage[] =
	"Usage: brtype export --format FORMAT [OPTION]... [BINARY]\n"
	"\n"
	"Merge recordings by build-id into a profile for another tool. BINARY is the\n"
	"program or library to export; the default is the one with the most entries.\n"
	"\n"
	"      --format FORMAT      bolt    for perf2bolt, as a pre-aggregated profile\n"
	"                           gcc     for GCC's -fauto-profile\n"
	"                           llvm    for llvm-profgen, and so for clang and rustc\n"
	"                           pprof   for go tool pprof, Go's PGO and profile stores\n"
	"                           folded  for flame graph tools\n"
	"      --gcc-version N      the GCC that will read the profile, 12 to 16; the\n"
	"                           default is the one that built BINARY\n"
	"  -i, --input FILE         default perf.data, - for a pipe; several merge\n"
	"  -o, --output FILE        default standard output, or perf.FORMAT if that is a\n"
	"                           terminal; an earlier FILE becomes FILE.old\n" PATH_HELP;

static int take_option(void *own, int option)
{
	struct export_request *request = own;
	u64 version;
	size_t i;

	if (option == OPTION_GCC_VERSION) {
		if (parse_number("--gcc-version", optarg, OLDEST_GCC, NEWEST_GCC, &version))
			return -EINVAL;
		request->gcc_version = version;
		return 0;
	}
	if (option == 'o') {
		request->output = optarg;
		return 0;
	}
	for (i = 0; i < ARRAY_SIZE(formats); i++) {
		request->format = formats[i];
		if (!strcmp(optarg, formats[i]->name))
			return 0;
	}
	pr_err("unknown format '%s'; choose " FORMATS, optarg);
	return -EINVAL;
}

static int run(void *own, const struct common_options *common, char **arguments)
{
	struct export_request *request = own;
	char *file;
	int err;

	if (!request->format) {
		pr_err("name a format with --format: " FORMATS "; see 'brtype export --help'");
		return EXIT_USAGE;
	}
	if (request->gcc_version && request->format != &gcc_format) {
		pr_err("--gcc-version goes only with --format gcc");
		return EXIT_USAGE;
	}
	file = xasprintf("perf.%s", request->format->name);
	request->output = request->output ?: isatty(STDOUT_FILENO) ? file : "-";
	request->binary = arguments[0];
	request->inputs = common->inputs.at;
	request->nr_inputs = common->inputs.nr;
	request->paths = common->paths;
	err = export_profile(request);
	free(file);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

int cmd_export(int argc, char **argv)
{
	static const struct option options[] = {
		INPUT_OPTIONS,
		{ "format", required_argument, NULL, OPTION_FORMAT },
		{ "gcc-version", required_argument, NULL, OPTION_GCC_VERSION },
		{ "output", required_argument, NULL, 'o' },
		{},
	};
	static const struct command_line line = { usage, ":hi:o:", options, take_option, run, 1 };
	struct export_request request = {};

	return command_line__run(&line, argc, argv, &request);
}
