/* SPDX-License-Identifier: GPL-2.0 */
/* A function's control-flow graph, laid out by Graphviz. */
#ifndef BRTYPE_TOOLS_VIEWS_HTML_GRAPH_H
#define BRTYPE_TOOLS_VIEWS_HTML_GRAPH_H

#include "tools/analysis/flow/flow.h"
#include "tools/base/json.h"

/*
 * Add "graph" to @object, unless the function has no blocks that ran. Return
 * NULL, or why it could not be laid out and what to do, for the caller to free.
 */
char *page__add_graph(json_object *object, const struct flow *flow,
		      const struct function *function);

#endif /* BRTYPE_TOOLS_VIEWS_HTML_GRAPH_H */
