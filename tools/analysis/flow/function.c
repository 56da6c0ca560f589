// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/flow/function.h"
#include "tools/binary/unwind_table.h"

struct function place__function(struct place place)
{
	struct function function = { .place = place, .symbol = place__symbol(place) };

	if (function.symbol)
		function.place.offset -= place__address(place) - function.symbol->start;
	return function;
}

/* For a place that has no symbol. The bounds are kept clear of the symbols around it. */
static bool find_unnamed(struct place place, struct symbol *found)
{
	const struct extent *code = place__code(place);
	const struct symbols *symbols = code ? binary__symbols(place.binary) : NULL;
	u64 address = place__address(place);
	size_t i;

	if (!symbols ||
	    !image__unwind_bounds(place.binary->image, address, &found->start, &found->end))
		return false;
	i = array__partition(symbol, &symbols->functions, symbol->start <= address);
	if (found->start <
	    (i ? max(symbols->functions.at[i - 1].end, code->address) : code->address))
		return false;
	if (i < symbols->functions.nr)
		found->end = min(found->end, symbols->functions.at[i].start);
	found->end = min(found->end, code->address + code->size);
	return true;
}

static struct function *add_function(struct functions *functions, struct function function)
{
	function.index = functions->all.nr;
	if (function.unnamed) {
		function.symbol = memcpy(xcalloc(1, sizeof(struct symbol)), function.symbol,
					 sizeof(struct symbol));
		function.symbol->name = xasprintf("0x%llx", function.symbol->start);
		function.symbol->raw_name = function.symbol->name;
	}
	array__push(&functions->all,
		    memcpy(xcalloc(1, sizeof(function)), &function, sizeof(function)));
	return functions->all.at[function.index];
}

struct function *functions__get(struct functions *functions, struct place place)
{
	struct symbol bounds = {};
	struct function function;
	struct tally_item *item;
	struct place key;

	if (functions->latest && function__holds(functions->latest, place))
		return functions->latest;

	function = place__function(place);
	if (!function.symbol && find_unnamed(place, &bounds)) {
		function.place.offset -= place__address(place) - bounds.start;
		function.symbol = &bounds;
		function.unnamed = true;
	}
	key = (struct place){ place.binary, function.symbol ? function.place.offset : 0 };
	item = tally__get(&functions->by_start, key, key, !function.symbol);
	if (!item->weight.hits++)
		item->note = add_function(functions, function)->index;
	functions->latest = functions->all.at[item->note];
	return functions->latest;
}

void functions__exit(struct functions *functions)
{
	array__for_each(function, &functions->all) {
		if ((*function)->unnamed) {
			free((*function)->symbol->name);
			free((*function)->symbol);
		}
		free(*function);
	}
	free(functions->all.at);
	tally__exit(&functions->by_start);
}

const char *function__name(const struct function *function)
{
	return function->symbol ? symbol__name(function->symbol) : "[unknown]";
}

char *function__describe(const struct function *function, struct place place)
{
	u64 offset = place.offset - function->place.offset;

	if (!function->unnamed || !offset)
		return place__describe(place);
	return xasprintf("%s+0x%llx", function__name(function), offset);
}

static int compare_heat(const void *left, const void *right, void *type)
{
	const struct function *a = *(void *const *)left, *b = *(void *const *)right;
	int order = weight__compare(b->samples, a->samples, *(struct percent_type *)type) ?:
			    COMPARE(b->samples.hits, a->samples.hits);

	order = order ?: COMPARE(b->instructions, a->instructions);
	return order ?: place__compare(a->place, b->place);
}

void function_list__sort(struct function_list *list, struct percent_type type)
{
	array__sort_with(list, compare_heat, &type);
}

bool place__line(struct place place, const char **file, int *line)
{
	struct source_line source;

	if (!place__source(place, &source))
		return false;
	*file = source.file;
	*line = (int)source.number;
	return true;
}
