/* SPDX-License-Identifier: GPL-2.0 */
/* Writing GitHub's Markdown to standard output. Names stay text. */
#ifndef BRTYPE_TOOLS_VIEWS_MARKDOWN_H
#define BRTYPE_TOOLS_VIEWS_MARKDOWN_H

#include "tools/views/table.h"

/* Write @raw as plain words, within a line. */
void markdown__print_text(const char *raw);

/* A table without rows is left out. */
void markdown__print_table(const struct table *table);

#endif /* BRTYPE_TOOLS_VIEWS_MARKDOWN_H */
