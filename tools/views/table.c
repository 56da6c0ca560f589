// SPDX-License-Identifier: GPL-2.0
#include "tools/views/table.h"

const char thin_meaning[] = "rests on too few samples to be trusted";

void table__add_row(struct table *table, const struct cell *cells, bool thin)
{
	size_t size = table->nr_columns * sizeof(*cells);

	array__push(&table->rows, (struct row){ memcpy(xcalloc(size, 1), cells, size), thin });
}

void tables__exit(struct tables *tables)
{
	size_t i;

	array__for_each(table, tables) {
		array__for_each(row, &table->rows) {
			for (i = 0; i < table->nr_columns; i++)
				free(row->cells[i].text);
			free(row->cells);
		}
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
		return xstrdup(format == CELL_TEXT ? "" : "-");
	switch (format) {
	case CELL_SHARE:
		return xasprintf("%.2f%%", 100 * cell->value);
	case CELL_POINTS:
		return xasprintf("%.2f", 100 * cell->value);
	default:
		return xasprintf("%.*f", format == CELL_NUMBER && cell->value < 1000, cell->value);
	}
}

char *table__heading(const struct table *table)
{
	if (table->rows.nr >= table->total)
		return xstrdup(table->title);
	return xasprintf("%s (%zu of %zu)", table->title, table->rows.nr, table->total);
}

static void add_row(json_object *object, const struct table *table, const struct row *row)
{
	static const int decimals[] = { [CELL_NUMBER] = 3, [CELL_SHARE] = 6, [CELL_POINTS] = 6 };
	size_t i;

	for (i = 0; i < table->nr_columns; i++) {
		const struct column *column = &table->columns[i];

		if (column->key && column->format == CELL_TEXT)
			json__add_text(object, column->key, row->cells[i].text);
		else if (column->key)
			json__add_number(object, column->key, row->cells[i].value,
					 decimals[column->format]);
	}
	json__add_flag(object, "few_samples", row->thin);
}

void tables__add_json(const struct tables *tables, json_object *root)
{
	array__for_each(table, tables) {
		json_object *list = table->key ? json__add_array(root, table->key) : NULL;

		array__for_each(row, &table->rows)
			if (list)
				add_row(json__add_object(list, NULL), table, row);
	}
}
