// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/stable_name.h"
#include "tools/views/diff/groups.h"

/* The binaries that have one name */
struct name {
	const char *text;
	struct binary *binary[NR_SIDES];
};

struct names {
	struct string_table texts;
	ARRAY_OF(struct name) all;
};

bool binary__is_same_build(const struct binary *a, const struct binary *b)
{
	if (a->build_id.size || b->build_id.size)
		return build_id__equal(&a->build_id, &b->build_id);
	return !strcmp(a->path, b->path);
}

/* 0 without symbols, 1 with those of a stripped file, 2 with all */
static int level_of_names(struct binary *binary)
{
	const struct symbols *symbols = binary__symbols(binary);

	return symbols ? 2 - symbols->stripped : 0;
}

static bool has_comparable_names(const struct name *name)
{
	return !name->binary[BEFORE] || !name->binary[AFTER] ||
	       level_of_names(name->binary[BEFORE]) == level_of_names(name->binary[AFTER]);
}

/*
 * A binary that has no namesake on the other side may have been renamed, as
 * with prog.old and prog, so its functions go by their own names alone.
 */
static char *key_of(const struct function *function, const struct name *name, bool *pooled)
{
	const struct binary *before = name->binary[BEFORE], *after = name->binary[AFTER];
	struct symbol *symbol = function->symbol;
	const char *binary = (before && after) || !function->place.binary->image ? name->text : "";

	*pooled = !symbol || !has_comparable_names(name) ||
		  (function->unnamed && !(before && after && binary__is_same_build(before, after)));
	if (*pooled)
		return xasprintf("%s/", binary);
	return xasprintf("%s/%d%.*s", binary, symbol->plt,
			 name__base_length(symbol__stable_name(symbol)),
			 symbol__stable_name(symbol));
}

static struct name *name_of(struct names *binaries, const struct function *function)
{
	const char *text = binary__name(function->place.binary);
	u32 number = string_table__add(&binaries->texts, text);

	if (number == binaries->all.nr)
		array__push(&binaries->all, (struct name){ text });
	return &binaries->all.at[number];
}

static void add_member(struct function_groups *groups, struct string_table *keys,
		       const struct name *binary, enum side side, struct function *function)
{
	bool pooled;
	char *key = key_of(function, binary, &pooled);
	u32 group = string_table__add(keys, key);

	if (group == groups->all.nr)
		array__push(&groups->all, (struct function_group){ .pooled = pooled });
	groups->of[side][function->index] = group;
	array__push(&groups->all.at[group].members[side], function);
	free(key);
}

static void explain_names(const struct names *binaries, struct texts *caveats)
{
	array__for_each(name, &binaries->all)
		if (!has_comparable_names(name))
			array__push(
				caveats,
				xasprintf(
					"%s lacks symbols in one recording that it has in the other, so it is compared as a whole. Record without -N, so that a copy of each binary is kept",
					name->text));
}

void function_groups__init(struct function_groups *groups, struct flow *flows,
			   struct texts *caveats)
{
	struct string_table keys = {};
	struct names binaries = {};
	enum side side;

	*groups = (struct function_groups){};
	for (side = BEFORE; side < NR_SIDES; side++)
		array__for_each(function, &flows[side].functions.all)
			name_of(&binaries, *function)->binary[side] = (*function)->place.binary;
	for (side = BEFORE; side < NR_SIDES; side++) {
		groups->of[side] = xcalloc(flows[side].functions.all.nr, sizeof(u32));
		array__for_each(function, &flows[side].functions.all)
			add_member(groups, &keys, name_of(&binaries, *function), side, *function);
	}
	explain_names(&binaries, caveats);
	string_table__exit(&binaries.texts);
	string_table__exit(&keys);
	free(binaries.all.at);
}

void function_groups__exit(struct function_groups *groups)
{
	array__for_each(group, &groups->all) {
		free(group->members[BEFORE].at);
		free(group->members[AFTER].at);
	}
	free(groups->all.at);
	free(groups->of[BEFORE]);
	free(groups->of[AFTER]);
}

bool function_groups__count_alike(const struct function_groups *groups)
{
	array__for_each(group, &groups->all)
		if (group->pooled && group->members[BEFORE].nr && group->members[AFTER].nr &&
		    !group->members[BEFORE].at[0]->place.binary->image !=
			    !group->members[AFTER].at[0]->place.binary->image)
			return false;
	return true;
}

static const struct function *hottest(const struct function_group *group, enum side side)
{
	const struct function *best = NULL;

	array__for_each(member, &group->members[side])
		if (!best || (COMPARE((*member)->instructions, best->instructions) ?:
				      COMPARE((*member)->samples.hits, best->samples.hits)) > 0)
			best = *member;
	return best;
}

const struct function *function_group__leader(const struct function_group *group)
{
	return hottest(group, AFTER) ?: hottest(group, BEFORE);
}

/*
 * Static functions of one name are told apart by their files, or in one build by their places.
 * Instances of a generic Rust function have one file too, and go by their sizes.
 */
static bool is_same_static(const struct function *a, const struct function *b)
{
	const char *file_a, *file_b;
	int line;

	if (binary__is_same_build(a->place.binary, b->place.binary))
		return a->place.offset == b->place.offset;
	if (symbol__has_rust_name(a->symbol))
		return function__size(a) == function__size(b);
	return place__line(a->place, &file_a, &line) && place__line(b->place, &file_b, &line) &&
	       !strcmp(basename(file_a), basename(file_b));
}

static bool have_one_name(const struct function *a, const struct function *b)
{
	return a->symbol && b->symbol &&
	       !strcmp(symbol__stable_name(a->symbol), symbol__stable_name(b->symbol));
}

static size_t nr_namesakes(const struct function_group *group, enum side side,
			   const struct function *function)
{
	size_t nr = 0;

	array__for_each(member, &group->members[side])
		nr += have_one_name(*member, function);
	return nr;
}

const struct function *function_group__counterpart(const struct function_group *group,
						   const struct function *before)
{
	size_t nr_after;
	bool unique;

	if (group->pooled) {
		if (before->symbol)
			return NULL;
		array__for_each(after, &group->members[AFTER])
			if (!(*after)->symbol)
				return *after;
		return NULL;
	}
	nr_after = nr_namesakes(group, AFTER, before);
	if (!nr_after)
		return before == hottest(group, BEFORE) ? hottest(group, AFTER) : NULL;
	unique = nr_after == 1 && nr_namesakes(group, BEFORE, before) == 1;
	array__for_each(after, &group->members[AFTER])
		if (have_one_name(*after, before) && (unique || is_same_static(before, *after)))
			return *after;
	return NULL;
}
