// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "tools/analysis/flow/shares.h"
#include "tools/base/escape.h"
#include "tools/base/message.h"
#include "tools/views/caveats.h"
#include "tools/views/terminal/code_view.h"
#include "tools/views/terminal/table_view.h"
#include "tools/views/terminal/terminal.h"

static const char help[] =
	"Up, Down, PgUp, PgDn, Space, Home, End   move\n"
	"Enter, Right     open a function; follow a jump or a call;\n"
	"                 on a return, go back\n"
	"q, Esc, Left     go back, or leave\n"
	"p                percent of the function (local) or of everything (global)\n"
	"b                percent of the period or of the hits\n"
	"H                go to the hottest line\n"
	"Tab, Shift-Tab   go to the next or the previous line by heat\n"
	"/, ?             search forward or backward\n"
	"n                search again\n"
	"s                show or hide source lines\n"
	"j                show or hide the jump's arrow\n"
	"1, 2, 3, 4, 5    the views: branches, functions, loops, bias, calls\n"
	"0                the list of functions\n"
	"<, >             scroll a view sideways\n"
	"c                what a view's columns mean\n"
	"w                notes on the limits of the figures\n"
	"h, F1            this help\n"
	"\n"
	"Runs is how often the branch stacks show a block to have run.";

/**
 * struct terminal - what the user sees
 * @catalog: the functions
 * @settings: for every view
 * @options: for the tables
 * @caveats: of the recording
 * @tables: each view's and the list's, from when it is first shown
 * @base: the view that lies under the listings, or TERMINAL_LIST
 * @has_list: leaving the first listing leads there, not out
 * @views: the listings that were entered, of which the last shows
 * @pattern: of the latest search
 * @search_step: its direction, 1 or -1
 * @message: for the status row, until the next key
 * @done: the user has left
 */
struct terminal {
	struct catalog *catalog;
	struct view_settings settings;
	struct report_options options;
	struct texts caveats;
	struct table_view tables[TERMINAL_LIST + 1];
	enum view_kind base;
	bool has_list;
	ARRAY_OF(struct code_view) views;
	char *pattern;
	int search_step;
	const char *message;
	bool done;
};

static struct code_view *top_view(const struct terminal *terminal)
{
	return terminal->views.nr ? &terminal->views.at[terminal->views.nr - 1] : NULL;
}

static struct tables list_functions(struct catalog *catalog, struct percent_type type)
{
	static const struct column columns[] = {
		{ NULL, "Of all", CELL_POINTS },
		{ NULL, "Samples", CELL_COUNT },
		{ NULL, "Binary" },
		{ NULL, "Function" },
	};
	struct table table = TABLE(NULL, "Functions to annotate", columns);
	struct tables tables = {};

	function_list__sort(&catalog->functions, type);
	array__for_each(item, &catalog->functions) {
		const struct function *function = *item;
		struct cell cells[] = {
			cell__number(
				flow__time_share(catalog->flow, function->samples, type).value),
			cell__count(function->samples.hits),
			cell__text(binary__name(function->place.binary)),
			{ NAN, xstrdup(function__name(function)), function->place },
		};

		table__add_row(&table, cells, false);
	}
	table.if_empty = xstrdup("No function has samples.");
	array__push(&tables, table);
	return tables;
}

/* NULL if a listing shows */
static struct table_view *top_table(struct terminal *terminal)
{
	struct table_view *table;
	struct tables tables;

	if (terminal->views.nr)
		return NULL;
	table = &terminal->tables[terminal->base];
	if (!table->lines.nr) {
		terminal->options.percent_type = terminal->settings.percent_type;
		tables = terminal->base == TERMINAL_LIST ?
				 list_functions(terminal->catalog, terminal->options.percent_type) :
				 views[terminal->base].build(terminal->catalog->flow,
							     &terminal->options);
		table_view__init(table, &tables);
		tables__exit(&tables);
	}
	return table;
}

static void forget_tables(struct terminal *terminal)
{
	size_t i;

	for (i = 0; i <= TERMINAL_LIST; i++)
		table_view__exit(&terminal->tables[i]);
}

static struct scroller *top_scroller(struct terminal *terminal)
{
	struct table_view *table = top_table(terminal);

	return table ? &table->scroller : &top_view(terminal)->scroller;
}

