// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/base/alloc.h"
#include "tools/base/escape.h"
#include "tools/base/message.h"

#define MAX_KEPT_WARNINGS 256

const char warning_level[] = "warning: ";

/* Any thread may warn. */
static char *_Atomic warnings[MAX_KEPT_WARNINGS];
static _Atomic size_t nr_warnings;

const char *earlier_warning(size_t index)
{
	return index < MAX_KEPT_WARNINGS ? warnings[index] : NULL;
}

void print_message(const char *level, const char *format, ...)
{
	char *raw, *text;
	va_list args;
	size_t index;

	va_start(args, format);
	if (vasprintf(&raw, format, args) < 0)
		out_of_memory();
	va_end(args);
	text = escape_text(raw);
	fprintf(stderr, "%s: %s%s\n", program_invocation_short_name, level, text);
	free(text);
	index = level == warning_level ? nr_warnings++ : MAX_KEPT_WARNINGS;
	if (index < MAX_KEPT_WARNINGS)
		warnings[index] = raw;
	else
		free(raw);
}

bool flush_stdout(void)
{
	if (!fflush(stdout) && !ferror(stdout))
		return true;
	pr_err("cannot write to standard output: %s", strerror(errno));
	return false;
}
