// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/base/alloc.h"
#include "tools/base/escape.h"
#include "tools/base/ktap.h"

static unsigned int planned, reported, failed, skipped;

static __printf(1, 0) void finish_line(const char *format, va_list args)
{
	char *raw, *text;

	if (vasprintf(&raw, format, args) < 0)
		out_of_memory();
	text = escape_text(raw);
	puts(text);
	fflush(stdout);
	free(text);
	free(raw);
}

void ktap_begin(unsigned int nr_tests)
{
	planned = nr_tests;
	printf("KTAP version 1\n1..%u\n", nr_tests);
	fflush(stdout);
}

bool ktap_result(bool passed, const char *format, ...)
{
	va_list args;

	failed += !passed;
	printf("%s %u ", passed ? "ok" : "not ok", ++reported);
	va_start(args, format);
	finish_line(format, args);
	va_end(args);
	return passed;
}

void ktap_skip(const char *name, const char *reason)
{
	skipped++;
	ktap_result(true, "%s # SKIP %s", name, reason);
}

void ktap_diag(const char *format, ...)
{
	va_list args;

	fputs("# ", stdout);
	va_start(args, format);
	finish_line(format, args);
	va_end(args);
}

int ktap_end(void)
{
	ktap_diag("Totals: pass:%u fail:%u skip:%u", reported - failed - skipped, failed, skipped);
	if (failed || reported != planned)
		return KSFT_FAIL;
	return skipped == reported ? KSFT_SKIP : KSFT_PASS;
}
