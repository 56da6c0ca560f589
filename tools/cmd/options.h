/* SPDX-License-Identifier: GPL-2.0 */
/* The options that the commands which read recordings have in common. */
#ifndef BRTYPE_TOOLS_CMD_OPTIONS_H
#define BRTYPE_TOOLS_CMD_OPTIONS_H

#include <getopt.h>

#include "tools/views/report/report.h"

#define DEFAULT_TOP 20

enum {
	OPTION_SYMFS = 0x100,
	OPTION_VMLINUX,
	OPTION_PERCENT_TYPE,
	OPTION_STDIO,
	OPTION_TOP,
	OPTION_JSON,
	OPTION_HTML,
	OPTION_OBJDUMP,
	OPTION_PER,
	OPTION_OWN, /* the first that a command may use */
};

/* clang-format off */
#define PATH_OPTIONS						\
	{ "symfs", required_argument, NULL, OPTION_SYMFS },	\
	{ "vmlinux", required_argument, NULL, OPTION_VMLINUX }

#define INPUT_OPTIONS						\
	{ "input", required_argument, NULL, 'i' },		\
	PATH_OPTIONS,						\
	{ "help", no_argument, NULL, 'h' }

#define VIEW_OPTIONS								\
	INPUT_OPTIONS,								\
	{ "dsos", required_argument, NULL, 'd' },				\
	{ "percent-type", required_argument, NULL, OPTION_PERCENT_TYPE },	\
	{ "top", required_argument, NULL, OPTION_TOP },				\
	{ "json", no_argument, NULL, OPTION_JSON },				\
	{ "objdump", required_argument, NULL, OPTION_OBJDUMP },			\
	{ "stdio", no_argument, NULL, OPTION_STDIO }
/* clang-format on */

#define PATH_HELP                                                               \
	"      --symfs DIR          look for binaries under DIR, not under /\n" \
	"      --vmlinux FILE       the recorded kernel, if it is not in a usual place\n"
#define DSOS_HELP    "  -d, --dsos LIST          only these binaries, by path or by name\n"
#define SYMBOLS_HELP "  -S, --symbols LIST       only these functions\n"
#define TOP_HELP     "      --top N              rows in a table: default 20, 0 for all\n"
#define JSON_HELP    "      --json               one JSON object in place of the text\n"
#define OBJDUMP_HELP \
	"      --objdump PATH       the GNU objdump that gives the instructions' text\n"
#define PER_HELP  "      --per FUNCTION       the unit of work: give costs for each call of it\n"
#define HTML_HELP "      --html FILE          write a web page that needs no other file\n"

#define VIEW_HELP                                                                               \
	"  -i, --input FILE         default perf.data, - for a pipe; several merge\n" PATH_HELP \
		DSOS_HELP                                                                       \
	"      --percent-type TYPE  local-period (default), global-period, local-hits\n"        \
	"                           or global-hits\n"

/* @top is 0 unless it was given. */
struct common_options {
	ARRAY_OF(const char *) inputs;
	struct search_paths paths;
	char *binaries;
	char *symbols;
	struct percent_type percent_type;
	size_t top;
	bool stdio;
	bool json;
	const char *html;
	const char *objdump;
	const char *event;
	const char *unit;
};

/**
 * struct command_line - how to read a command's arguments
 * @usage: the text for --help
 * @letters: for getopt, starting with ":"
 * @options: likewise
 * @take: take in one of the command's own; return 0, or -EINVAL after a message
 * @run: do the work, and return the exit status. @arguments end in NULL.
 * @max_arguments: how many may follow the options
 */
struct command_line {
	const char *usage;
	const char *letters;
	const struct option *options;
	int (*take)(void *own, int option);
	int (*run)(void *own, const struct common_options *common, char **arguments);
	int max_arguments;
};

/* Read the arguments and run the command. Return the exit status. */
int command_line__run(const struct command_line *line, int argc, char **argv, void *own);

/* Read all the inputs. Return 0, or a negative errno after a message and with nothing to free. */
int common_options__load(const struct common_options *common, struct profile *profile,
			 bool with_code);

/* @default_top is for a user who has given no --top. */
struct report_options common_options__for_views(const struct common_options *common,
						size_t default_top);

#endif /* BRTYPE_TOOLS_CMD_OPTIONS_H */
