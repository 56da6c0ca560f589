/* SPDX-License-Identifier: GPL-2.0 */
/* What the views' tables have in common: the columns that say where a row's code is. */
#ifndef BRTYPE_TOOLS_VIEWS_SITE_H
#define BRTYPE_TOOLS_VIEWS_SITE_H

#include "tools/analysis/flow/estimate.h"
#include "tools/analysis/flow/flow.h"
#include "tools/views/report/report.h"
#include "tools/views/table.h"

#define PER_CALL_MEANING \
	"its own instructions for each call, without those of the functions that it calls"

/* clang-format off */
#define FUNCTION_COLUMNS						\
	{ "symbol", "Function" }, { "binary" }, { NULL, "Binary" }, { "address" }

#define SITE_COLUMNS(title)						\
	{ NULL, title }, { "binary" }, { NULL, "Binary" }, { "address" },	\
	{ "symbol" }, { "file" }, { "line", NULL, CELL_COUNT }, { NULL, "Source" }

#define MARGIN_COLUMN(key, format)					\
	{ key, "+-", format, "the margin of error of the figure before it, at 95%" }
/* clang-format on */

/* Add a row whose last cells, for FUNCTION_COLUMNS, are yet to be filled. */
struct row *table__add_function(struct table *table, struct cell *cells, bool thin,
				const struct function *function);

/* The same for SITE_COLUMNS. The source line is that of @source. */
struct row *table__add_site(struct table *table, struct cell *cells, bool thin,
			    const struct function *function, struct place place,
			    struct place source);

static inline struct cell cell__margin(struct estimate estimate)
{
	return cell__number(isnan(estimate.value) ? NAN : estimate__margin(estimate));
}

/* "FUNCTION+0xOFFSET", which leads to that code */
struct cell cell__place(const struct function *function, struct place place);

/* Whether it passes --dsos and --symbols */
bool function__passes(const struct function *function, const struct report_options *options);

/* Those that ran and pass, the hottest first, for the caller to free */
struct function_list flow__hot_functions(const struct flow *flow,
					 const struct report_options *options);

/* Say why a table has no rows: the recording's or the filters' reason, or else @otherwise. */
void table__explain(struct table *table, const struct flow *flow,
		    const struct report_options *options, const char *otherwise);

#endif /* BRTYPE_TOOLS_VIEWS_SITE_H */
