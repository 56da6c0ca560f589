// SPDX-License-Identifier: GPL-2.0
#include "tools/analysis/selection.h"
#include "tools/views/site.h"

#define NR_FUNCTION_COLUMNS ARRAY_SIZE(((struct column[]){ FUNCTION_COLUMNS }))
#define NR_SITE_COLUMNS	    ARRAY_SIZE(((struct column[]){ SITE_COLUMNS("") }))

static struct cell *put_binary_and_address(struct cell *cell, struct place place, bool has_address)
{
	*cell++ = cell__text(place.binary->path);
	*cell++ = cell__text(binary__name(place.binary));
	*cell++ = (struct cell){ NAN,
				 has_address ? xasprintf("0x%llx", place__address(place)) : NULL };
	return cell;
}

struct row *table__add_function(struct table *table, struct cell *cells, bool thin,
				const struct function *function)
{
	struct cell *cell = cells + table->nr_columns - NR_FUNCTION_COLUMNS;

	*cell++ = (struct cell){ NAN, xstrdup(function__name(function)), function->place };
	put_binary_and_address(cell, function->place, function->symbol);
	return table__add_row(table, cells, thin);
}

struct cell cell__place(const struct function *function, struct place place)
{
	return (struct cell){ NAN, function__describe(function, place), place };
}

struct row *table__add_site(struct table *table, struct cell *cells, bool thin,
			    const struct function *function, struct place place,
			    struct place source)
{
	struct cell *cell = cells + table->nr_columns - NR_SITE_COLUMNS;
	const char *file = NULL;
	int line;

	if (!place__line(source, &file, &line))
		file = NULL;
	*cell++ = cell__place(function, place);
	cell = put_binary_and_address(cell, place, true);
	*cell++ = cell__text(function__name(function));
	*cell++ = cell__text(file);
	*cell++ = cell__number(file ? (double)line : NAN);
	*cell = (struct cell){ NAN, file ? xasprintf("%s:%d", basename(file), line) : NULL };
	return table__add_row(table, cells, thin);
}

bool function__passes(const struct function *function, const struct report_options *options)
{
	return binary__is_selected(function->place.binary, options->binaries) &&
	       function__is_selected(function->place.binary, function->symbol, options->symbols);
}

struct function_list flow__hot_functions(const struct flow *flow,
					 const struct report_options *options)
{
	struct function_list hot = {};

	array__for_each(function, &flow->functions.all)
		if (((*function)->samples.hits || (*function)->instructions) &&
		    function__passes(*function, options))
			array__push(&hot, *function);
	function_list__sort(&hot, options->percent_type);
	return hot;
}

void table__explain(struct table *table, const struct flow *flow,
		    const struct report_options *options, const char *otherwise)
{
	const char *why = profile__why_empty(flow->profile);

	if (!why && (options->binaries || options->symbols))
		why = "Nothing passes the filters. A report without them shows the names to choose from.";
	table->if_empty = xstrdup(why ?: otherwise);
}
