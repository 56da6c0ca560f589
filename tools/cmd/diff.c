// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <unistd.h>

#include "tools/base/escape.h"
#include "tools/base/message.h"
#include "tools/cmd/commands.h"
#include "tools/cmd/options.h"
#include "tools/views/diff/diff.h"
#include "tools/views/html/page.h"
#include "tools/views/markdown.h"

#define EXIT_PAST_LIMIT 3
#define EXIT_TOO_THIN	4

enum {
	OPTION_LIMIT = OPTION_OWN,
	OPTION_MARKDOWN,
};

static const char usage[] =
	"Usage: brtype diff [OPTION]... BEFORE[,BEFORE...] AFTER[,AFTER...]\n"
	"\n"
	"Say whether the same work takes more instructions after a change, and which\n"
	"functions, loops and lines explain that. Then show the shares of time, taken\n"
	"shares, trip counts and types that have changed by more than noise.\n"
	"\n" PER_HELP
	"      --limit PERCENT      exit with 3 if it is slower by more than this, and\n"
	"                           with 4 if the recordings are too thin to tell\n" PATH_HELP
		DSOS_HELP SYMBOLS_HELP TOP_HELP JSON_HELP
	"      --markdown           Markdown in place of the text\n" HTML_HELP OBJDUMP_HELP;

/* @limit is relative, or NAN. */
struct request {
	double limit;
	bool markdown;
};

static const char *const side_names[NR_SIDES] = { "before", "after" };

static void print_text(const struct diff *diff, char *const *paths, const struct flow *flows)
{
	char *verdict = escape_text(diff->verdict.text);
	struct tables all = {};
	enum side side;

	printf("%s\n\n", verdict);
	for (side = BEFORE; side < NR_SIDES; side++) {
		char *path = escape_text(paths[side]);

		printf("# %s: %s, with %llu samples and %llu branch entries\n",
		       side == BEFORE ? "Before" : "After", path, flows[side].profile->nr_records,
		       flows[side].profile->entries.hits);
		free(path);
	}
	caveats__print(&diff->caveats);
	array__for_each(table, &diff->costs)
		array__push(&all, *table);
	array__for_each(table, &diff->tables)
		array__push(&all, *table);
	tables__print(&all);
	free(all.at);
	free(verdict);
}

static void print_markdown(const struct diff *diff)
{
	struct texts notes = caveats__with_warnings(&diff->caveats);

	fputs("**", stdout);
	markdown__print_text(diff->verdict.text);
	puts("**");
	array__for_each(table, &diff->costs)
		markdown__print_table(table);
	array__for_each(table, &diff->tables)
		markdown__print_table(table);
	array__for_each(note, &notes) {
		fputs("\nNote: ", stdout);
		markdown__print_text(*note);
		puts(".");
	}
	texts__exit(&notes);
}

static void print_json(const struct diff *diff, char *const *paths, const struct flow *flows,
		       json_object *root)
{
	json_object *object;
	enum side side;

	for (side = BEFORE; side < NR_SIDES; side++) {
		object = json__add_object(root, side_names[side]);
		json__add_text(object, "file", paths[side]);
		json__add_count(object, "samples", flows[side].profile->nr_records);
		json__add_count(object, "entries", flows[side].profile->entries.hits);
	}
	caveats__add_json(&diff->caveats, root);
	tables__add_json(&diff->costs, root);
	tables__add_json(&diff->tables, root);
	json__print(root);
}

static bool write_page(const struct diff *diff, char *const *paths, struct flow *flows,
		       const struct common_options *common)
{
	char *title = xasprintf("from %s to %s", basename(paths[BEFORE]), basename(paths[AFTER]));
	struct report_options options = common_options__for_views(common, PAGE_ROWS);
	struct catalog catalog;
	struct page page;
	enum side side;
	bool written;

	catalog__init(&catalog, &flows[AFTER], common->binaries, common->objdump);
	page__init(&page, &catalog, &options, title, NULL, &diff->caveats);
	for (side = BEFORE; side < NR_SIDES; side++)
		page__add_recording(&page, paths[side], &flows[side]);
	json__add_text(page.root, "verdict", diff->verdict.text);
	page__add_tab(&page, "costs", diff->costs.at, diff->costs.nr);
	array__for_each(table, &diff->tables)
		page__add_tab(&page, table->key, table, 1);
	written = page__finish(&page, common->html);
	catalog__exit(&catalog);
	free(title);
	return written;
}

