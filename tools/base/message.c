// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/base/alloc.h"
#include "tools/base/escape.h"
#include "tools/base/message.h"

static __printf(2, 0) void say(const char *level, const char *format, va_list args)
{
	char *raw, *text;

	if (vasprintf(&raw, format, args) < 0)
		out_of_memory();
	text = escape_text(raw);
	fprintf(stderr, "%s: %s%s\n", program_invocation_short_name, level, text);
	free(text);
	free(raw);
}

void pr_err(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say("error: ", format, args);
	va_end(args);
}

void pr_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say("warning: ", format, args);
	va_end(args);
}

void pr_info(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say("", format, args);
	va_end(args);
}

bool flush_stdout(void)
{
	if (!fflush(stdout) && !ferror(stdout))
		return true;
	pr_err("cannot write to standard output: %s", strerror(errno));
	return false;
}
