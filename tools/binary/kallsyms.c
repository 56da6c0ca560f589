// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "tools/binary/kallsyms.h"

/* Several times the text of a kernel with every option and sanitizer */
#define MAX_TEXT_SIZE (1ULL << 30)

/* A line is "ADDRESS TYPE NAME", and for a module's symbol a tab and "[MODULE]". */
static void add_line(struct kallsyms *kallsyms, char *line)
{
	struct kallsym symbol = { .address = strtoull(line, &line, 16), .module = "" };
	char *rest;

	if (!symbol.address || strlen(line) < 4)
		return;
	/* On arm64 it counts as data. */
	if (!strcmp(line + 3, "_etext\n"))
		kallsyms->end = symbol.address;
	if (!strchr("tTwW", line[1]))
		return;
	symbol.global = line[1] != 't';
	rest = symbol.name = xstrdup(line + 3);
	strsep(&rest, "\t\n");
	if (rest && rest[0] == '[') {
		rest++;
		symbol.module = strsep(&rest, "]");
	} else if (!strcmp(symbol.name, "_text") ||
		   (!strcmp(symbol.name, "_stext") && !kallsyms->start)) {
		kallsyms->start = symbol.address;
		kallsyms->start_name = symbol.name;
	}
	array__push(&kallsyms->all, symbol);
}

void kallsyms__load(struct kallsyms *kallsyms, const char *path)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t size = 0;

	*kallsyms = (struct kallsyms){};
	if (!file)
		return;
	while (getline(&line, &size, file) > 0)
		add_line(kallsyms, line);
	if (kallsyms->end - kallsyms->start - 1 >= MAX_TEXT_SIZE)
		kallsyms->start = kallsyms->end = 0;
	free(line);
	fclose(file);
}

void kallsyms__exit(struct kallsyms *kallsyms)
{
	array__for_each(symbol, &kallsyms->all)
		free(symbol->name);
	free(kallsyms->all.at);
}

void kallsyms__name(const struct kallsyms *kallsyms, const char *module, struct code_object *code)
{
	array__for_each(symbol, &kallsyms->all)
		if (symbol->address - code->address < code->size && !strcmp(symbol->module, module))
			array__push(&code->names,
				    (struct code_name){ symbol->address, 0, symbol->name,
							symbol->global });
}
