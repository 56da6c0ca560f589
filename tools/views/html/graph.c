// SPDX-License-Identifier: GPL-2.0
/* dot gets numbers and sizes alone, and gives back coordinates. It never sees a name. */
#include <stdio.h>

#include "tools/analysis/flow/estimate.h"
#include "tools/base/program.h"
#include "tools/views/html/graph.h"

/* More than these cannot be read, and take dot long. */
#define MAX_NODES 60
#define MAX_LINKS 90

#define PIXELS_PER_INCH 72.0

/* In pixels. A node has two lines of text, or three if one of them is source. */
#define NODE_WIDTH	   156
#define NODE_HEIGHT	   34
#define SOURCE_NODE_WIDTH  192
#define SOURCE_NODE_HEIGHT 48

struct node {
	const struct block *block;
	double x, y;
};

/* @points is the spline, as x and y in turn. */
struct link {
	size_t from, to;
	const struct arc *arc;
	ARRAY_OF(double) points;
	double label_x, label_y;
};

struct graph {
	ARRAY_OF(struct node) nodes;
	ARRAY_OF(struct link) links;
	size_t nr_blocks;
	size_t nr_arcs;
	double width, height;
	unsigned int node_width, node_height;
};

static int compare_places(const void *left, const void *right)
{
	return COMPARE(((const struct node *)left)->block, ((const struct node *)right)->block);
}

static int compare_runs(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	return COMPARE(b->block->runs, a->block->runs) ?: compare_places(a, b);
}

static int compare_counts(const void *left, const void *right)
{
	const struct link *a = left, *b = right;

	return COMPARE(b->arc->count, a->arc->count) ?: COMPARE(a->arc, b->arc);
}

static void choose_nodes(struct graph *graph, const struct flow *flow,
			 const struct function *function)
{
	struct blocks blocks = blocks__of(&flow->blocks, function);

	array__for_each(block, &blocks)
		if (block->runs)
			array__push(&graph->nodes, (struct node){ block });
	graph->nr_blocks = graph->nodes.nr;
	array__sort(&graph->nodes, compare_runs);
	graph->nodes.nr = min(graph->nodes.nr, (size_t)MAX_NODES);
	array__sort(&graph->nodes, compare_places);
}

static void size_nodes(struct graph *graph)
{
	bool has_source = false;
	const char *file;
	int line;

	array__for_each(node, &graph->nodes)
		has_source |= place__line(block__branch(node->block), &file, &line);
	graph->node_width = has_source ? SOURCE_NODE_WIDTH : NODE_WIDTH;
	graph->node_height = has_source ? SOURCE_NODE_HEIGHT : NODE_HEIGHT;
}

static void choose_links(struct graph *graph, const struct flow *flow)
{
	array__for_each(from, &graph->nodes) {
		block__for_each_arc(arc, from->block, flow) {
			const struct block *block = &flow->blocks.at[arc->to];
			size_t to = array__partition(node, &graph->nodes, node->block < block);

			if (to < graph->nodes.nr && graph->nodes.at[to].block == block)
				array__push(&graph->links,
					    (struct link){ from - graph->nodes.at, to, arc });
		}
	}
	graph->nr_arcs = graph->links.nr;
	array__sort(&graph->links, compare_counts);
	graph->links.nr = min(graph->links.nr, (size_t)MAX_LINKS);
}

/* Only where a block has a choice is there a share to show. */
static bool has_label(const struct graph *graph, const struct link *link)
{
	return link->arc->count < graph->nodes.at[link->from].block->runs;
}

/* Plain output has no names for edges, so the colour carries a link's number. */
static char *describe(const struct graph *graph, size_t *size)
{
	char *text;
	FILE *file = open_memstream(&text, size);
	size_t i;

	if (!file)
		out_of_memory();
	fprintf(file,
		"digraph { graph [nodesep=0.15, ranksep=0.22, nslimit=20, mclimit=0.5];\n"
		"node [shape=box, fixedsize=true, label=\"\", width=%f, height=%f];\n"
		"edge [arrowhead=none, fontsize=12];\n",
		graph->node_width / PIXELS_PER_INCH, graph->node_height / PIXELS_PER_INCH);
	for (i = 0; i < graph->nodes.nr; i++)
		fprintf(file, "%zu;\n", i);
	array__for_each(link, &graph->links)
		fprintf(file, "%zu -> %zu [color=\"#%06tx\", weight=%.0f%s];\n", link->from,
			link->to, link - graph->links.at,
			1 + 9 * share_of(link->arc->count, graph->links.at[0].arc->count),
			has_label(graph, link) ? ", label=000000" : "");
	if (fputs("}\n", file) < 0 || fclose(file))
		out_of_memory();
	return text;
}

static double next_number(char **text)
{
	return strtod(*text, text);
}

