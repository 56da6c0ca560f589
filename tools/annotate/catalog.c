// SPDX-License-Identifier: GPL-2.0
#include "tools/annotate/catalog.h"
#include "tools/diag/message.h"
#include "tools/profile/selection.h"

#define MAX_OBSTACLES  5
#define MAX_CANDIDATES 20

DEFINE_ARRAY(functions, struct function);

static void list_events(const struct profile *profile)
{
	array__for_each(event, &profile->events)
		pr_info("  %s (%llu samples)", event->name, event->samples.hits);
}

static const struct profile_event *choose_event(const struct profile *profile, const char *name)
{
	const struct profile_event *chosen = NULL;

	array__for_each(event, &profile->events)
		if (name ? !strcmp(event->name, name) :
			   !chosen || event->samples.hits > chosen->samples.hits)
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

static int compare_counts(const void *left, const void *right)
{
	return place__compare(((const struct count *)left)->first,
			      ((const struct count *)right)->first);
}

static struct counts take_counts(struct tally *tally, const struct binaries *binaries, u16 kind)
{
	struct counts counts = {};

	array__for_each(item, &tally->items)
		if (tally_item__kind(item) == kind)
			array__push(&counts, (struct count){ tally_item__from(item, binaries),
							     item->key.to, item->weight });
	tally__exit(tally);
	array__sort(&counts, compare_counts);
	return counts;
}

static u64 start_of(const struct function *function)
{
	return function->symbol ? function->symbol->start : ~0ULL;
}

static int compare_places(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return COMPARE(a->binary->index, b->binary->index) ?: COMPARE(start_of(a), start_of(b));
}

static void note_function(const struct catalog *catalog, struct functions *seen, struct place place,
			  struct weight samples)
{
	struct function function = { place.binary, NULL, samples };

	if (!binary__is_selected(place.binary, catalog->selection))
		return;
	function.symbol = place__symbol(place);
	if (function.symbol || samples.hits)
		array__push(seen, function);
}

static void list_functions(struct catalog *catalog)
{
	struct function *last = NULL;
	struct functions seen = {};

	array__for_each(ip, &catalog->ips)
		note_function(catalog, &seen, ip->first, ip->weight);
	array__for_each(edge, &catalog->edges)
		note_function(catalog, &seen, edge->from, (struct weight){});
	array__sort(&seen, compare_places);

	array__for_each(function, &seen) {
		if (last && !compare_places(last, function)) {
			weight__add(&last->samples, function->samples);
			continue;
		}
		array__push(&catalog->functions, *function);
		last = &catalog->functions.at[catalog->functions.nr - 1];
	}
	free(seen.at);
}

int catalog__init(struct catalog *catalog, struct profile *profile, const char *event,
		  const char *selection, const char *objdump)
{
	*catalog = (struct catalog){ .profile = profile,
				     .event = choose_event(profile, event),
				     .selection = selection,
				     .objdump = objdump,
				     .sources.root = profile->binaries.dirs.root };
	if (!catalog->event)
		return -ENOENT;
	catalog->ips =
		take_counts(&profile->ips, &profile->binaries, catalog->event - profile->events.at);
	catalog->ranges = take_counts(&profile->ranges, &profile->binaries, 0);
	catalog->edges = profile__take_edges(profile);
	list_functions(catalog);
	return 0;
}

void catalog__exit(struct catalog *catalog)
{
	sources__exit(&catalog->sources);
	free(catalog->functions.at);
	free(catalog->ips.at);
	free(catalog->ranges.at);
	free(catalog->edges.at);
}

static int compare_heat(const void *left, const void *right, void *type)
{
	const struct function *a = left, *b = right;

	return weight__compare(b->samples, a->samples, *(struct percent_type *)type) ?:
		       compare_places(a, b);
}

void catalog__sort(struct catalog *catalog, struct percent_type type)
{
	array__sort_with(&catalog->functions, compare_heat, &type);
}

char *function__obstacle(const struct function *function)
{
	struct binary *binary = function->binary;
	char hex[BUILD_ID_HEX_SIZE];

	if (binary->state != BINARY_FOUND)
		return binary__explain(binary);
	if (function->symbol)
		return NULL;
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

void catalog__warn_of_obstacles(const struct catalog *catalog)
{
	size_t nr = 0;

	array__for_each(function, &catalog->functions) {
		char *obstacle = nr < MAX_OBSTACLES ? function__obstacle(function) : NULL;

		if (!obstacle)
			continue;
		pr_warn("%.2f%% of the samples cannot be annotated: %s",
			percent(function->samples.hits, catalog->event->samples.hits), obstacle);
		free(obstacle);
		nr++;
	}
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
		return symbols__any_name(binary__symbols(function->binary), symbol, is_equal, name);
	address = strtoull(name, &end, 16);
	return !*end && address >= symbol->start && address < symbol->end;
}

static void match_all_symbols(const struct catalog *catalog, const char *name,
			      struct functions *matches)
{
	array__for_each(binary, &catalog->profile->binaries.all) {
		if (!(*binary)->image || !binary__is_selected(*binary, catalog->selection))
			continue;
		array__for_each(symbol, &binary__symbols(*binary)->functions) {
			struct function function = { .binary = *binary, .symbol = symbol };

			if (is_meant(&function, name))
				array__push(matches, function);
		}
	}
}

static void list_candidates(const struct functions *matches)
{
	size_t i;

	for (i = 0; i < matches->nr && i < MAX_CANDIDATES; i++) {
		const struct function *function = &matches->at[i];
		char *signature = symbol__signature(function->symbol);

		pr_info("  --dsos %s %#llx  (%s, %llu samples)", function->binary->path,
			function->symbol->start, signature, function->samples.hits);
		free(signature);
	}
}

bool catalog__find(struct catalog *catalog, const char *name, struct function *found)
{
	struct functions matches = {};

	/* Of several with one name, the one that ran is meant. */
	array__for_each(function, &catalog->functions)
		if (is_meant(function, name))
			array__push(&matches, *function);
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
