// SPDX-License-Identifier: GPL-2.0
#include "tools/views/terminal/table_view.h"

#define SHIFT_STEP 16

static struct place first_place(const struct table *table, const struct row *row)
{
	size_t i;

	for (i = 0; i < table->nr_columns; i++)
		if (row->cells[i].place.binary)
			return row->cells[i].place;
	return (struct place){};
}

static void add_table(struct table_view *view, const struct table *table)
{
	struct texts lines = table__lines(table);
	size_t i, titles = view->lines.nr + 1;

	array__push(&view->lines,
		    (struct table_line){ table__heading(table), titles, .style = A_BOLD });
	if (!table->rows.nr) {
		array__push(&view->lines, (struct table_line){ xstrdup(table->if_empty), titles });
	} else {
		array__push(&view->lines,
			    (struct table_line){ xstrdup(lines.at[0]), titles, .style = A_BOLD });
		for (i = 0; i < table->rows.nr; i++)
			array__push(&view->lines,
				    (struct table_line){ xstrdup(lines.at[i + 1]), titles,
							 first_place(table, &table->rows.at[i]) });
	}
	array__push(&view->lines, (struct table_line){ xstrdup(""), titles });
	texts__exit(&lines);
}

void table_view__init(struct table_view *view, const struct tables *tables)
{
	*view = (struct table_view){ .legend = tables__legend(tables) };
	array__for_each(table, tables)
		if (table__is_shown(table))
			add_table(view, table);
	view->scroller.nr = view->lines.nr;
	view->scroller.cursor = TABLE_VIEW_FIRST_ROW;
}

void table_view__exit(struct table_view *view)
{
	array__for_each(line, &view->lines)
		free(line->text);
	free(view->lines.at);
	texts__exit(&view->legend);
	*view = (struct table_view){};
}

/* It must not start inside a UTF-8 character. */
static const char *shifted(const struct table_view *view, size_t line)
{
	const char *text = view->lines.at[line].text;

	for (text += strnlen(text, view->shift); (*text & 0xc0) == 0x80;)
		text++;
	return text;
}

void table_view__draw(struct table_view *view, const char *title, const char *mode,
		      const char *status)
{
	size_t index, end = scroller__fit(&view->scroller), top = view->scroller.top;
	size_t titles = view->lines.at[top].titles;

	/* Titles that have scrolled away stay above their rows. */
	screen__begin(title, mode, titles < top ? shifted(view, titles) : "", status);
	for (index = top; index < end; index++) {
		attr_t style = view->lines.at[index].style |
			       (index == view->scroller.cursor ? A_REVERSE : A_NORMAL);
		int row = FIRST_BODY_ROW + index - top;

		screen__fill(row, style);
		screen__print(row, 0, style, "%s", shifted(view, index));
	}
}

void table_view__shift(struct table_view *view, int step)
{
	size_t longest = 0;

	array__for_each(line, &view->lines)
		longest = max(longest, strlen(line->text));
	if (step < 0 ? view->shift > 0 : view->shift + COLS < longest)
		view->shift += step * SHIFT_STEP;
}
