// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "tools/base/escape.h"
#include "tools/views/table.h"

/* A longer name pushes the rest of its own row along, and not that of every row. */
#define MAX_WIDTH 48

#define NOTE_WIDTH 96

#define THIN_MARK "?"
#define BAR	  "########################################"

/* Line 0 has the titles. The caller frees the text. */
static char *text_at(const struct table *table, size_t line, size_t column)
{
	char *raw, *text;

	if (!line)
		return xstrdup(table->columns[column].title);
	raw = cell__format(&table->rows.at[line - 1].cells[column], table->columns[column].format);
	text = escape_text(raw);
	free(raw);
	raw = xasprintf("%s%s", *text ? table->columns[column].arrow ?: "" : "", text);
	free(text);
	return raw;
}

static int width_of(const struct table *table, size_t column)
{
	size_t line, width = 0;

	for (line = 0; line <= table->rows.nr; line++) {
		char *text = text_at(table, line, column);

		if (strlen(text) <= MAX_WIDTH)
			width = max(width, strlen(text));
		free(text);
	}
	return cell_format__is_text(table->columns[column].format) ? -(int)width : (int)width;
}

static void append_column(struct texts *lines, const struct table *table, size_t column)
{
	int width = width_of(table, column);
	size_t line;

	for (line = 0; line < lines->nr; line++) {
		char *text = text_at(table, line, column), *before = lines->at[line];

		lines->at[line] = xasprintf("%s %*s ", before, width, text);
		free(before);
		free(text);
	}
}

static void append_bars(struct texts *lines, const struct table *table)
{
	size_t line;

	for (line = 1; line < lines->nr; line++) {
		double share = table->rows.at[line - 1].cells[table->nr_columns - 1].value;
		char *before = lines->at[line];

		lines->at[line] =
			xasprintf("%s %.*s", before, (int)lround(share * strlen(BAR)), BAR);
		free(before);
	}
}

struct texts table__lines(const struct table *table)
{
	struct texts lines = {};
	size_t column, len;

	array__push(&lines, xstrdup("#"));
	array__for_each(row, &table->rows)
		array__push(&lines, xstrdup(row->thin ? THIN_MARK : " "));
	for (column = 0; column < table->nr_columns; column++)
		if (table__shows(table, column))
			append_column(&lines, table, column);
	if (table->has_bars)
		append_bars(&lines, table);
	array__for_each(line, &lines)
		for (len = strlen(*line); len && (*line)[len - 1] == ' '; len--)
			(*line)[len - 1] = '\0';
	return lines;
}

/* Takes over @line. */
static void add_once(struct texts *lines, char *line)
{
	array__for_each(other, lines) {
		if (!strcmp(*other, line)) {
			free(line);
			return;
		}
	}
	array__push(lines, line);
}

struct texts tables__legend(const struct tables *tables)
{
	struct texts lines = {};
	bool any_thin = false;
	size_t i;

	array__for_each(table, tables) {
		for (i = 0; i < table->nr_columns; i++)
			if (table->columns[i].meaning && table__shows(table, i))
				add_once(&lines, xasprintf("%s: %s", table->columns[i].title,
							   table->columns[i].meaning));
		array__for_each(row, &table->rows)
			any_thin |= row->thin;
	}
	if (any_thin)
		array__push(&lines, xasprintf(THIN_MARK ": %s", thin_meaning));
	return lines;
}

void print_comment(const char *text)
{
	const char *indent = "";

	while (strlen(text) > NOTE_WIDTH) {
		const char *space = memrchr(text, ' ', NOTE_WIDTH) ?: strchr(text, ' ');

		if (!space)
			break;
		printf("# %s%.*s\n", indent, (int)(space - text), text);
		text = space + 1;
		indent = "  ";
	}
	printf("# %s%s\n", indent, text);
}

void table__print(const struct table *table)
{
	struct texts lines = table__lines(table);
	char *heading = table__heading(table);

	if (table->rows.nr) {
		printf("\n# %s:\n", heading);
		array__for_each(line, &lines)
			puts(*line);
	} else if (table->if_empty) {
		printf("\n# %s:\n%s\n", heading, table->if_empty);
	}
	texts__exit(&lines);
	free(heading);
}

void tables__print(const struct tables *tables)
{
	struct texts legend = tables__legend(tables);

	array__for_each(table, tables)
		table__print(table);
	if (legend.nr)
		putchar('\n');
	array__for_each(line, &legend)
		print_comment(*line);
	texts__exit(&legend);
}
