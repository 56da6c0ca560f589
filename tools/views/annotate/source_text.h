/* SPDX-License-Identifier: GPL-2.0 */
/* The text of source files, each read once. */
#ifndef BRTYPE_TOOLS_VIEWS_ANNOTATE_SOURCE_TEXT_H
#define BRTYPE_TOOLS_VIEWS_ANNOTATE_SOURCE_TEXT_H

struct source_file;

/* A file is looked for under @root, and then under /. */
struct source_text {
	const char *root;
	struct source_file *files;
};

/* Return line @number without its indentation, or "" if it cannot be had. */
const char *source_text__line(struct source_text *source_text, const char *path, int number);
void source_text__exit(struct source_text *source_text);

#endif /* BRTYPE_TOOLS_VIEWS_ANNOTATE_SOURCE_TEXT_H */
