// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "tools/base/alloc.h"
#include "tools/base/escape.h"
#include "tools/base/message.h"
#include "tools/views/terminal/screen.h"

/* perf's thresholds, in percent */
#define HOT  5.0
#define WARM 0.5

#define ESCAPE_DELAY_MS 50
#define MAX_ANSWER	255
#define KEY_DELETE	0x7f

enum color_pair {
	PAIR_HOT = 1,
	PAIR_WARM,
	PAIR_SOURCE,
};

static const int fatal_signals[] = { SIGHUP,  SIGINT, SIGQUIT, SIGTERM, SIGABRT,
				     SIGSEGV, SIGBUS, SIGFPE,  SIGILL };

static SCREEN *screen;
static FILE *keyboard;
static bool colored;

static void restore_terminal(void)
{
	if (screen)
		endwin();
}

/* endwin() is not safe in a handler, but the program ends here anyway. */
static void die_of(int number)
{
	restore_terminal(); /* NOLINT(bugprone-signal-handler) */
	raise(number);
}

static void guard_terminal(void)
{
	struct sigaction action = { .sa_handler = die_of, .sa_flags = SA_RESETHAND }, old;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		if (!sigaction(fatal_signals[i], NULL, &old) && old.sa_handler != SIG_IGN)
			sigaction(fatal_signals[i], &action, NULL);
	atexit(restore_terminal);
}

static void choose_colors(void)
{
	const char *no_color = getenv("NO_COLOR");

	colored = !(no_color && *no_color) && has_colors() && start_color() == OK &&
		  use_default_colors() == OK;
	if (!colored)
		return;
	init_pair(PAIR_HOT, COLOR_RED, -1);
	init_pair(PAIR_WARM, COLOR_GREEN, -1);
	init_pair(PAIR_SOURCE, COLOR_CYAN, -1);
}

bool screen__open(void)
{
	/* Standard input may have been the recording. */
	keyboard = fopen("/dev/tty", "re");
	if (!keyboard) {
		pr_err("cannot read keys from /dev/tty: %s; use --stdio", strerror(errno));
		return false;
	}
	guard_terminal();
	screen = newterm(NULL, stdout, keyboard);
	if (!screen) {
		pr_err("the terminal type '%s' is unknown; set TERM, or use --stdio",
		       getenv("TERM") ?: "");
		fclose(keyboard);
		return false;
	}
	cbreak();
	noecho();
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	choose_colors();
	return true;
}

void screen__close(void)
{
	SCREEN *closed = screen;

	restore_terminal();
	screen = NULL;
	delscreen(closed);
	fclose(keyboard);
}

int screen__key(void)
{
	int key;

	do {
		errno = 0;
		key = getch();
	} while (key == ERR && errno == EINTR);
	return key == KEY_ENTER || key == '\r' ? '\n' : key;
}

/* How many bytes of @text's first line fit in @room columns */
static size_t fitting(const char *text, int room)
{
	size_t at = 0, left = strcspn(text, "\n");

	while (at < left) {
		wchar_t wide;
		int len = mbtowc(&wide, text + at, left - at);

		if (len <= 0 || wcwidth(wide) > room)
			break;
		room -= wcwidth(wide);
		at += len;
	}
	return at;
}

void screen__print(int row, int column, attr_t style, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		out_of_memory();
	va_end(args);

	attrset(style);
	mvaddnstr(row, column, text, fitting(text, COLS - column));
	attrset(A_NORMAL);
	free(text);
}

void screen__fill(int row, attr_t style)
{
	mvhline(row, 0, ' ' | style, COLS);
}

void screen__begin(const char *title, const char *mode, const char *columns, const char *status)
{
	int room = max(COLS - (int)strlen(mode) - 1, 0);

	erase();
	screen__fill(0, A_REVERSE);
	screen__print(0, 0, A_REVERSE, "%.*s %s", (int)fitting(title, room), title, mode);
	screen__print(1, 0, A_BOLD, "%s", columns);
	screen__fill(LINES - 1, A_REVERSE);
	screen__print(LINES - 1, 0, A_REVERSE, "%s", status);
}

attr_t screen__heat(double percentage)
{
	if (percentage >= HOT)
		return A_BOLD | (colored ? COLOR_PAIR(PAIR_HOT) : 0);
	return percentage >= WARM && colored ? COLOR_PAIR(PAIR_WARM) : A_NORMAL;
}

attr_t screen__source_style(void)
{
	return colored ? COLOR_PAIR(PAIR_SOURCE) : A_DIM;
}

/* Long lines break at a space if they have one. */
static void draw_paragraphs(const char *text)
{
	int row;

	for (row = FIRST_BODY_ROW; *text && row < LINES - 1; row++) {
		size_t len = fitting(text, COLS - 1);
		const char *space = memrchr(text, ' ', len);

		if (text[len] && text[len] != '\n' && space)
			len = space - text;
		screen__print(row, 1, A_NORMAL, "%.*s", (int)len, text);
		text += len + (text[len] == '\n' || text[len] == ' ');
	}
}

void screen__notice(const char *title, const char *text)
{
	do {
		screen__begin(title, "", "", "Press any key");
		draw_paragraphs(text);
	} while (screen__key() == KEY_RESIZE);
}

char *screen__prompt(const char *question)
{
	char answer[MAX_ANSWER + 1] = "";
	size_t len = 0;

	for (;;) {
		char *shown = escape_text(answer);
		int key;

		screen__fill(LINES - 1, A_NORMAL);
		screen__print(LINES - 1, 0, A_NORMAL, "%s%s_", question, shown);
		key = screen__key();
		if (key == '\n' && len)
			return shown;
		free(shown);

		if (key == '\n' || key == KEY_ESCAPE || key == KEY_HANGUP)
			return NULL;
		if (key == KEY_BACKSPACE || key == KEY_DELETE || key == '\b')
			len -= len > 0;
		else if (key >= ' ' && key < KEY_MIN && len < MAX_ANSWER)
			answer[len++] = key;
		answer[len] = '\0';
	}
}

static size_t body_height(void)
{
	return max(LINES - FIRST_BODY_ROW - 1, 1);
}

bool scroller__key(struct scroller *scroller, int key)
{
	size_t back = 0, forward = 0;

	if (key == KEY_UP)
		back = 1;
	else if (key == KEY_DOWN)
		forward = 1;
	else if (key == KEY_PPAGE)
		back = body_height();
	else if (key == KEY_NPAGE || key == ' ')
		forward = body_height();
	else if (key == KEY_HOME)
		back = scroller->nr;
	else if (key == KEY_END)
		forward = scroller->nr;

	scroller->cursor -= min(back, scroller->cursor);
	scroller->cursor = min(scroller->cursor + forward, scroller->nr - 1);
	return back || forward;
}

void scroller__jump(struct scroller *scroller, size_t row)
{
	scroller->cursor = row;
	if (row - scroller->top >= body_height())
		scroller->top = row - min(row, body_height() / 2);
}

size_t scroller__fit(struct scroller *scroller)
{
	size_t height = min(body_height(), scroller->nr);

	scroller->top = min(scroller->top, scroller->cursor);
	scroller->top = min(scroller->top, scroller->nr - height);
	if (scroller->cursor >= scroller->top + height)
		scroller->top = scroller->cursor + 1 - height;
	return scroller->top + height;
}
