// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "tools/base/escape.h"
#include "tools/base/message.h"
#include "tools/cmd/commands.h"
#include "tools/cmd/options.h"
#include "tools/views/diff/diff.h"
#include "tools/views/html/page.h"

static const char usage[] =
	"Usage: brtype diff [OPTION]... BEFORE AFTER\n"
	"\n"
	"Show what has changed between two recordings by more than noise: the shares of\n"
	"functions, taken shares, trip counts and the mix of types. The two may be of\n"
	"different builds.\n"
	"\n" PATH_HELP DSOS_HELP SYMBOLS_HELP TOP_HELP JSON_HELP HTML_HELP OBJDUMP_HELP;

static const char *const side_names[NR_SIDES] = { "before", "after" };

static void print_text(const struct diff *diff, char *const *paths, const struct flow *flows)
{
	enum side side;

	for (side = BEFORE; side < NR_SIDES; side++) {
		char *path = escape_text(paths[side]);

		printf("# %s: %s, with %llu samples and %llu branch entries\n",
		       side == BEFORE ? "Before" : "After", path, flows[side].profile->nr_samples,
		       flows[side].profile->entries.hits);
		free(path);
	}
	caveats__print(&diff->caveats);
	tables__print(&diff->tables);
}

static void print_json(const struct diff *diff, char *const *paths, const struct flow *flows)
{
	json_object *root = json__begin(), *object;
	enum side side;

	for (side = BEFORE; side < NR_SIDES; side++) {
		object = json__add_object(root, side_names[side]);
		json__add_text(object, "file", paths[side]);
		json__add_count(object, "samples", flows[side].profile->nr_samples);
		json__add_count(object, "entries", flows[side].profile->entries.hits);
	}
	caveats__add_json(&diff->caveats, root);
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
	array__for_each(table, &diff->tables)
		page__add_tab(&page, table->key, table, 1);
	written = page__finish(&page, common->html);
	catalog__exit(&catalog);
	free(title);
	return written;
}

static bool compare(const struct common_options *common, char *const *paths, struct flow *flows)
{
	struct report_options options =
		common_options__for_views(common, common->html ? PAGE_ROWS : DEFAULT_TOP);
	bool done = true;
	struct diff diff;

	if (!diff__check_filters(flows, &options))
		return false;
	diff__init(&diff, flows, &options);
	if (common->html)
		done = write_page(&diff, paths, flows, common);
	if (common->json)
		print_json(&diff, paths, flows);
	else if (!common->html)
		print_text(&diff, paths, flows);
	diff__exit(&diff);
	return done;
}

/* Return false after a message, with nothing to free. */
static bool load(struct profile *profile, struct common_options side, const char *path)
{
	side.inputs.at = &path;
	side.inputs.nr = 1;
	if (common_options__load(&side, profile, true))
		return false;
	if (profile->nr_samples)
		return true;
	pr_err("there is nothing to compare without samples");
	profile__exit(profile);
	return false;
}

static int run(void *own, const struct common_options *common, char **paths)
{
	struct profile profiles[NR_SIDES];
	struct flow flows[NR_SIDES];
	size_t nr = 0;
	bool done;

	if (!paths[BEFORE] || !paths[AFTER]) {
		pr_err("name two recordings, as in 'brtype diff perf.data.old perf.data'");
		return EXIT_USAGE;
	}
	for (; nr < NR_SIDES && load(&profiles[nr], *common, paths[nr]); nr++)
		flow__init(&flows[nr], &profiles[nr], profile__main_event(&profiles[nr]));
	done = nr == NR_SIDES && compare(common, paths, flows);
	while (nr--) {
		flow__exit(&flows[nr]);
		profile__exit(&profiles[nr]);
	}
	return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int cmd_diff(int argc, char **argv)
{
	static const struct option options[] = {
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
	static const struct command_line line = { usage, ":hd:S:", options, NULL, run, NR_SIDES };

	return command_line__run(&line, argc, argv, NULL);
}
