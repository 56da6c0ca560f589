// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <sys/stat.h>

#include "tools/base/array.h"
#include "tools/base/hash.h"
#include "tools/views/annotate/source_text.h"

#define MAX_FILE_SIZE (64 << 20)
#define MD5_SIZE      16

/* libiberty has it, and installs no header for it. */
void *md5_buffer(const char *buffer, size_t size, void *digest);

struct source_file {
	char *path;
	char *text;
	u32 md5[MD5_SIZE / sizeof(u32)];
	struct timespec modified;
	ARRAY_OF(char *) lines;
	UT_hash_handle hh;
};

/* Debug information can name anything, a device too. */
static bool read_text(struct source_file *file, const char *root)
{
	char *path = xasprintf("%s%s", root, file->path);
	FILE *stream = NULL;
	struct stat st;
	size_t size;

	if (!stat(path, &st) && S_ISREG(st.st_mode) && st.st_size <= MAX_FILE_SIZE)
		stream = fopen(path, "re");
	free(path);
	if (!stream)
		return false;
	file->text = xcalloc(st.st_size + 1, 1);
	size = fread(file->text, 1, st.st_size, stream);
	fclose(stream);
	md5_buffer(file->text, size, file->md5);
	file->modified = st.st_mtim;
	return true;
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

/* Only a checksum is proof. GCC writes none. */
static const char *note_of_change(const struct source_file *file, const struct source_line *line)
{
	int order = COMPARE(file->modified.tv_sec, line->built.tv_sec) ?:
			    COMPARE(file->modified.tv_nsec, line->built.tv_nsec);

	if (line->md5 && memcmp(line->md5, file->md5, MD5_SIZE) != 0)
		return "(not shown: the file has changed since the build)";
	if (!line->md5 && order > 0)
		return "(not shown: the file is newer than the binary)";
	return NULL;
}

const char *source_text__line(struct source_text *source_text, const struct source_line *line)
{
	struct source_file *file;

	HASH_FIND_STR(source_text->files, line->file, file);
	if (!file) {
		file = xcalloc(1, sizeof(*file));
		file->path = xstrdup(line->file);
		if (read_text(file, source_text->root) || read_text(file, ""))
			split_lines(file);
		HASH_ADD_KEYPTR(hh, source_text->files, file->path, strlen(file->path), file);
	}
	if (!file->text)
		return "";
	return note_of_change(file, line)	      ?:
		       line->number <= file->lines.nr ? file->lines.at[line->number - 1] :
							"";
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
