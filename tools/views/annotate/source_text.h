/* SPDX-License-Identifier: GPL-2.0 */
/* The text of source files, each read once. */
#ifndef BRTYPE_TOOLS_VIEWS_ANNOTATE_SOURCE_TEXT_H
#define BRTYPE_TOOLS_VIEWS_ANNOTATE_SOURCE_TEXT_H

#include "tools/binary/source_map.h"

struct source_file;

/* A file is looked for under @root, and then under /. */
struct source_text {
	const char *root;
	struct source_file *files;
};

/*
 * Return the text of @line without its indentation, or "" if it cannot be had. For a file that
 * has been edited since the build, return a note that says so.
 */
const char *source_text__line(struct source_text *source_text, const struct source_line *line);
void source_text__exit(struct source_text *source_text);

#endif /* BRTYPE_TOOLS_VIEWS_ANNOTATE_SOURCE_TEXT_H */
