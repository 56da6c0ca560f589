// SPDX-License-Identifier: GPL-2.0
#include "tools/views/table.h"

const char thin_meaning[] = "rests on too few samples to be trusted";

struct row *table__add_row(struct table *table, const struct cell *cells, bool thin)
{
	size_t size = table->nr_columns * sizeof(*cells);

	array__push(&table->rows, (struct row){ memcpy(xcalloc(size, 1), cells, size), thin });
	return &table->rows.at[table->rows.nr - 1];
}

static void keep_rows(struct table *table, size_t nr)
{
	size_t i;

	while (table->rows.nr > nr) {
		struct cell *cells = table->rows.at[--table->rows.nr].cells;

		for (i = 0; i < table->nr_columns; i++)
			free(cells[i].text);
		free(cells);
	}
}

static int compare_interest(const void *left, const void *right)
{
	return COMPARE(((const struct row *)right)->interest, ((const struct row *)left)->interest);
}

void table__rank(struct table *table, size_t top)
{
	array__sort(&table->rows, compare_interest);
	table->total = table->rows.nr;
	keep_rows(table, top);
}

void tables__exit(struct tables *tables)
{
	array__for_each(table, tables) {
		keep_rows(table, 0);
		free(table->rows.at);
		free(table->if_empty);
	}
	free(tables->at);
}

void texts__exit(struct texts *texts)
{
	array__for_each(text, texts)
		free(*text);
	free(texts->at);
}

bool table__shows(const struct table *table, size_t column)
{
	if (!table->columns[column].title)
		return false;
	array__for_each(row, &table->rows)
		if (row->cells[column].text || !isnan(row->cells[column].value))
			return true;
	return false;
}

char *cell__format(const struct cell *cell, enum cell_format format)
{
	if (cell->text)
		return xstrdup(cell->text);
	if (isnan(cell->value))
		return xstrdup(cell_format__is_text(format) ? "" : "-");
	switch (format) {
	case CELL_SHARE:
	case CELL_PERCENT:
		return xasprintf("%.2f%%", 100 * cell->value);
	case CELL_POINTS:
		return xasprintf("%.2f", 100 * cell->value);
	default:
		return xasprintf("%.*f", format == CELL_NUMBER && cell->value < 1000, cell->value);
	}
}

char *table__heading(const struct table *table)
{
	size_t nr = 0;

	array__for_each(row, &table->rows)
		nr += !row->detail;
	if (table->unit)
		return xasprintf("%s (%zu of %zu, percent: %s)", table->title, nr, table->total,
				 table->unit);
	if (nr >= table->total)
		return xstrdup(table->title);
	return xasprintf("%s (%zu of %zu)", table->title, nr, table->total);
}

void json__add_place(json_object *parent, const char *key, struct place place)
{
	json_object *object = json__add_object(parent, key);
	struct symbol *symbol = place__symbol(place);

	json__add_text(object, "binary", place.binary->path);
	json__add_address(object, "address", place__address(place));
	if (symbol) {
		json__add_text(object, "symbol", symbol__name(symbol));
		json__add_count(object, "offset", place__address(place) - symbol->start);
	}
}

static void add_cell(json_object *object, const struct column *column, const struct cell *cell)
{
	static const int decimals[] = { [CELL_NUMBER] = 3, [CELL_SHARE] = 6, [CELL_POINTS] = 6 };

	switch (column->format) {
	case CELL_TEXT:
		json__add_text(object, column->key, cell->text);
		break;
	case CELL_PLACE:
		if (cell->place.binary)
			json__add_place(object, column->key, cell->place);
		break;
	case CELL_FLAG:
		if (!isnan(cell->value))
			json__add_flag(object, column->key, cell->value > 0);
		break;
	case CELL_PERCENT:
		if (!isnan(cell->value))
			json__add_number(object, column->key, 100 * cell->value, 4);
		break;
	default:
		json__add_number(object, column->key, cell->value, decimals[column->format]);
	}
}

static void add_rows(json_object *list, const struct table *table)
{
	json_object *details = NULL;
	size_t i;

	array__for_each(row, &table->rows) {
		json_object *object = json__add_object(row->detail ? details : list, NULL);

		for (i = 0; i < table->nr_columns; i++)
			if (table->columns[i].key)
				add_cell(object, &table->columns[i], &row->cells[i]);
		json__add_flag(object, "few_samples", row->thin);
		if (table->details && !row->detail)
			details = json__add_array(object, table->details);
	}
}

void tables__add_json(const struct tables *tables, json_object *root)
{
	array__for_each(table, tables)
		if (table->key)
			add_rows(json__add_array(root, table->key), table);
}
