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
};

/* JSON has the columns with a @key, and people get those with a @title. @meaning may be NULL. */
struct column {
	const char *key;
	const char *title;
	enum cell_format format;
	const char *meaning;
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

/* A @thin row rests on too few samples. */
struct row {
	struct cell *cells;
	bool thin;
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
 */
struct table {
	const char *key;
	const char *title;
	const struct column *columns;
	size_t nr_columns;
	ARRAY_OF(struct row) rows;
	size_t total;
	char *if_empty;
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

/* Takes over the cells' text. */
void table__add_row(struct table *table, const struct cell *cells, bool thin);
void tables__exit(struct tables *tables);
void texts__exit(struct texts *texts);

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

/* Write them to standard output. */
void tables__print(const struct tables *tables);

void tables__add_json(const struct tables *tables, json_object *root);

#endif /* BRTYPE_TOOLS_VIEWS_TABLE_H */
