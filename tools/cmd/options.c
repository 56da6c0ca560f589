// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdio.h>

#include "tools/base/message.h"
#include "tools/base/number.h"
#include "tools/cmd/commands.h"
#include "tools/cmd/options.h"
#include "tools/views/html/file.h"

/* Add @more to a list with commas, which may be NULL. */
static void option_list__append(char **list, const char *more)
{
	char *longer = *list ? xasprintf("%s,%s", *list, more) : xstrdup(more);

	free(*list);
	*list = longer;
}

static int refuse_option(char **argv, int option)
{
	const char *word = argv[optind - 1];
	char letter[] = { '-', optopt, '\0' };

	if (option == ':')
		pr_err("option '%s' needs a value; see 'brtype %s --help'", word, argv[0]);
	else
		pr_err("unknown option '%s'; see 'brtype %s --help'",
		       optopt && strncmp(word, "--", 2) ? letter : word, argv[0]);
	return -EINVAL;
}

static int take_top(size_t *top)
{
	u64 value;

	if (parse_number("--top", optarg, 0, UINT32_MAX, &value))
		return -EINVAL;
	*top = value ?: SIZE_MAX;
	return 0;
}

static int take_option(const struct command_line *line, char **argv, int option,
		       struct common_options *common, void *own)
{
	switch (option) {
	case 'i':
		array__push(&common->inputs, optarg);
		return 0;
	case 'e':
		common->event = optarg;
		return 0;
	case 'd':
		option_list__append(&common->binaries, optarg);
		return 0;
	case 'S':
		option_list__append(&common->symbols, optarg);
		return 0;
	case OPTION_JSON:
		common->json = true;
		return 0;
	case OPTION_HTML:
		common->html = optarg;
		return 0;
	case OPTION_OBJDUMP:
		common->objdump = optarg;
		return 0;
	case OPTION_PER:
		common->unit = optarg;
		return 0;
	case OPTION_SYMFS:
		common->paths.symfs = optarg;
		return 0;
	case OPTION_VMLINUX:
		common->paths.vmlinux = optarg;
		return 0;
	case OPTION_PERCENT_TYPE:
		return percent_type__parse(&common->percent_type, optarg);
	case OPTION_TOP:
		return take_top(&common->top);
	case OPTION_STDIO:
		common->stdio = true;
		return 0;
	case ':':
	case '?':
		return refuse_option(argv, option);
	default:
		return line->take(own, option);
	}
}

static int parse_and_run(const struct command_line *line, int argc, char **argv,
			 struct common_options *common, void *own)
{
	int option;

	while ((option = getopt_long(argc, argv, line->letters, line->options, NULL)) != -1) {
		if (option == 'h') {
			fputs(line->usage, stdout);
			return EXIT_SUCCESS;
		}
		if (take_option(line, argv, option, common, own))
			return EXIT_USAGE;
	}
	if (argc - optind > line->max_arguments) {
		pr_err("unexpected argument '%s'; see 'brtype %s --help'",
		       argv[optind + line->max_arguments], argv[0]);
		return EXIT_USAGE;
	}
	if (common->json && common->html && !strcmp(common->html, "-")) {
		pr_err("--json and --html - cannot share standard output; name a file for the page");
		return EXIT_USAGE;
	}
	if (common->html && !page_file__check(common->html))
		return EXIT_FAILURE;
	if (!common->inputs.nr)
		array__push(&common->inputs, "perf.data");
	return line->run(own, common, argv + optind);
}

int command_line__run(const struct command_line *line, int argc, char **argv, void *own)
{
	struct common_options common = {};
	int status = parse_and_run(line, argc, argv, &common, own);

	free(common.inputs.at);
	free(common.binaries);
	free(common.symbols);
	return status;
}

int common_options__load(const struct common_options *common, struct profile *profile,
			 bool with_code)
{
	int err =
		profile__init(profile, common->paths,
			      (with_code ? PROFILE_FLOW : 0) | (common->html ? PROFILE_CHAINS : 0));

	if (err)
		return err;
	profile->lone_event = common->event;
	array__for_each(input, &common->inputs)
		err = err ?: profile__add(profile, *input);
	if (err)
		profile__exit(profile);
	return err;
}

struct report_options common_options__for_views(const struct common_options *common,
						size_t default_top)
{
	return (struct report_options){ .binaries = common->binaries,
					.symbols = common->symbols,
					.unit = common->unit,
					.percent_type = common->percent_type,
					.top = common->top ?: default_top };
}
