/* SPDX-License-Identifier: GPL-2.0 */
/* A table of figures. The text, JSON, the browser and the page all show the same ones. */
#ifndef BRTYPE_TOOLS_VIEWS_TABLE_H
#define BRTYPE_TOOLS_VIEWS_TABLE_H

#include <math.h>

#include "tools/base/json.h"
#include "tools/session/binary.h"

enum cell_format {
	CELL_TEXT,
	CELL_COUNT,
	CELL_NUMBER,
	CELL_SHARE, /* 0 to 1, which people get as a percentage */
	CELL_POINTS, /* a difference of shares */
	CELL_PERCENT, /* a share that JSON too has as a percentage */
	CELL_FLAG,
	CELL_PLACE, /* text for people, and in JSON an object, or nothing without a binary */
};

/*
 * JSON has the columns with a @key, and people get those with a @title. @meaning may be NULL.
 * So may @arrow, which a terminal has before each cell that is not blank.
 */
struct column {
	const char *key;
	const char *title;
	enum cell_format format;
	const char *meaning;
	const char *arrow;
};

/**
 * struct cell - one figure or name
 * @value: of a number, or NAN if there is none
 * @text: not yet escaped, or NULL. People get it in place of a number.
 * @place: the code that it names, if it has a binary
 */
struct cell {
	double value;
	char *text;
	struct place place;
};

/*
 * A @thin row rests on too few samples. A @detail belongs to the latest row that is none.
 * @interest is for table__rank().
 */
struct row {
	struct cell *cells;
	bool thin;
	bool detail;
	double interest;
};

/**
 * struct table - rows, in the order of their interest
 * @key: of its list in JSON, or NULL to leave it out of that
 * @title: a few words
 * @columns: @nr_columns of them
 * @nr_columns: likewise the cells in a row
 * @rows: no more than were asked for
 * @total: how many there could be
 * @if_empty: a sentence to show in place of no rows
 * @unit: words for the heading, or NULL
 * @details: in JSON, the key of a row's list of details
 * @has_bars: a terminal draws the last column, which is a share
 */
struct table {
	const char *key;
	const char *title;
	const struct column *columns;
	size_t nr_columns;
	ARRAY_OF(struct row) rows;
	size_t total;
	char *if_empty;
	const char *unit;
	const char *details;
	bool has_bars;
};

DEFINE_ARRAY(tables, struct table);
DEFINE_ARRAY(texts, char *);

#define TABLE(key, title, columns) ((struct table){ key, title, columns, ARRAY_SIZE(columns) })

extern const char thin_meaning[];

static inline struct cell cell__number(double value)
{
	return (struct cell){ value };
}

static inline struct cell cell__count(u64 count)
{
	return cell__number((double)count);
}

/* @text, which may be NULL, is copied. */
static inline struct cell cell__text(const char *text)
{
	return (struct cell){ NAN, text ? xstrdup(text) : NULL };
}

static inline bool cell_format__is_text(enum cell_format format)
{
	return format == CELL_TEXT || format == CELL_PLACE;
}

/* Takes over the cells' text. The row lasts until the next is added. */
struct row *table__add_row(struct table *table, const struct cell *cells, bool thin);

/* Order the rows by interest, and keep the @top ones. */
void table__rank(struct table *table, size_t top);

void tables__exit(struct tables *tables);
void texts__exit(struct texts *texts);

/* People do not get one that has neither rows nor a word for that. */
static inline bool table__is_shown(const struct table *table)
{
	return table->rows.nr || table->if_empty;
}

/* Whether people get the column: it has a title, and some row has something in it. */
bool table__shows(const struct table *table, size_t column);

/* As people get it, not yet escaped. The caller frees it. */
char *cell__format(const struct cell *cell, enum cell_format format);

/* Its title and how many rows it has of how many, for the caller to free */
char *table__heading(const struct table *table);

/* The columns' titles and then each row, aligned and safe for a terminal. Each starts with a mark. */
struct texts table__lines(const struct table *table);

/* What the columns mean, a line for each */
struct texts tables__legend(const struct tables *tables);

/* Write safe text to standard output, in lines that start with #. */
void print_comment(const char *text);

/* Write to standard output: one alone, or several with their legend. */
void table__print(const struct table *table);
void tables__print(const struct tables *tables);

void json__add_place(json_object *parent, const char *key, struct place place);
void tables__add_json(const struct tables *tables, json_object *root);

#endif /* BRTYPE_TOOLS_VIEWS_TABLE_H */