static int status_of(const struct verdict *verdict)
{
	if (verdict->kind == VERDICT_UNKNOWN && !isnan(verdict->limit))
		return EXIT_TOO_THIN;
	return verdict->is_past_limit ? EXIT_PAST_LIMIT : EXIT_SUCCESS;
}

static int compare(const struct request *request, const struct common_options *common,
		   char *const *paths, struct flow *flows)
{
	struct report_options options =
		common_options__for_views(common, common->html ? PAGE_ROWS : DEFAULT_TOP);
	json_object *root;
	struct diff diff;
	int status;

	if (!diff__check_filters(flows, &options) ||
	    (common->unit && !(flow__check_unit(&flows[BEFORE], common->unit, paths[BEFORE]) &&
			       flow__check_unit(&flows[AFTER], common->unit, paths[AFTER]))))
		return EXIT_FAILURE;
	root = common->json ? json__begin() : NULL;
	diff__init(&diff, flows, &options, request->limit, root);
	status = status_of(&diff.verdict);
	if (common->html && !write_page(&diff, paths, flows, common))
		status = EXIT_FAILURE;
	if (root)
		print_json(&diff, paths, flows, root);
	else if (request->markdown)
		print_markdown(&diff);
	else if (!common->html)
		print_text(&diff, paths, flows);
	diff__exit(&diff);
	return status;
}

/* A file may have a comma in its name. Return false after a message, with nothing to free. */
static bool load(struct profile *profile, struct common_options side, const char *paths)
{
	const char *separators = access(paths, F_OK) ? "," : "";
	char *list = xstrdup(paths), *rest = list;
	int err;

	memset(&side.inputs, 0, sizeof(side.inputs));
	while (rest)
		array__push(&side.inputs, strsep(&rest, separators));
	err = common_options__load(&side, profile, true);
	free(side.inputs.at);
	free(list);
	return !err;
}

/* Under a limit, the verdict says that it is too thin. */
static bool has_samples(const struct request *request, const struct profile *profiles)
{
	if (!isnan(request->limit) || (profiles[BEFORE].nr_samples && profiles[AFTER].nr_samples))
		return true;
	pr_err("there is nothing to compare without samples");
	return false;
}

static int run(void *own, const struct common_options *common, char **paths)
{
	const struct request *request = own;
	struct profile profiles[NR_SIDES];
	struct flow flows[NR_SIDES];
	int status = EXIT_FAILURE;
	size_t nr = 0;

	if (!paths[BEFORE] || !paths[AFTER]) {
		pr_err("name two recordings, as in 'brtype diff perf.data.old perf.data'");
		return EXIT_USAGE;
	}
	if (request->markdown && (common->json || !strcmp(common->html ?: "", "-"))) {
		pr_err("--markdown cannot share standard output with --json or --html -");
		return EXIT_USAGE;
	}
	for (; nr < NR_SIDES && load(&profiles[nr], *common, paths[nr]); nr++)
		flow__init(&flows[nr], &profiles[nr], profile__main_event(&profiles[nr]));
	if (nr == NR_SIDES && has_samples(request, profiles))
		status = compare(request, common, paths, flows);
	while (nr--) {
		flow__exit(&flows[nr]);
		profile__exit(&profiles[nr]);
	}
	return status;
}

static int take_option(void *own, int option)
{
	struct request *request = own;
	char *end;

	if (option == OPTION_MARKDOWN) {
		request->markdown = true;
		return 0;
	}
	request->limit = strtod(optarg, &end) / 100;
	if (end != optarg && !end[*end == '%'] && request->limit >= 0 && isfinite(request->limit))
		return 0;
	pr_err("--limit takes a percentage, such as 1 or 0.5, and not '%s'", optarg);
	return -EINVAL;
}

int cmd_diff(int argc, char **argv)
{
	static const struct option options[] = {
		{ "per", required_argument, NULL, OPTION_PER },
		{ "limit", required_argument, NULL, OPTION_LIMIT },
		{ "markdown", no_argument, NULL, OPTION_MARKDOWN },
		PATH_OPTIONS,
		{ "dsos", required_argument, NULL, 'd' },
		{ "symbols", required_argument, NULL, 'S' },
		{ "top", required_argument, NULL, OPTION_TOP },
		{ "json", no_argument, NULL, OPTION_JSON },
		{ "html", required_argument, NULL, OPTION_HTML },
		{ "objdump", required_argument, NULL, OPTION_OBJDUMP },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	static const struct command_line line = { usage,       ":hd:S:", options,
						  take_option, run,	 NR_SIDES };
	struct request request = { .limit = NAN };

	return command_line__run(&line, argc, argv, &request);
}
