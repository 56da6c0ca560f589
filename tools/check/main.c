// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/base/message.h"
#include "tools/base/version.h"
#include "tools/check/modes.h"

static void usage(void)
{
	fputs("Usage: brtype-check\n"
	      "       brtype-check [--symfs DIR] [--vmlinux FILE] FILE\n"
	      "       brtype-check --verify [OPTION]... [--] COMMAND...\n"
	      "       brtype-check --version\n"
	      "\n"
	      "With no argument, test the branch stacks that this machine gives to perf, or say\n"
	      "what is missing. Results are in KTAP.\n"
	      "\n"
	      "With FILE, or - for a pipe, test a recording: its format, its entries' values,\n"
	      "and that they agree with the binaries.\n"
	      "\n"
	      "      --symfs DIR     look for binaries under DIR, not under /\n"
	      "      --vmlinux FILE  the recorded kernel, if it is not in a usual place\n"
	      "\n"
	      "With --verify, compare the look-ahead with the single-stepped CPU on COMMAND;\n"
	      "see 'brtype-check --verify --help'.\n"
	      "\n"
	      "Exit status: 0 passed, 1 a check failed, 2 bad usage or an unreadable file,\n"
	      "4 no source of branch stacks.\n",
	      stdout);
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "help", no_argument, NULL, 'h' },
		{ "symfs", required_argument, NULL, 's' },
		{ "version", no_argument, NULL, 'V' },
		{ "vmlinux", required_argument, NULL, 'k' },
		{},
	};
	struct search_paths paths = {};
	int option;

	if (argc > 1 && !strcmp(argv[1], "--verify"))
		return check_verify(argc - 1, argv + 1);

	opterr = 0;
	while ((option = getopt_long(argc, argv, ":h", options, NULL)) == 's' || option == 'k')
		*(option == 's' ? &paths.symfs : &paths.vmlinux) = optarg;
	switch (option) {
	case -1:
		break;
	case ':':
		pr_err("option '%s' needs a %s; see 'brtype-check --help'", argv[optind - 1],
		       optopt == 's' ? "folder" : "file");
		return CHECK_EXIT_USAGE;
	case 'h':
		usage();
		return EXIT_SUCCESS;
	case 'V':
		puts("brtype-check " BRTYPE_VERSION);
		return EXIT_SUCCESS;
	default:
		pr_err("unknown option '%s'; see 'brtype-check --help'", argv[max(optind - 1, 1)]);
		return CHECK_EXIT_USAGE;
	}

	if (optind == argc && !paths.symfs && !paths.vmlinux)
		return check_machine();
	if (optind == argc - 1)
		return check_file(argv[optind], paths);
	pr_err("name one recording; see 'brtype-check --help'");
	return CHECK_EXIT_USAGE;
}

int main(int argc, char **argv)
{
	int status;

	setlocale(LC_CTYPE, "");
	status = run(argc, argv);
	return flush_stdout() ? status : CHECK_EXIT_USAGE;
}
