// SPDX-License-Identifier: GPL-2.0
#include "tools/browser/browser.h"
#include "tools/browser/code_view.h"
#include "tools/diag/escape.h"
#include "tools/diag/message.h"

#define BINARY_WIDTH 20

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
	"h, F1            this help\n"
	"\n"
	"Runs is how often the branch stacks show a block to have run.";

/**
 * struct browser - what the user sees
 * @catalog: the functions
 * @settings: for every view
 * @list: the cursor in the list
 * @has_list: leaving the first listing leads to the list, not out
 * @views: the listings that were entered, of which the last shows
 * @pattern: of the latest search
 * @search_step: its direction, 1 or -1
 * @message: for the status row, until the next key
 * @done: the user has left
 */
struct browser {
	struct catalog *catalog;
	struct view_settings settings;
	struct scroller list;
	bool has_list;
	ARRAY_OF(struct code_view) views;
	char *pattern;
	int search_step;
	const char *message;
	bool done;
};

static struct code_view *top_view(const struct browser *browser)
{
	return browser->views.nr ? &browser->views.at[browser->views.nr - 1] : NULL;
}

static struct scroller *top_scroller(struct browser *browser)
{
	return browser->views.nr ? &top_view(browser)->scroller : &browser->list;
}

/* For the caller to free */
static char *function_label(const struct function *function)
{
	char *binary = escape_text(binary__name(function->binary));
	char *name = escape_text(function->symbol ? symbol__name(function->symbol) : "(no symbol)");
	char *label = xasprintf("%-*s  %s", BINARY_WIDTH, binary, name);

	free(name);
	free(binary);
	return label;
}

static bool list_row_has(const void *catalog, size_t row, const char *text)
{
	char *label = function_label(&((const struct catalog *)catalog)->functions.at[row]);
	bool has = strstr(label, text);

	free(label);
	return has;
}

static void draw_function(const struct browser *browser, size_t index)
{
	const struct function *function = &browser->catalog->functions.at[index];
	struct weight all = browser->catalog->event->samples;
	double share = weight__percent(function->samples, all, all, browser->settings.percent_type);
	attr_t style = screen__heat(share) | (index == browser->list.cursor ? A_REVERSE : A_NORMAL);
	int row = FIRST_BODY_ROW + index - browser->list.top;
	char *label = function_label(function);

	screen__fill(row, style);
	screen__print(row, 0, style, "%7.2f %9llu  %s", share, function->samples.hits, label);
	free(label);
}

static void draw_list(struct browser *browser, const char *mode, const char *status)
{
	const struct profile_event *event = browser->catalog->event;
	char *name = escape_text(event->name);
	char *title = xasprintf("Samples: %llu of event '%s'", event->samples.hits, name);
	size_t index, end = scroller__fit(&browser->list);

	screen__begin(title, mode, " Of all   Samples  Binary                Function", status);
	for (index = browser->list.top; index < end; index++)
		draw_function(browser, index);
	free(title);
	free(name);
}

static void draw(struct browser *browser)
{
	char *mode =
		xasprintf("[Percent: %s]", percent_type__title(browser->settings.percent_type));
	struct code_view *view = top_view(browser);

	if (view)
		code_view__draw(
			view, mode,
			browser->message ?:
				"h help  q back  Enter follow  p local/global  b period/hits  s source");
	else
		draw_list(browser, mode,
			  browser->message ?: "h help  q quit  Enter annotate  / search");
	browser->message = NULL;
	free(mode);
}

/* Return as listing__init() does. */
static char *push_view(struct browser *browser, struct function function)
{
	struct code_view view;
	char *problem = code_view__init(&view, browser->catalog, function, &browser->settings);

	if (!problem)
		array__push(&browser->views, view);
	return problem;
}

static bool enter(struct browser *browser, struct function function)
{
	char *problem = push_view(browser, function), *text;

	if (!problem)
		return true;
	text = escape_text(problem);
	screen__notice("This code cannot be annotated", text);
	free(text);
	free(problem);
	return false;
}

static void go_back(struct browser *browser)
{
	browser->done = browser->views.nr <= !browser->has_list;
	if (browser->views.nr)
		code_view__exit(&browser->views.at[--browser->views.nr]);
}

