// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/selection.h"
#include "tools/base/message.h"
#include "tools/views/annotate/catalog.h"

#define MAX_OBSTACLES  5
#define MAX_CANDIDATES 20

DEFINE_ARRAY(candidates, struct function);

static void list_events(const struct profile *profile)
{
	array__for_each(event, &profile->recorded)
		pr_info("  %s (%llu samples)", event->name, event->samples.hits);
}

const struct profile_event *choose_event(const struct profile *profile, const char *name)
{
	const struct profile_event *chosen = name ? NULL : profile__main_event(profile);

	array__for_each(event, &profile->events)
		if (name && !strcmp(event->name, name))
			chosen = event;

	if (!profile->events.nr) {
		pr_err("there is nothing to annotate without samples");
	} else if (!chosen) {
		pr_err("no event '%s' has samples; choose one of these:", name);
		list_events(profile);
	} else if (!name && profile->events.nr > 1) {
		pr_info("showing the event %s; choose another with --event:", chosen->name);
		list_events(profile);
	}
	return chosen;
}

static int compare_branches(const void *left, const void *right)
{
	const struct branch_count *a = left, *b = right;

	return place__compare(a->from, b->from)		       ?:
		       COMPARE(a->type, b->type)	       ?:
		       COMPARE(b->weight.hits, a->weight.hits) ?:
								 place__compare(a->to, b->to);
}

void catalog__init(struct catalog *catalog, struct flow *flow, const char *selection,
		   const char *objdump)
{
	*catalog = (struct catalog){ .flow = flow,
				     .selection = selection,
				     .objdump = objdump ?: "objdump",
				     .source_text.root = flow->profile->binaries.dirs.root,
				     .branches = profile__branches(flow->profile) };
	array__sort(&catalog->branches, compare_branches);
	array__for_each(branch, &catalog->branches)
		functions__get(&flow->functions, branch->from);
	array__for_each(function, &flow->functions.all)
		if ((((*function)->symbol && !(*function)->unnamed) || (*function)->samples.hits) &&
		    binary__is_selected((*function)->place.binary, selection))
			array__push(&catalog->functions, *function);
}

void catalog__exit(struct catalog *catalog)
{
	source_text__exit(&catalog->source_text);
	free(catalog->functions.at);
	free(catalog->branches.at);
}

static char *why_no_symbol(struct binary *binary)
{
	char hex[BUILD_ID_HEX_SIZE];

	if (binary->state != BINARY_FOUND)
		return binary__explain(binary);
	if (!binary__symbols(binary)->stripped)
		return xasprintf(
			"no symbol of %s covers the code; give it one with .type and .size",
			binary->path);
	return xasprintf(
		"%s is stripped; install its debug symbols (build-id %s), or name a folder that has the unstripped file with --symfs",
		binary->path,
		binary->image->build_id.size ? build_id__format(&binary->image->build_id, hex) :
					       "none");
}

char *function__obstacle(const struct function *function)
{
	return function->symbol && place__code(function->place) ?
		       NULL :
		       why_no_symbol(function->place.binary);
}

void catalog__warn_of_obstacles(const struct catalog *catalog)
{
	struct tally unlisted = {};
	size_t i;

	array__for_each(function, &catalog->functions)
		if (!function__has_listing(*function) && (*function)->samples.hits)
			tally__add_binary(&unlisted, (*function)->place.binary,
					  (*function)->samples.hits);
	tally__sort_by_hits(&unlisted);
	for (i = 0; i < unlisted.items.nr && i < MAX_OBSTACLES; i++) {
		const struct tally_item *item = &unlisted.items.at[i];
		char *obstacle = why_no_symbol(
			tally_item__from(item, &catalog->flow->profile->binaries).binary);

		pr_warn("%.2f%% of the samples cannot be annotated: %s",
			percent(item->weight.hits, catalog->flow->event->samples.hits), obstacle);
		free(obstacle);
	}
	tally__exit(&unlisted);
}

static bool is_equal(const char *name, const char *wanted)
{
	return !strcmp(name, wanted);
}

static bool is_meant(const struct function *function, const char *name)
{
	struct symbol *symbol = function->symbol;
	u64 address;
	char *end;

	if (!symbol)
		return false;
	if (strncmp(name, "0x", 2))
		return symbols__any_name(binary__symbols(function->place.binary), symbol, is_equal,
					 name);
	address = strtoull(name, &end, 16);
	return !*end && address >= symbol->start && address < symbol->end;
}

static void match_all_symbols(const struct catalog *catalog, const char *name,
			      struct candidates *matches)
{
	array__for_each(binary, &catalog->flow->profile->binaries.all) {
		if (!(*binary)->image || !binary__is_selected(*binary, catalog->selection))
			continue;
		array__for_each(symbol, &binary__symbols(*binary)->functions) {
			struct function function = { .place.binary = *binary, .symbol = symbol };
			const struct extent *segment;

			if (!is_meant(&function, name))
				continue;
			segment = image__segment_at_address((*binary)->image, symbol->start);
			if (segment)
				function.place.offset = extent__offset(segment, symbol->start);
			array__push(matches, function);
		}
	}
}

static void list_candidates(const struct candidates *matches)
{
	size_t i;

	for (i = 0; i < matches->nr && i < MAX_CANDIDATES; i++) {
		const struct function *function = &matches->at[i];
		char *signature = symbol__signature(function->symbol);

		pr_info("  --dsos %s %#llx  (%s, %llu samples)", function->place.binary->path,
			function->symbol->start, signature, function->samples.hits);
		free(signature);
	}
}

bool catalog__find(struct catalog *catalog, const char *name, struct function *found)
{
	struct candidates matches = {};

	/* Of several with one name, the one that ran is meant. */
	array__for_each(function, &catalog->functions)
		if (!(*function)->unnamed && is_meant(*function, name))
			array__push(&matches, **function);
	if (!matches.nr)
		match_all_symbols(catalog, name, &matches);

	if (matches.nr == 1) {
		*found = matches.at[0];
	} else if (matches.nr) {
		pr_err("'%s' is ambiguous: it names %zu functions; choose one by its binary and address:",
		       name, matches.nr);
		list_candidates(&matches);
	} else {
		catalog__warn_of_obstacles(catalog);
		pr_err("no function '%s' is known in the %s binaries; run without a symbol to see the hottest",
		       name, catalog->selection ? "selected" : "recorded");
	}
	free(matches.at);
	return matches.nr == 1;
}
