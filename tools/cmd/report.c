// SPDX-License-Identifier: GPL-2.0
#include "tools/base/message.h"
#include "tools/cmd/commands.h"
#include "tools/cmd/options.h"
#include "tools/views/caveats.h"
#include "tools/views/html/page.h"
#include "tools/views/terminal/terminal.h"
#include "tools/views/unit.h"

enum {
	OPTION_TYPE = OPTION_OWN,
	OPTION_VIEW,
	OPTION_TUI,
};

static const char usage[] =
	"Usage: brtype report [OPTION]...\n"
	"\n"
	"Answer a question about a recording. The filters go by a branch's source.\n"
	"\n"
	"      --view NAME          branches   types, hot branches, targets (default)\n"
	"                           functions  where time and instructions go\n"
	"                           loops      the hot loops and their trip counts\n"
	"                           bias       which way conditional branches go\n"
	"                           calls      callers and callees\n" PER_HELP VIEW_HELP
		SYMBOLS_HELP
	"      --type LIST          only these types, such as COND,IND_CALL\n" TOP_HELP JSON_HELP
		HTML_HELP OBJDUMP_HELP
	"      --tui                browse all views on the terminal\n";

struct request {
	struct common_options common;
	u32 types;
	enum view_kind view;
	bool view_given;
	bool tui;
};

static int add_type(u32 *types, const char *name, size_t len)
{
	unsigned int type;

	for (type = 0; type < NR_BRANCH_TYPES; type++) {
		const char *known = branch_type__name(type);

		if (known && strlen(known) == len && !strncasecmp(known, name, len)) {
			*types |= BIT(type);
			return 0;
		}
	}
	pr_err("unknown type '%.*s'; choose from COND, UNCOND, IND, CALL, IND_CALL, RET, SYSCALL, SYSRET, COND_CALL, COND_RET, ERET, IRQ and UNKNOWN",
	       (int)len, name);
	return -EINVAL;
}

static int add_types(u32 *types, const char *list)
{
	const char *end;

	do {
		end = strchrnul(list, ',');
		if (add_type(types, list, end - list))
			return -EINVAL;
		list = end + 1;
	} while (*end);
	return 0;
}

static int take_option(void *own, int option)
{
	struct request *request = own;

	switch (option) {
	case OPTION_TYPE:
		return add_types(&request->types, optarg);
	case OPTION_VIEW:
		request->view_given = true;
		return view_kind__parse(&request->view, optarg);
	default:
		request->tui = true;
		return 0;
	}
}

static struct report_options options_of(const struct request *request, size_t default_top)
{
	struct report_options options = common_options__for_views(&request->common, default_top);

	options.types = request->types;
	return options;
}

/* Any view but the default adds to that one's fields. */
static void print_view(const struct request *request, const struct profile *profile,
		       struct flow *flow)
{
	struct report_options options = options_of(request, DEFAULT_TOP);
	json_object *root = request->common.json ? profile__report_json(profile, &options) : NULL;
	struct tables tables = {}, per = {};
	struct texts caveats = profile->parts ? flow__caveats(flow) : profile__caveats(profile);

	if (request->view != VIEW_BRANCHES)
		tables = views[request->view].build(flow, &options);
	if (options.unit)
		per = view_unit(flow, &options, &caveats, root);
	if (root) {
		caveats__add_json(&caveats, root);
		tables__add_json(&tables, root);
		json__print(root);
	} else if (request->view == VIEW_BRANCHES && (request->view_given || !options.unit)) {
		size_t nr_shown = profile->biases.nr;

		profile__print_report(profile, &options);
		if (caveats.nr > nr_shown)
			caveats__print(
				&(struct texts){ caveats.at + nr_shown, caveats.nr - nr_shown });
		tables__print(&per);
	} else {
		profile__print_counts(profile);
		caveats__print(&caveats);
		tables__print(&per);
		tables__print(&tables);
	}
	tables__exit(&per);
	tables__exit(&tables);
	texts__exit(&caveats);
}

static bool write_page(const struct request *request, struct catalog *catalog)
{
	const struct common_options *common = &request->common;
	struct report_options options = options_of(request, PAGE_ROWS);
	struct texts caveats = flow__caveats(catalog->flow);
	char *name = xasprintf(common->inputs.nr > 1 ? "%s and %zu more" : "%s",
			       basename(common->inputs.at[0]), common->inputs.nr - 1);
	struct tables per = {};
	struct page page;
	size_t i;

	if (options.unit)
		per = view_unit(catalog->flow, &options, &caveats, NULL);
	page__init(&page, catalog, &options, name,
		   request->view_given ? views[request->view].name : NULL, &caveats);
	page__add_recording(&page, name, catalog->flow);
	if (options.unit)
		page__add_tab(&page, "per", per.at, per.nr);
	tables__exit(&per);
	for (i = 0; i < NR_VIEWS; i++) {
		struct tables tables = views[i].build(catalog->flow, &options);

		page__add_tab(&page, views[i].name, tables.at, tables.nr);
		tables__exit(&tables);
	}
	texts__exit(&caveats);
	free(name);
	return page__finish(&page, common->html);
}

static bool show_code(const struct request *request, struct flow *flow)
{
	struct terminal_start start = { NULL, request->view, options_of(request, TERMINAL_ROWS),
					true };
	struct catalog catalog;
	bool done;

	catalog__init(&catalog, flow, request->common.binaries, request->common.objdump);
	done = request->common.html ? write_page(request, &catalog) :
				      terminal__browse(&catalog, &start);
	catalog__exit(&catalog);
	return done;
}

static int run(void *own, const struct common_options *common, char **arguments)
{
	struct request *request = own;
	bool with_code = common->html || (request->tui && !common->stdio && !common->json &&
					  terminal__is_present());
	bool is_default = request->view == VIEW_BRANCHES && !common->unit, done;
	struct profile profile;
	struct flow flow = {};

	request->common = *common;
	if (request->types && request->view != VIEW_BRANCHES) {
		pr_err("--type is for the branches view; the %s view needs all types",
		       views[request->view].name);
		return EXIT_USAGE;
	}
	if (common->unit && request->tui) {
		pr_err("--per does not go with --tui; use the text, --json or --html");
		return EXIT_USAGE;
	}
	if (common_options__load(common, &profile, with_code || !is_default))
		return EXIT_FAILURE;
	if (profile.parts)
		flow__init(&flow, &profile, profile__main_event(&profile));

	done = !common->unit || flow__check_unit(&flow, common->unit, "the recording");
	if (done && with_code)
		done = show_code(request, &flow);
	if (done && (common->json || !with_code))
		print_view(request, &profile, &flow);
	flow__exit(&flow);
	profile__exit(&profile);
	return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int cmd_report(int argc, char **argv)
{
	static const struct option options[] = {
		VIEW_OPTIONS,
		{ "symbols", required_argument, NULL, 'S' },
		{ "type", required_argument, NULL, OPTION_TYPE },
		{ "view", required_argument, NULL, OPTION_VIEW },
		{ "per", required_argument, NULL, OPTION_PER },
		{ "html", required_argument, NULL, OPTION_HTML },
		{ "tui", no_argument, NULL, OPTION_TUI },
		{},
	};
	static const struct command_line line = { usage, ":hi:d:S:", options, take_option, run, 0 };
	struct request request = {};

	return command_line__run(&line, argc, argv, &request);
}
