// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "lib/names.h"
#include "tools/base/message.h"
#include "tools/binary/sweep.h"
#include "tools/cmd/commands.h"
#include "tools/cmd/options.h"

static const char usage[] =
	"Usage: brtype scan ELF\n"
	"\n"
	"List the branch instructions of an x86, arm64, powerpc or s390 ELF file, one a\n"
	"line: the address in hex, the type, and the target if the instruction holds it.\n";

static void print_branch(u64 address, const struct brt_insn *insn)
{
	if (insn->type == PERF_BR_UNKNOWN)
		return;
	if (insn->direct)
		printf("%llx %s %llx\n", address, brt_type_name(insn->type), insn->target);
	else
		printf("%llx %s\n", address, brt_type_name(insn->type));
}

static const char *scan(const struct image *image)
{
	if (!image->cpu)
		return "it is not for x86, arm64, powerpc or s390";
	if (image__is_cut_off(image))
		return "it is cut off; copy it again";
	if (!image__sweep(image, print_branch))
		return "it has no code; name the binary itself, not its debug file";
	return NULL;
}

static int run(void *own, const struct common_options *common, char **arguments)
{
	const char *path = arguments[0];
	struct image *image;
	const char *problem;
	int err;

	if (!path) {
		pr_err("name an ELF file; see 'brtype scan --help'");
		return EXIT_USAGE;
	}
	err = image__open(path, &image);
	if (err == -ENOEXEC)
		problem = "it is not an ELF file; name a program, a library or an object file";
	else
		problem = err ? strerror(-err) : scan(image);
	if (problem)
		pr_err("cannot scan %s: %s", path, problem);
	image__close(image);
	return problem ? EXIT_FAILURE : EXIT_SUCCESS;
}

int cmd_scan(int argc, char **argv)
{
	static const struct option options[] = { { "help", no_argument, NULL, 'h' }, {} };
	static const struct command_line line = { usage, ":h", options, NULL, run, 1 };

	return command_line__run(&line, argc, argv, NULL);
}