static void draw(struct terminal *terminal)
{
	char *mode =
		xasprintf("[Percent: %s]", percent_type__title(terminal->settings.percent_type));
	struct table_view *table = top_table(terminal);
	struct code_view *view = top_view(terminal);
	const struct profile_event *chosen = terminal->catalog->flow->event;
	char *event = escape_text(chosen ? chosen->name : "");

	if (table)
		table_view__draw(
			table, terminal->base == TERMINAL_LIST ? event : views[terminal->base].name,
			mode,
			terminal->message ?:
				"h help  1 branches  2 functions  3 loops  4 bias  5 calls  c columns  Enter code");
	else
		code_view__draw(
			view, mode,
			terminal->message ?:
				"h help  q back  Enter follow  p local/global  b period/hits  s source");
	terminal->message = NULL;
	free(event);
	free(mode);
}

/* Return as listing__init() does. */
static char *push_view(struct terminal *terminal, struct function function)
{
	struct code_view view;
	char *problem = code_view__init(&view, terminal->catalog, function, &terminal->settings);

	if (!problem)
		array__push(&terminal->views, view);
	return problem;
}

static bool enter(struct terminal *terminal, struct function function)
{
	char *problem = push_view(terminal, function), *text;

	if (!problem)
		return true;
	text = escape_text(problem);
	screen__notice("This code cannot be annotated", text);
	free(text);
	free(problem);
	return false;
}

/* From a table, a function opens at its hottest line and not at its start. */
static void enter_at(struct terminal *terminal, struct place place)
{
	struct code_view *view;

	if (!enter(terminal, *functions__get(&terminal->catalog->flow->functions, place)))
		return;
	view = top_view(terminal);
	if (place.offset != view->listing.code.offset || terminal->views.nr > 1)
		code_view__go_to(view, listing__line_at(&view->listing, place__address(place)));
}

static void switch_base(struct terminal *terminal, enum view_kind base)
{
	while (terminal->views.nr)
		code_view__exit(&terminal->views.at[--terminal->views.nr]);
	terminal->base = base;
	terminal->has_list = true;
}

static void show_texts(const char *title, const struct texts *texts)
{
	char *all = xstrdup("");

	array__for_each(raw, texts) {
		char *before = all, *text = escape_text(*raw);

		all = xasprintf("%s- %s\n", before, text);
		free(before);
		free(text);
	}
	screen__notice(title, *all ? all : "There is nothing to note.");
	free(all);
}

static void go_back(struct terminal *terminal)
{
	terminal->done = terminal->views.nr <= !terminal->has_list;
	if (terminal->views.nr)
		code_view__exit(&terminal->views.at[--terminal->views.nr]);
}

static void follow(struct terminal *terminal, struct code_view *view)
{
	const struct line *line = code_view__current(view);
	struct place target = line->target;

	if (line->insn.type == PERF_BR_RET || line->insn.type == PERF_BR_COND_RET) {
		terminal->has_list |= terminal->views.nr == 1;
		go_back(terminal);
	} else if (line->target_line != NO_LINE) {
		code_view__go_to(view, line->target_line);
	} else if (!target.binary) {
		terminal->message = line->note ? "The recording shows no target for this branch." :
						 "Enter works on a jump, a call or a return.";
	} else {
		enter_at(terminal, target);
	}
}

static bool row_has_pattern(struct terminal *terminal, size_t row)
{
	const struct table_view *table = top_table(terminal);

	if (table)
		return strstr(table->lines.at[row].text, terminal->pattern);
	return code_view__row_has(top_view(terminal), row, terminal->pattern);
}

static void search(struct terminal *terminal)
{
	struct scroller *scroller = top_scroller(terminal);
	size_t i, row = scroller->cursor;

	for (i = 0; i < scroller->nr; i++) {
		row = (row + scroller->nr + terminal->search_step) % scroller->nr;
		if (row_has_pattern(terminal, row)) {
			scroller__jump(scroller, row);
			return;
		}
	}
	terminal->message = "Not found.";
}

static void start_search(struct terminal *terminal, int step)
{
	char *pattern = screen__prompt(step > 0 ? "Search: " : "Search backward: ");

	if (!pattern)
		return;
	free(terminal->pattern);
	terminal->pattern = pattern;
	terminal->search_step = step;
	search(terminal);
}