/* "edge TAIL HEAD N X1 Y1 ... [LABEL X Y] STYLE COLOUR" */
static void take_edge(struct graph *graph, char *rest)
{
	const char *colour = strrchr(rest, '#');
	size_t index = colour ? strtoul(colour + 1, NULL, 16) : graph->links.nr, nr;
	struct link *link;

	if (index >= graph->links.nr)
		return;
	link = &graph->links.at[index];
	next_number(&rest);
	next_number(&rest);
	for (nr = 2 * min(strtoul(rest, &rest, 10), strlen(rest)); nr; nr--)
		array__push(&link->points, next_number(&rest));
	if (has_label(graph, link)) {
		next_number(&rest);
		link->label_x = next_number(&rest);
		link->label_y = next_number(&rest);
	}
}

static bool take_line(char *line, void *context)
{
	struct graph *graph = context;
	char *rest = strchrnul(line, ' ');
	size_t index;

	if (!strncmp(line, "graph ", 6)) {
		next_number(&rest);
		graph->width = next_number(&rest);
		graph->height = next_number(&rest);
	} else if (!strncmp(line, "node ", 5)) {
		index = strtoul(rest, &rest, 10);
		if (index >= graph->nodes.nr)
			return false;
		graph->nodes.at[index].x = next_number(&rest);
		graph->nodes.at[index].y = next_number(&rest);
	} else if (!strncmp(line, "edge ", 5)) {
		take_edge(graph, rest);
	} else {
		return false;
	}
	return true;
}

/* dot's y goes up. */
static void add_point(json_object *array, const struct graph *graph, double x, double y)
{
	json__add_number(array, NULL, x * PIXELS_PER_INCH, 1);
	json__add_number(array, NULL, (graph->height - y) * PIXELS_PER_INCH, 1);
}

static void add_node(json_object *object, const struct graph *graph, const struct node *node)
{
	json__add_address(object, "start", place__address(node->block->start));
	json__add_address(object, "last", place__address(block__branch(node->block)));
	json__add_count(object, "runs", node->block->runs);
	json__add_count(object, "samples", node->block->samples.hits);
	json__add_text(object, "type",
		       node->block->type ? branch_type__name(node->block->type) : NULL);
	add_point(json__add_array(object, "at"), graph, node->x, node->y);
}

static void add_link(json_object *object, const struct graph *graph, const struct link *link)
{
	const struct block *from = graph->nodes.at[link->from].block;
	json_object *points = json__add_array(object, "points");
	size_t i;

	json__add_count(object, "from", link->from);
	json__add_count(object, "to", link->to);
	json__add_count(object, "count", link->arc->count);
	json__add_text(object, "type",
		       link->arc->kind == ARC_FALL ? "FALL" : branch_type__name(from->type));
	for (i = 0; i + 1 < link->points.nr; i += 2)
		add_point(points, graph, link->points.at[i], link->points.at[i + 1]);
	if (has_label(graph, link))
		add_point(json__add_array(object, "label"), graph, link->label_x, link->label_y);
}

static void add_graph(json_object *object, const struct graph *graph)
{
	json_object *nodes = json__add_array(object, "nodes"),
		    *links = json__add_array(object, "links"),
		    *node_size = json__add_array(object, "nodeSize");

	json__add_count(node_size, NULL, graph->node_width);
	json__add_count(node_size, NULL, graph->node_height);
	json__add_count(object, "blocks", graph->nr_blocks);
	json__add_count(object, "arcs", graph->nr_arcs);
	add_point(json__add_array(object, "size"), graph, graph->width, 0);
	array__for_each(node, &graph->nodes)
		add_node(json__add_object(nodes, NULL), graph, node);
	array__for_each(link, &graph->links)
		add_link(json__add_object(links, NULL), graph, link);
}

static char *lay_out(struct graph *graph)
{
	static const char *const argv[] = { "dot", "-Tplain", NULL };
	size_t size;
	char *text = describe(graph, &size), *problem = NULL;
	char *failure = program__filter(argv, text, size, take_line, graph);

	if (failure)
		problem = xasprintf(
			"dot cannot lay out the control-flow graph (%s); install Graphviz, which Debian calls graphviz",
			failure);
	free(failure);
	free(text);
	return problem;
}

char *page__add_graph(json_object *object, const struct flow *flow, const struct function *function)
{
	struct graph graph = {};
	char *problem;

	choose_nodes(&graph, flow, function);
	size_nodes(&graph);
	choose_links(&graph, flow);
	problem = graph.nodes.nr ? lay_out(&graph) : NULL;
	if (graph.nodes.nr && !problem)
		add_graph(json__add_object(object, "graph"), &graph);
	array__for_each(link, &graph.links)
		free(link->points.at);
	free(graph.links.at);
	free(graph.nodes.at);
	return problem;
}
