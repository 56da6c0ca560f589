// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/base/message.h"
#include "tools/base/output.h"
#include "tools/views/html/file.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EMBED(name, path)                                                            \
	__asm__(".pushsection .rodata\n.balign 2\n" #name ": .incbin \"" path "\"\n" \
		".byte 0\n.popsection");                                             \
	extern const char name[] __attribute__((visibility("hidden")))
/* NOLINTEND(bugprone-macro-parentheses) */

EMBED(page_style, "tools/views/html/page.css");
EMBED(page_names, "tools/views/html/names.js");
EMBED(page_tables, "tools/views/html/tables.js");
EMBED(page_code, "tools/views/html/code.js");
EMBED(page_flame, "tools/views/html/flame.js");
EMBED(page_script, "tools/views/html/page.js");

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<title>brtype</title>\n";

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

	if (!strcmp(path, "-") || stat(path, &st) || !S_ISREG(st.st_mode) || !is_recording(path))
		return true;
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
	fprintf(file, "</script>\n<script>\n'use strict';\n%s%s%s%s%s</script>\n</html>\n",
		page_names, page_tables, page_code, page_flame, page_script);
}

bool page_file__write(const char *path, const char *json)
{
	struct output output = { .is_text = true, .option = "--html" };
	FILE *file = output__open_stream(&output, path);

	if (file)
		print_page(file, json);
	return file && !output__close_stream(&output, file, 0);
}