static void follow(struct browser *browser, struct code_view *view)
{
	const struct line *line = code_view__current(view);
	struct place target = line->target;

	if (line->insn.type == PERF_BR_RET || line->insn.type == PERF_BR_COND_RET) {
		browser->has_list |= browser->views.nr == 1 && browser->list.nr;
		go_back(browser);
	} else if (line->target_line != NO_LINE) {
		code_view__go_to(view, line->target_line);
	} else if (!target.binary) {
		browser->message = line->note ? "The recording shows no target for this branch." :
						"Enter works on a jump, a call or a return.";
	} else if (enter(browser, (struct function){ target.binary, place__symbol(target), {} })) {
		view = top_view(browser);
		code_view__go_to(view, listing__line_at(&view->listing, place__address(target)));
	}
}

static void search(struct browser *browser)
{
	struct scroller *scroller = top_scroller(browser);
	struct code_view *view = top_view(browser);
	size_t i, row = scroller->cursor;

	for (i = 0; i < scroller->nr; i++) {
		row = (row + scroller->nr + browser->search_step) % scroller->nr;
		if (view ? code_view__row_has(view, row, browser->pattern) :
			   list_row_has(browser->catalog, row, browser->pattern)) {
			scroller__jump(scroller, row);
			return;
		}
	}
	browser->message = "Not found.";
}

static void start_search(struct browser *browser, int step)
{
	char *pattern = screen__prompt(step > 0 ? "Search: " : "Search backward: ");

	if (!pattern)
		return;
	free(browser->pattern);
	browser->pattern = pattern;
	browser->search_step = step;
	search(browser);
}

static void toggle_source(struct browser *browser)
{
	browser->settings.source = !browser->settings.source;
	array__for_each(view, &browser->views)
		code_view__update(view);
	browser->message = browser->settings.source ?
				   "Source lines are shown where there is debug information." :
				   "Source lines are hidden.";
}

static void code_key(struct browser *browser, struct code_view *view, int key)
{
	bool found = true;

	switch (key) {
	case '\n':
	case KEY_RIGHT:
		follow(browser, view);
		break;
	case 'H':
		found = code_view__go_to_hottest(view);
		break;
	case '\t':
	case KEY_BTAB:
		found = code_view__step_heat(view, key == '\t' ? 1 : -1);
		break;
	case 's':
		toggle_source(browser);
		break;
	case 'j':
		browser->settings.arrows = !browser->settings.arrows;
		break;
	}
	if (!found)
		browser->message = "This function has no samples.";
}

static void list_key(struct browser *browser, int key)
{
	if (key == '\n' || key == KEY_RIGHT)
		enter(browser, browser->catalog->functions.at[browser->list.cursor]);
	else if (key == 'H')
		scroller__jump(&browser->list, 0);
}

/* Return false for a key that each view has its own use for. */
static bool common_key(struct browser *browser, int key)
{
	struct percent_type *type = &browser->settings.percent_type;

	switch (key) {
	case KEY_HANGUP:
		browser->done = true;
		return true;
	case KEY_LEFT:
		browser->has_list = browser->list.nr;
		if (browser->views.nr)
			go_back(browser);
		return true;
	case 'q':
	case KEY_ESCAPE:
		go_back(browser);
		return true;
	case 'p':
		type->global = !type->global;
		return true;
	case 'b':
		type->hits = !type->hits;
		catalog__sort(browser->catalog, *type);
		return true;
	case '/':
	case '?':
		start_search(browser, key == '/' ? 1 : -1);
		return true;
	case 'n':
		if (browser->pattern)
			search(browser);
		else
			start_search(browser, 1);
		return true;
	case 'h':
	case KEY_F(1):
		screen__notice("Keys", help);
		return true;
	default:
		return scroller__key(top_scroller(browser), key);
	}
}

static void interact(struct browser *browser)
{
	while (!browser->done) {
		int key;

		draw(browser);
		key = screen__key();
		if (common_key(browser, key))
			continue;
		if (browser->views.nr)
			code_key(browser, top_view(browser), key);
		else
			list_key(browser, key);
	}
}

bool browse(struct catalog *catalog, const struct function *first, struct percent_type type,
	    bool with_source)
{
	struct browser browser = { .catalog = catalog,
				   .settings = { type, with_source, true },
				   .list.nr = catalog->functions.nr,
				   .has_list = !first };
	char *problem = first ? push_view(&browser, *first) : NULL;
	bool opened = !problem && screen__open();

	if (problem)
		pr_err("%s", problem);
	if (opened) {
		interact(&browser);
		screen__close();
	}
	array__for_each(view, &browser.views)
		code_view__exit(view);
	free(browser.views.at);
	free(browser.pattern);
	free(problem);
	return opened;
}
