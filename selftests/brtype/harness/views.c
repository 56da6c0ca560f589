// SPDX-License-Identifier: GPL-2.0
#include "selftests/brtype/harness/views.h"
#include "tools/views/diff/diff.h"
#include "tools/views/html/flame.h"
#include "tools/views/view.h"

/* The rest of the page would run objdump and dot. */
static void add_flame(json_object *root, struct flow *flow, const struct report_options *options)
{
	struct catalog catalog = { flow };
	struct page page = { &catalog, *options, .names = { json__add_array(root, "names") } };

	page__add_flame(&page, json__add_array(root, "flame"));
	names__exit(&page.names);
}

void print_all_views(const struct profile *profile, const struct report_options *options)
{
	json_object *root = json__begin();
	struct flow flows[NR_SIDES];
	struct diff diff;
	size_t i;

	for (i = 0; i < NR_SIDES; i++)
		flow__init(&flows[i], profile, profile__main_event(profile));
	diff__init(&diff, flows, options, NAN, root);
	if (diff.verdict.kind == VERDICT_SLOWER || diff.verdict.kind == VERDICT_FASTER)
		abort();
	caveats__print(&diff.caveats);
	array__for_each(table, &diff.tables)
		if (table->rows.nr)
			abort();
	diff__exit(&diff);

	for (i = 0; i < NR_VIEWS; i++) {
		struct tables tables = views[i].build(&flows[AFTER], options);

		tables__print(&tables);
		tables__add_json(&tables, root);
		tables__exit(&tables);
	}
	add_flame(root, &flows[AFTER], options);
	json__print(root);
	for (i = 0; i < NR_SIDES; i++)
		flow__exit(&flows[i]);
}
