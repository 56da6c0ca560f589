// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <unistd.h>

#include "tools/annotate/listing.h"
#include "tools/browser/browser.h"
#include "tools/brtype/commands.h"
#include "tools/brtype/options.h"
#include "tools/diag/message.h"

enum {
	OPTION_NO_SOURCE = OPTION_OWN,
	OPTION_OBJDUMP,
};

static const char usage[] =
	"Usage: brtype annotate [OPTION]... [SYMBOL]\n"
	"\n"
	"Show a function's instructions with their share of the samples, and where its\n"
	"branches went. SYMBOL is a name or a 0xADDRESS; without it, the hottest functions\n"
	"are shown. On a terminal this opens a browser, in which h lists the keys.\n"
	"\n" VIEW_HELP "      --stdio              text in place of the browser\n"
	"  -s, --symbol SYMBOL      the same as the argument\n"
	"      --top N              functions in the text: default 20, 0 for all\n"
	"  -e, --event NAME         whose samples count; default the event with the most\n"
	"      --no-source          leave out source lines\n"
	"      --objdump PATH       the GNU objdump that gives the instructions' text\n";

struct request {
	const char *symbol;
	const char *event;
	const char *objdump;
	bool with_source;
	struct common_options common;
};

static int take_option(void *own, int option)
{
	struct request *request = own;

	if (option == 'e')
		request->event = optarg;
	else if (option == 's')
		request->symbol = optarg;
	else if (option == OPTION_OBJDUMP)
		request->objdump = optarg;
	else
		request->with_source = false;
	return 0;
}

static bool print_function(const struct request *request, struct catalog *catalog,
			   struct function function)
{
	struct listing listing;
	char *problem = listing__init(&listing, catalog, function);

	if (problem) {
		pr_err("%s", problem);
		free(problem);
		return false;
	}
	listing__print(&listing, request->common.percent_type, request->with_source);
	listing__exit(&listing);
	return true;
}

static bool can_annotate(const struct function *function)
{
	return function->symbol && function->binary->state == BINARY_FOUND;
}

static bool print_hottest(const struct request *request, struct catalog *catalog)
{
	size_t nr = 0;

	array__for_each(function, &catalog->functions) {
		if (!can_annotate(function) || !function->samples.hits || nr == request->common.top)
			continue;
		if (nr++)
			putchar('\n');
		if (!print_function(request, catalog, *function))
			return false;
	}
	return true;
}

static bool has_hot_function(const struct catalog *catalog)
{
	catalog__warn_of_obstacles(catalog);
	array__for_each(function, &catalog->functions)
		if (can_annotate(function) && function->samples.hits)
			return true;
	pr_err("no sample is in a function that can be annotated%s",
	       catalog->selection ? "; check the names given to --dsos against 'brtype report'" :
				    "");
	return false;
}

static bool annotate(const struct request *request, struct catalog *catalog)
{
	const struct common_options *common = &request->common;
	const char *terminal = getenv("TERM") ?: "dumb";
	struct function function;

	catalog__sort(catalog, common->percent_type);
	if (request->symbol ? !catalog__find(catalog, request->symbol, &function) :
			      !has_hot_function(catalog))
		return false;

	if (!common->stdio && isatty(STDOUT_FILENO) && strcmp(terminal, "dumb"))
		return browse(catalog, request->symbol ? &function : NULL, common->percent_type,
			      request->with_source);
	return request->symbol ? print_function(request, catalog, function) :
				 print_hottest(request, catalog);
}

static int run(const struct request *request)
{
	struct profile profile;
	struct catalog catalog;
	bool done = false;

	if (common_options__load(&request->common, &profile, true))
		return EXIT_FAILURE;
	if (!catalog__init(&catalog, &profile, request->event, request->common.binaries,
			   request->objdump)) {
		done = annotate(request, &catalog);
		catalog__exit(&catalog);
	}
	profile__exit(&profile);
	return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int cmd_annotate(int argc, char **argv)
{
	static const struct option options[] = {
		VIEW_OPTIONS,
		{ "event", required_argument, NULL, 'e' },
		{ "symbol", required_argument, NULL, 's' },
		{ "no-source", no_argument, NULL, OPTION_NO_SOURCE },
		{ "objdump", required_argument, NULL, OPTION_OBJDUMP },
		{},
	};
	static const struct command_line line = { usage, ":hi:d:e:s:", options, take_option, 1 };
	struct request request = { .objdump = "objdump", .with_source = true };
	int status = command_line__parse(&line, argc, argv, &request.common, &request);

	if (status == COMMAND_GO_ON) {
		request.symbol = argv[optind] ?: request.symbol;
		status = run(&request);
	}
	common_options__exit(&request.common);
	return status;
}