static void toggle_source(struct terminal *terminal)
{
	terminal->settings.source = !terminal->settings.source;
	array__for_each(view, &terminal->views)
		code_view__update(view);
	terminal->message = terminal->settings.source ?
				    "Source lines are shown where there is debug information." :
				    "Source lines are hidden.";
}

static void code_key(struct terminal *terminal, struct code_view *view, int key)
{
	bool found = true;

	switch (key) {
	case '\n':
	case KEY_RIGHT:
		follow(terminal, view);
		break;
	case 'H':
		found = code_view__go_to_hottest(view);
		break;
	case '\t':
	case KEY_BTAB:
		found = code_view__step_heat(view, key == '\t' ? 1 : -1);
		break;
	case 's':
		toggle_source(terminal);
		break;
	case 'j':
		terminal->settings.arrows = !terminal->settings.arrows;
		break;
	}
	if (!found)
		terminal->message = "This function has no samples.";
}

static void table_key(struct terminal *terminal, struct table_view *table, int key)
{
	struct place place = table->lines.at[table->scroller.cursor].place;

	if ((key == '\n' || key == KEY_RIGHT) && place.binary)
		enter_at(terminal, place);
	else if (key == '<' || key == '>')
		table_view__shift(table, key == '>' ? 1 : -1);
	else if (key == 'H')
		scroller__jump(&table->scroller, TABLE_VIEW_FIRST_ROW);
	else if (key == 'c')
		show_texts("Columns", &table->legend);
}

/* Return false for a key that each view has its own use for. */
static bool common_key(struct terminal *terminal, int key)
{
	struct percent_type *type = &terminal->settings.percent_type;

	switch (key) {
	case KEY_HANGUP:
		terminal->done = true;
		return true;
	case KEY_LEFT:
		terminal->has_list = true;
		if (terminal->views.nr)
			go_back(terminal);
		return true;
	case 'q':
	case KEY_ESCAPE:
		go_back(terminal);
		return true;
	case 'p':
		type->global = !type->global;
		return true;
	case 'b':
		type->hits = !type->hits;
		forget_tables(terminal);
		return true;
	case '0':
		switch_base(terminal, TERMINAL_LIST);
		return true;
	case '1' ... '0' + NR_VIEWS:
		switch_base(terminal, key - '1');
		return true;
	case 'w':
		show_texts("The limits of these figures", &terminal->caveats);
		return true;
	case '/':
	case '?':
		start_search(terminal, key == '/' ? 1 : -1);
		return true;
	case 'n':
		if (terminal->pattern)
			search(terminal);
		else
			start_search(terminal, 1);
		return true;
	case 'h':
	case KEY_F(1):
		screen__notice("Keys", help);
		return true;
	default:
		return scroller__key(top_scroller(terminal), key);
	}
}

static void interact(struct terminal *terminal)
{
	while (!terminal->done) {
		int key;

		draw(terminal);
		key = screen__key();
		if (common_key(terminal, key))
			continue;
		if (terminal->views.nr)
			code_key(terminal, top_view(terminal), key);
		else
			table_key(terminal, top_table(terminal), key);
	}
}

bool terminal__is_present(void)
{
	return isatty(STDOUT_FILENO) && strcmp(getenv("TERM") ?: "dumb", "dumb");
}

bool terminal__browse(struct catalog *catalog, const struct terminal_start *start)
{
	struct terminal terminal = { .catalog = catalog,
				     .settings = { start->options.percent_type, start->with_source,
						   true },
				     .options = start->options,
				     .caveats = flow__caveats(catalog->flow),
				     .base = start->view,
				     .has_list = !start->function };
	char *problem = start->function ? push_view(&terminal, *start->function) : NULL;
	bool opened = !problem && screen__open();

	if (problem)
		pr_err("%s", problem);
	if (terminal.caveats.nr)
		terminal.message = "These figures have limits, which w shows.  h help  1-5 views";
	if (opened) {
		interact(&terminal);
		screen__close();
	}
	array__for_each(view, &terminal.views)
		code_view__exit(view);
	forget_tables(&terminal);
	texts__exit(&terminal.caveats);
	free(terminal.views.at);
	free(terminal.pattern);
	free(problem);
	return opened;
}
