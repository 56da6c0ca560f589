/* SPDX-License-Identifier: GPL-2.0 */
/* The terminal: a title row, a row of column names, rows that scroll, and a status row. */
#ifndef BRTYPE_TOOLS_VIEWS_TERMINAL_SCREEN_H
#define BRTYPE_TOOLS_VIEWS_TERMINAL_SCREEN_H

#include <curses.h>

#include "lib/base.h"

#define FIRST_BODY_ROW 2

#define KEY_ESCAPE 0x1b
#define KEY_HANGUP ERR /* the terminal is gone */

/* A cursor in @nr rows, of which those from @top on are on the screen */
struct scroller {
	size_t nr;
	size_t cursor;
	size_t top;
};

/* Take over the terminal until screen__close(), exit() or a fatal signal. Return false after a message. */
bool screen__open(void);
void screen__close(void);

/* Show what has been drawn, and wait for a key. Enter is always '\n'. */
int screen__key(void);

/* Draw on one row from @column on, as far as the text fits. */
__printf(4, 5) void screen__print(int row, int column, attr_t style, const char *format, ...);

/* Fill a row with @style. */
void screen__fill(int row, attr_t style);

/* Start a screen. If room is short, @title gives way to @mode. */
void screen__begin(const char *title, const char *mode, const char *columns, const char *status);

/* The style for a line with this percentage */
attr_t screen__heat(double percentage);
attr_t screen__source_style(void);

/* Show text, which may be long or have several lines, until a key is pressed. */
void screen__notice(const char *title, const char *text);

/* Ask for a line on the status row. Return NULL if it is empty or given up; the caller frees it. */
char *screen__prompt(const char *question);

/* Return false if @key is no movement. */
bool scroller__key(struct scroller *scroller, int key);

/* Move the cursor, and if it leaves the screen, bring it to the middle. */
void scroller__jump(struct scroller *scroller, size_t row);

/* Scroll so that the cursor shows, and return the end of the rows that do. */
size_t scroller__fit(struct scroller *scroller);

#endif /* BRTYPE_TOOLS_VIEWS_TERMINAL_SCREEN_H */
