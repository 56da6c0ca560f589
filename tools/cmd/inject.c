// SPDX-License-Identifier: GPL-2.0
#include "tools/base/message.h"
#include "tools/cmd/commands.h"
#include "tools/cmd/options.h"
#include "tools/session/typed_copy.h"

static const char usage[] =
	"Usage: brtype inject [-i FILE] -o FILE [OPTION]...\n"
	"\n"
	"Copy a recording, and give each branch entry that has no type the one that its\n"
	"binary's code has. Stock perf then shows the types. A recording that was made\n"
	"into a pipe becomes an ordinary file, which BOLT and llvm-profgen can read.\n"
	"\n"
	"  -i, --input FILE         default perf.data, - for a pipe\n"
	"  -o, --output FILE        - for a pipe; an earlier FILE becomes FILE.old\n" PATH_HELP;

static int take_output(void *output, int option)
{
	*(const char **)output = optarg;
	return 0;
}

static int run(void *own, const struct common_options *common, char **arguments)
{
	const char *output = *(const char **)own;
	struct binaries binaries;
	int err;

	if (!output || common->inputs.nr > 1) {
		pr_err("name one input with -i and one output with -o; see 'brtype inject --help'");
		return EXIT_USAGE;
	}
	if (binaries__init(&binaries, common->paths))
		return EXIT_FAILURE;
	err = inject(common->inputs.at[0], output, &binaries);
	binaries__exit(&binaries);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

int cmd_inject(int argc, char **argv)
{
	static const struct option options[] = {
		INPUT_OPTIONS,
		{ "output", required_argument, NULL, 'o' },
		{},
	};
	static const struct command_line line = { usage, ":hi:o:", options, take_output, run, 0 };
	const char *output = NULL;

	return command_line__run(&line, argc, argv, &output);
}
