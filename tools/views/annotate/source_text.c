// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <sys/stat.h>

#include "tools/base/array.h"
#include "tools/base/hash.h"
#include "tools/views/annotate/source_text.h"

#define MAX_FILE_SIZE (64 << 20)

struct source_file {
	char *path;
	char *text;
	ARRAY_OF(char *) lines;
	UT_hash_handle hh;
};

/* Debug information can name anything, a device too. */
static char *read_text(const char *root, const char *name)
{
	char *path = xasprintf("%s%s", root, name), *text = NULL;
	FILE *file = NULL;
	struct stat st;

	if (!stat(path, &st) && S_ISREG(st.st_mode) && st.st_size <= MAX_FILE_SIZE)
		file = fopen(path, "re");
	if (file) {
		text = xcalloc(st.st_size + 1, 1);
		text[fread(text, 1, st.st_size, file)] = '\0';
		fclose(file);
	}
	free(path);
	return text;
}

static void split_lines(struct source_file *file)
{
	char *rest = file->text, *line, *tab;

	while ((line = strsep(&rest, "\n"))) {
		line[strcspn(line, "\r")] = '\0';
		for (tab = line; (tab = strchr(tab, '\t'));)
			*tab = ' ';
		array__push(&file->lines, line + strspn(line, " "));
	}
}

const char *source_text__line(struct source_text *source_text, const char *path, int number)
{
	struct source_file *file;

	HASH_FIND_STR(source_text->files, path, file);
	if (!file) {
		file = xcalloc(1, sizeof(*file));
		file->path = xstrdup(path);
		file->text = read_text(source_text->root, path) ?: read_text("", path);
		split_lines(file);
		HASH_ADD_KEYPTR(hh, source_text->files, file->path, strlen(path), file);
	}
	return number > 0 && (size_t)number <= file->lines.nr ? file->lines.at[number - 1] : "";
}

static void source_file__delete(struct source_file *file)
{
	free(file->lines.at);
	free(file->text);
	free(file->path);
	free(file);
}

void source_text__exit(struct source_text *source_text)
{
	HASH_DESTROY(source_text->files, source_file__delete);
}
