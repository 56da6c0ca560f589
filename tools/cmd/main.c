// SPDX-License-Identifier: GPL-2.0
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/base/message.h"
#include "tools/base/version.h"
#include "tools/cmd/commands.h"

struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
};

static int cmd_help(int argc, char **argv);

static const struct command commands[] = {
	{ "record", cmd_record, "record a program's branches into perf.data" },
	{ "report", cmd_report, "show hot branches, functions, loops and calls, or write a page" },
	{ "diff", cmd_diff, "show what has changed between two recordings" },
	{ "annotate", cmd_annotate, "show a function's code with its samples and branches" },
	{ "export", cmd_export, "write a profile for BOLT, GCC, LLVM, pprof or flame graphs" },
	{ "inject", cmd_inject, "add branch types to a recording" },
	{ "scan", cmd_scan, "list the branch instructions of an ELF file" },
	{ "help", cmd_help, "show this list, or a command's options" },
};

static void usage(FILE *out)
{
	size_t i;

	fputs("Usage: brtype COMMAND [OPTION]...\n"
	      "       brtype --version\n"
	      "\n"
	      "Typed branch stacks for Linux perf.\n"
	      "\n"
	      "Commands:\n",
	      out);
	for (i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
}

static int run_command(int argc, char **argv)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(argv[0], commands[i].name))
			return commands[i].run(argc, argv);

	pr_err("unknown command '%s'; 'brtype help' lists the commands", argv[0]);
	return EXIT_USAGE;
}

static int cmd_help(int argc, char **argv)
{
	if (argc > 1 && argv[1][0] != '-' && strcmp(argv[1], "help"))
		return run_command(2, (char *[]){ argv[1], "--help", NULL });

	usage(stdout);
	return EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
	if (argc < 2) {
		usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--version")) {
		puts("brtype " BRTYPE_VERSION);
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		return cmd_help(argc - 1, argv + 1);
	return run_command(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	int status;

	setlocale(LC_CTYPE, "");
	status = run(argc, argv);
	return flush_stdout() ? status : EXIT_FAILURE;
}
