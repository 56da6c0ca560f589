// SPDX-License-Identifier: GPL-2.0
#include "tools/base/message.h"
#include "tools/views/view.h"

const struct view views[NR_VIEWS] = {
	[VIEW_BRANCHES] = { "branches", view_branches },
	[VIEW_FUNCTIONS] = { "functions", view_functions },
	[VIEW_LOOPS] = { "loops", view_loops },
	[VIEW_BIAS] = { "bias", view_bias },
	[VIEW_CALLS] = { "calls", view_calls },
};

int view_kind__parse(enum view_kind *kind, const char *name)
{
	for (*kind = 0; *kind < NR_VIEWS; ++*kind)
		if (!strcmp(name, views[*kind].name))
			return 0;
	pr_err("unknown view '%s'; choose branches, functions, loops, bias or calls", name);
	return -EINVAL;
}
