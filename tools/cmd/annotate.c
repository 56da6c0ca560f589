// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "tools/base/message.h"
#include "tools/cmd/commands.h"
#include "tools/cmd/options.h"
#include "tools/views/annotate/listing.h"
#include "tools/views/caveats.h"
#include "tools/views/terminal/terminal.h"

enum {
	OPTION_NO_SOURCE = OPTION_OWN,
};

static const char usage[] =
	"Usage: brtype annotate [OPTION]... [SYMBOL]\n"
	"\n"
	"Show a function's instructions with their share of the samples, and where its\n"
	"branches went. SYMBOL is a name or a 0xADDRESS; without it, the hottest functions\n"
	"are shown. On a terminal this opens a browser, in which h lists the keys.\n"
	"\n" VIEW_HELP "      --stdio              text in place of the browser\n" JSON_HELP
	"  -s, --symbol SYMBOL      the same as the argument\n"
	"      --top N              functions in the text: default 20, 0 for all\n"
	"  -e, --event NAME         whose samples count; default the event with the most\n"
	"      --no-source          leave out source lines\n" OBJDUMP_HELP;

struct request {
	const char *symbol;
	bool with_source;
	struct common_options common;
};

static int take_option(void *own, int option)
{
	struct request *request = own;

	if (option == 's')
		request->symbol = optarg;
	else
		request->with_source = false;
	return 0;
}

/* @json is the array that it goes into, or NULL for text. */
static bool show_function(const struct request *request, struct catalog *catalog,
			  struct function function, json_object *json)
{
	struct listing listing;
	char *problem = listing__init(&listing, catalog, function);

	if (problem) {
		pr_err("%s", problem);
		free(problem);
		return false;
	}
	if (json)
		listing__add_json(&listing, request->common.percent_type, request->with_source,
				  json);
	else
		listing__print(&listing, request->common.percent_type, request->with_source);
	listing__exit(&listing);
	return true;
}

/* Without @chosen, the hottest */
static bool show_functions(const struct request *request, struct catalog *catalog,
			   const struct function *chosen, json_object *json)
{
	size_t nr = 0, top = request->common.top ?: DEFAULT_TOP;

	if (chosen)
		return show_function(request, catalog, *chosen, json);
	array__for_each(function, &catalog->functions) {
		if (!function__has_listing(*function) || !(*function)->samples.hits || nr == top)
			continue;
		if (nr++ && !json)
			putchar('\n');
		if (!show_function(request, catalog, **function, json))
			return false;
	}
	return true;
}

static bool print_json(const struct request *request, struct catalog *catalog,
		       const struct function *chosen)
{
	const struct profile_event *event = catalog->flow->event;
	json_object *root = json__begin();

	json__add_text(root, "event", event->name);
	json__add_count(root, "samples", event->samples.hits);
	json__add_count(root, "period", event->samples.period);
	json__add_text(root, "percent_type", percent_type__name(request->common.percent_type));
	if (!show_functions(request, catalog, chosen, json__add_array(root, "functions"))) {
		json_object_put(root);
		return false;
	}
	caveats__add_json(&(struct texts){}, root);
	json__print(root);
	return true;
}

static bool has_hot_function(const struct catalog *catalog)
{
	catalog__warn_of_obstacles(catalog);
	array__for_each(function, &catalog->functions)
		if (function__has_listing(*function) && (*function)->samples.hits)
			return true;
	pr_err("no sample is in a function that can be annotated%s",
	       catalog->selection ? "; check the names given to --dsos against 'brtype report'" :
				    "");
	return false;
}

static bool annotate(const struct request *request, struct catalog *catalog)
{
	const struct common_options *common = &request->common;
	const char *caveat = profile_event__caveat(catalog->flow->event);
	struct function function, *chosen = request->symbol ? &function : NULL;
	struct terminal_start start = { chosen, TERMINAL_LIST,
					common_options__for_views(common, TERMINAL_ROWS),
					request->with_source };

	function_list__sort(&catalog->functions, common->percent_type);
	if (request->symbol ? !catalog__find(catalog, request->symbol, &function) :
			      !has_hot_function(catalog))
		return false;

	if (caveat)
		pr_warn("%s", caveat);
	if (common->json)
		return print_json(request, catalog, chosen);
	if (!common->stdio && terminal__is_present())
		return terminal__browse(catalog, &start);
	return show_functions(request, catalog, chosen, NULL);
}

static int run(void *own, const struct common_options *common, char **arguments)
{
	struct request *request = own;
	const struct profile_event *event;
	struct profile profile;
	struct catalog catalog;
	struct flow flow;
	bool done = false;

	request->common = *common;
	request->symbol = arguments[0] ?: request->symbol;
	if (common_options__load(&request->common, &profile, true))
		return EXIT_FAILURE;
	event = choose_event(&profile, common->event);
	if (event) {
		flow__init(&flow, &profile, event);
		catalog__init(&catalog, &flow, request->common.binaries, request->common.objdump);
		done = annotate(request, &catalog);
		catalog__exit(&catalog);
		flow__exit(&flow);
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
		{},
	};
	static const struct command_line line = {
		usage, ":hi:d:e:s:", options, take_option, run, 1
	};
	struct request request = { .with_source = true };

	return command_line__run(&line, argc, argv, &request);
}
