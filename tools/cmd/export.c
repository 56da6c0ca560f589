// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "tools/base/message.h"
#include "tools/cmd/commands.h"
#include "tools/cmd/options.h"
#include "tools/export/export.h"

#define FORMATS "bolt, llvm, pprof or folded"

static const struct export_format *const formats[] = { &bolt_format, &llvm_format, &pprof_format,
						       &folded_format };

enum {
	OPTION_FORMAT = OPTION_OWN,
};

static const char usage[] =
	"Usage: brtype export --format FORMAT [OPTION]... [BINARY]\n"
	"\n"
	"Merge recordings by build-id into a profile for another tool. BINARY is the\n"
	"program or library to export; the default is the one with the most entries.\n"
	"\n"
	"      --format FORMAT      bolt    for perf2bolt and llvm-bolt, as pre-aggregated\n"
	"                           llvm    for llvm-profgen, as an unsymbolized profile\n"
	"                           pprof   for go tool pprof, Go's PGO and profile stores\n"
	"                           folded  for flame graph tools\n"
	"  -i, --input FILE         default perf.data, - for a pipe; several merge\n"
	"  -o, --output FILE        default standard output, or perf.FORMAT if that is a\n"
	"                           terminal; an earlier FILE becomes FILE.old\n" PATH_HELP;

static int take_option(void *own, int option)
{
	struct export_request *request = own;
	size_t i;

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

static int run(struct export_request *request, const struct common_options *common)
{
	char *file;
	int err;

	if (!request->format) {
		pr_err("name a format with --format: " FORMATS "; see 'brtype export --help'");
		return EXIT_USAGE;
	}
	file = xasprintf("perf.%s", request->format->name);
	request->output = request->output ?: isatty(STDOUT_FILENO) ? file : "-";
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
		{ "output", required_argument, NULL, 'o' },
		{},
	};
	static const struct command_line line = { usage, ":hi:o:", options, take_option, 1 };
	struct export_request request = {};
	struct common_options common = {};
	int status = command_line__parse(&line, argc, argv, &common, &request);

	if (status == COMMAND_GO_ON) {
		request.binary = argv[optind];
		status = run(&request, &common);
	}
	common_options__exit(&common);
	return status;
}
