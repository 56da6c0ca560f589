/* SPDX-License-Identifier: GPL-2.0 */
/* The text of source files, each read once. */
#ifndef BRTYPE_TOOLS_ANNOTATE_SOURCES_H
#define BRTYPE_TOOLS_ANNOTATE_SOURCES_H

struct source_file;

/* A file is looked for under @root, and then under /. */
struct sources {
	const char *root;
	struct source_file *files;
};

/* Return line @number without its indentation, or "" if it cannot be had. */
const char *sources__line(struct sources *sources, const char *path, int number);
void sources__exit(struct sources *sources);

#endif /* BRTYPE_TOOLS_ANNOTATE_SOURCES_H */
