// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "tools/views/terminal/code_view.h"

#define PERCENT_WIDTH 7
#define RUNS_WIDTH    10
#define ARROW_WIDTH   4
#define TEXT_WIDTH    44

static const struct line *line_in_row(const struct code_view *view, size_t row)
{
	return &view->listing.lines.at[view->rows.at[row]];
}

const struct line *code_view__current(const struct code_view *view)
{
	return line_in_row(view, view->scroller.cursor);
}

/* A source line that is hidden gives the instruction after it. */
static size_t row_of_line(const struct code_view *view, size_t line)
{
	return array__partition(shown, &view->rows, *shown < line);
}

void code_view__go_to(struct code_view *view, size_t line)
{
	scroller__jump(&view->scroller, row_of_line(view, line));
}

void code_view__update(struct code_view *view)
{
	const struct lines *lines = &view->listing.lines;
	size_t i, current = view->rows.nr ? view->rows.at[view->scroller.cursor] : 0;
	size_t height = view->scroller.cursor - view->scroller.top;

	view->rows.nr = 0;
	for (i = 0; i < lines->nr; i++)
		if (lines->at[i].kind != LINE_SOURCE || view->settings->source)
			array__push(&view->rows, i);
	view->scroller.nr = view->rows.nr;
	view->scroller.cursor = row_of_line(view, current);
	view->scroller.top = view->scroller.cursor - min(height, view->scroller.cursor);
}

char *code_view__init(struct code_view *view, struct catalog *catalog, struct function function,
		      const struct view_settings *settings)
{
	char *problem;

	*view = (struct code_view){ .settings = settings };
	problem = listing__init(&view->listing, catalog, function);
	if (problem)
		return problem;
	code_view__update(view);
	code_view__go_to_hottest(view);
	return NULL;
}

void code_view__exit(struct code_view *view)
{
	listing__exit(&view->listing);
	free(view->rows.at);
}

/* Negative if @a comes first: it is hotter, or as hot and higher up. */
static int compare_heat(const struct code_view *view, const struct line *a, const struct line *b)
{
	return weight__compare(b->samples, a->samples, view->settings->percent_type) ?:
										       COMPARE(a, b);
}

/* The sampled line that is next after @after in the direction, or without @after the first */
static bool go_by_heat(struct code_view *view, const struct line *after, int step)
{
	const struct line *best = NULL;

	array__for_each(line, &view->listing.lines)
		if (line->samples.hits && (!after || compare_heat(view, line, after) == step) &&
		    (!best || compare_heat(view, best, line) == step))
			best = line;
	if (best)
		code_view__go_to(view, best - view->listing.lines.at);
	return best;
}

bool code_view__go_to_hottest(struct code_view *view)
{
	return go_by_heat(view, NULL, 1);
}

bool code_view__step_heat(struct code_view *view, int step)
{
	return go_by_heat(view, code_view__current(view), step) || go_by_heat(view, NULL, step);
}

bool code_view__row_has(const struct code_view *view, size_t row, const char *text)
{
	const struct line *line = line_in_row(view, row);
	char address[20];

	snprintf(address, sizeof(address), "%llx:", line->address);
	return strstr(line->text, text) || (line->note && strstr(line->note, text)) ||
	       (line->kind == LINE_INSN && strstr(address, text));
}

static int arrow_column(const struct code_view *view)
{
	return PERCENT_WIDTH + (listing__has_runs(&view->listing) ? RUNS_WIDTH : 0) + 1;
}

static int address_width(const struct code_view *view)
{
	const struct extent *code = &view->listing.code;

	return snprintf(NULL, 0, "%llx", code->address + code->size - 1);
}

static void draw_insn(const struct code_view *view, const struct line *line, int row, attr_t style)
{
	double share = listing__percent(&view->listing, line, view->settings->percent_type);
	int column = arrow_column(view) + ARROW_WIDTH;

	style |= screen__heat(share);
	if (style & A_REVERSE)
		screen__fill(row, style);
	if (line->samples.hits)
		screen__print(row, 0, style, "%*.2f", PERCENT_WIDTH, share);
	if (line->starts_block && listing__has_runs(&view->listing))
		screen__print(row, PERCENT_WIDTH, style, "%*llu", RUNS_WIDTH, line->runs);
	screen__print(row, column, style, "%*llx: %s", address_width(view), line->address,
		      line->text);
	if (!line->note)
		return;

	/* In a narrow window, the note wins over the end of the text. */
	column += address_width(view) + 2 + max(TEXT_WIDTH, (int)strlen(line->text));
	column = max(min(column, COLS - (int)strlen(line->note) - 2), 0);
	screen__print(row, column, style, "  %s", line->note);
}

static void draw_row(const struct code_view *view, size_t index)
{
	const struct line *line = line_in_row(view, index);
	attr_t style = index == view->scroller.cursor ? A_REVERSE : A_NORMAL;
	int row = FIRST_BODY_ROW + index - view->scroller.top;
	int column = arrow_column(view) + ARROW_WIDTH;

	screen__fill(row, style);
	if (line->kind == LINE_INSN)
		draw_insn(view, line, row, style);
	else if (line->kind == LINE_TARGET)
		screen__print(row, column + address_width(view) + 4, style, "%s", line->text);
	else
		screen__print(row, column, style ?: screen__source_style(), "%s", line->text);
}

static void draw_arrow(const struct code_view *view, size_t end)
{
	size_t from = view->scroller.cursor, top = view->scroller.top, index;
	size_t to = row_of_line(view, code_view__current(view)->target_line);
	size_t first = min(from, to), last = max(from, to);
	int column = arrow_column(view);

	for (index = max(first, top); index <= last && index < end; index++) {
		attr_t style = index == from ? A_REVERSE : A_NORMAL;
		int row = FIRST_BODY_ROW + index - top;

		if (index != first && index != last) {
			mvaddch(row, column, ACS_VLINE);
			continue;
		}
		mvaddch(row, column, (index == first ? ACS_ULCORNER : ACS_LLCORNER) | style);
		mvaddch(row, column + 1, ACS_HLINE | style);
		mvaddch(row, column + 2, (index == to ? '>' : ACS_HLINE) | style);
	}
}

void code_view__draw(struct code_view *view, const char *mode, const char *status)
{
	char *title = xasprintf("%s  %s", view->listing.name, view->listing.binary_name);
	size_t index, end = scroller__fit(&view->scroller);

	screen__begin(title, mode,
		      listing__has_runs(&view->listing) ? "Percent      Runs" : "Percent", status);
	for (index = view->scroller.top; index < end; index++)
		draw_row(view, index);
	if (view->settings->arrows && code_view__current(view)->target_line != NO_LINE)
		draw_arrow(view, end);
	free(title);
}
