// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/base/alloc.h"
#include "tools/base/message.h"
#include "tools/views/html/file.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EMBED(name, path)                                                            \
	__asm__(".pushsection .rodata\n.balign 2\n" #name ": .incbin \"" path "\"\n" \
		".byte 0\n.popsection");                                             \
	extern const char name[] __attribute__((visibility("hidden")))
/* NOLINTEND(bugprone-macro-parentheses) */

EMBED(page_style, "tools/views/html/page.css");
EMBED(page_tables, "tools/views/html/tables.js");
EMBED(page_code, "tools/views/html/code.js");
EMBED(page_flame, "tools/views/html/flame.js");
EMBED(page_script, "tools/views/html/page.js");

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<title>brtype</title>\n";

static bool explain(const char *path)
{
	pr_err("cannot write %s: %m; name another file with --html", path);
	return false;
}

static bool is_recording(const char *path)
{
	FILE *file = fopen(path, "re");
	char magic[8] = "";

	if (!file)
		return false;
	magic[fread(magic, 1, sizeof(magic) - 1, file)] = '\0';
	fclose(file);
	return !strcmp(magic, "PERFILE") || !strcmp(magic, "2ELIFRE");
}

bool page_file__check(const char *path)
{
	struct stat st;

	if (!strcmp(path, "-") || stat(path, &st) || !S_ISREG(st.st_mode))
		return true;
	if (!is_recording(path))
		return !access(path, W_OK) || explain(path);
	pr_err("%s is a recording; give --html the name of the page to write", path);
	return false;
}

/* In JSON a < can only be in a string. Escaped, it cannot end the element or start a comment. */
static void print_page(FILE *file, const char *json)
{
	fprintf(file,
		"%s<style>\n%s</style>\n<body>\n<noscript>This page needs JavaScript.</noscript>\n",
		head, page_style);
	fputs("<script id=\"data\" type=\"application/json\">", file);
	for (; *json; json++)
		if (*json == '<')
			fputs("\\u003c", file);
		else
			putc_unlocked(*json, file);
	fprintf(file, "</script>\n<script>\n'use strict';\n%s%s%s%s</script>\n</html>\n",
		page_tables, page_code, page_flame, page_script);
}

static bool print_and_close(FILE *file, const char *json)
{
	bool failed;

	if (!file)
		return false;
	print_page(file, json);
	failed = ferror(file);
	return !fclose(file) && !failed;
}

static bool replace(const char *path, const char *json)
{
	char *real = realpath(path, NULL), *draft = xasprintf("%s.%d.part", real ?: path, getpid());
	FILE *file = fopen(draft, "wxe");
	bool opened = file, written = print_and_close(file, json) && !rename(draft, real ?: path);

	if (!written)
		explain(path);
	if (!written && opened)
		unlink(draft);
	free(draft);
	free(real);
	return written;
}

bool page_file__write(const char *path, const char *json)
{
	struct stat st;

	if (!strcmp(path, "-")) {
		print_page(stdout, json);
		return true;
	}
	if (stat(path, &st) || S_ISREG(st.st_mode))
		return replace(path, json);
	return print_and_close(fopen(path, "we"), json) || explain(path);
}
