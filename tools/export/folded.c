// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "tools/binary/demangle.h"
#include "tools/export/field.h"
#include "tools/export/folded.h"
#include "tools/export/string_table.h"

/**
 * struct folding - stacks by name, so that the places in one function fall together
 * @builds: of the recorded stacks
 * @tree: whose frames are numbers in @names
 * @names: ready to print
 * @sites: the number of each site's name
 * @frames: room for one lookup
 */
struct folding {
	const struct builds *builds;
	struct call_tree tree;
	struct string_table names;
	struct counter sites;
	struct source_frames frames;
};

/* A site in inlined code has several functions. Code with no name goes by its binary, as in perf. */
static void put_site(struct folding *folding, struct site site, FILE *out)
{
	const char *binary = binary__name(site.build->binary);
	const struct symbol *symbol = place__symbol(site__place(site));
	struct source_frames *frames = &folding->frames;

	place__frames(site__place(site), frames);
	if (!frames->nr) {
		fputs(binary[0] == '[' ? "" : "[", out);
		put_field(binary, ";", out);
		fputs(binary[0] == '[' ? "" : "]", out);
	}
	while (frames->nr) {
		const char *raw = frames->at[--frames->nr].name;
		char *name = demangle(raw, false);

		put_field(name ?: raw, ";", out);
		fputs(frames->nr ? ";" : symbol && symbol->plt ? "@plt" : "", out);
		free(name);
	}
}

static u32 name_site(struct folding *folding, const struct call_node *node)
{
	struct count *known =
		counter__get(&folding->sites, (struct counter_key){ { node->build, node->frame } });
	size_t size;
	char *text;
	FILE *out;

	if (known->hits++)
		return known->extra;
	out = open_memstream(&text, &size);
	if (!out)
		out_of_memory();
	put_site(folding, call_node__site(node, folding->builds), out);
	if (fclose(out))
		out_of_memory();
	known->extra = string_table__add(&folding->names, text);
	free(text);
	return known->extra;
}

static char *join_names(const struct folding *folding, u32 leaf)
{
	const struct call_node *nodes = folding->tree.nodes.at;
	char *const *names = folding->names.strings.at;
	size_t size = 0;
	char *text;
	u32 node;

	for (node = leaf; node != CALL_TREE_ROOT; node = nodes[node].parent)
		size += strlen(names[nodes[node].frame]) + 1;
	text = xcalloc(size + 1, 1);
	for (node = leaf; node != CALL_TREE_ROOT; node = nodes[node].parent) {
		size_t len = strlen(names[nodes[node].frame]);

		text[--size] = node == leaf ? '\0' : ';';
		size -= len;
		memcpy(text + size, names[nodes[node].frame], len);
	}
	return text;
}

struct line {
	char *stack;
	u64 hits;
};

DEFINE_ARRAY(lines, struct line);

static struct lines make_lines(struct folding *folding, const struct time_profile *profile)
{
	size_t i, nr_nodes = profile->tree.nodes.nr;
	u32 *named = xcalloc(nr_nodes, sizeof(*named));
	struct counter stacks = {};
	struct lines lines = {};

	for (i = 1; i < nr_nodes; i++) {
		const struct call_node *node = &profile->tree.nodes.at[i];

		named[i] = call_tree__child(&folding->tree, named[node->parent], 0,
					    name_site(folding, node));
	}
	array__for_each(stack, &profile->stacks.counts)
		counter__get(&stacks, (struct counter_key){ { named[stack->key.word[0]] } })
			->hits += stack->hits;
	array__for_each(stack, &stacks.counts)
		array__push(&lines,
			    (struct line){ join_names(folding, stack->key.word[0]), stack->hits });
	counter__exit(&stacks);
	free(named);
	return lines;
}

static int compare_lines(const void *left, const void *right)
{
	return strcmp(((const struct line *)left)->stack, ((const struct line *)right)->stack);
}

void folded__write(const struct time_profile *profile, const struct builds *builds, FILE *out)
{
	struct folding folding = { .builds = builds };
	struct lines lines;

	call_tree__init(&folding.tree, false);
	lines = make_lines(&folding, profile);
	array__sort(&lines, compare_lines);
	/* A function that is inlined at one call and not at another makes the same line twice. */
	array__for_each(line, &lines) {
		if (line + 1 < lines.at + lines.nr && !compare_lines(line, line + 1))
			line[1].hits += line->hits;
		else
			fprintf(out, "%s %llu\n", line->stack, line->hits);
		free(line->stack);
	}
	free(lines.at);
	call_tree__exit(&folding.tree);
	string_table__exit(&folding.names);
	counter__exit(&folding.sites);
	free(folding.frames.at);
}
