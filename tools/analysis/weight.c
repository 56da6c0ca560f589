// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tools/analysis/weight.h"
#include "tools/base/message.h"

/* By global and by hits. perf takes the two words in either order. */
static const struct {
	const char *name;
	const char *reversed;
	const char *title;
} names[2][2] = {
	{ { "local-period", "period-local", "local period" },
	  { "local-hits", "hits-local", "local hits" } },
	{ { "global-period", "period-global", "global period" },
	  { "global-hits", "hits-global", "global hits" } },
};

double weight__percent(struct weight part, struct weight function, struct weight recording,
		       struct percent_type type)
{
	return percent(weight__value(part, type),
		       weight__value(type.global ? recording : function, type));
}

int percent_type__parse(struct percent_type *type, const char *text)
{
	int global, hits;

	for (global = 0; global < 2; global++) {
		for (hits = 0; hits < 2; hits++) {
			if (strcmp(text, names[global][hits].name) &&
			    strcmp(text, names[global][hits].reversed))
				continue;
			*type = (struct percent_type){ global, hits };
			return 0;
		}
	}
	pr_err("unknown percent type '%s'; choose local-period, global-period, local-hits or global-hits",
	       text);
	return -EINVAL;
}

const char *percent_type__name(struct percent_type type)
{
	return names[type.global][type.hits].name;
}

const char *percent_type__title(struct percent_type type)
{
	return names[type.global][type.hits].title;
}
