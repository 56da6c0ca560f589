// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "tools/base/escape.h"
#include "tools/views/annotate/listing.h"

#define TEXT_WIDTH 44

static void print_header(const struct listing *listing, struct percent_type type)
{
	char *event = escape_text(listing->catalog->flow->event->name);
	int width;

	width = printf(
		" Percent | Source code & Disassembly of %s for %s (%llu samples, percent: %s)\n",
		listing->binary_name, event, listing->function.samples.hits,
		percent_type__title(type));
	while (--width > 0)
		putchar('-');
	printf("\n%9s: %016llx <%s>:\n", "", listing->code.address, listing->name);
	if (listing->catalog->flow->event->tick_place != TICK_AT_IP)
		printf("%9s: Recorded with -g: a sample counts at the first entry after its tick.\n",
		       "");
	free(event);
}

static void print_insn(const struct listing *listing, const struct line *line,
		       struct percent_type type)
{
	printf("%8.2f : %8llx:  ", listing__percent(listing, line, type), line->address);
	if (line->note)
		printf("%-*s  ; %s\n", TEXT_WIDTH, line->text, line->note);
	else
		puts(line->text);
}

void listing__print(const struct listing *listing, struct percent_type type, bool with_source)
{
	print_header(listing, type);
	array__for_each(line, &listing->lines) {
		if (line->starts_block && listing__has_runs(listing))
			printf("%9s:   block runs: %llu\n", "", line->runs);

		if (line->kind == LINE_INSN)
			print_insn(listing, line, type);
		else if (line->kind == LINE_TARGET)
			printf("%9s: %13s%s\n", "", "", line->text);
		else if (with_source)
			printf("%9s: %s\n", "", line->text);
	}
}
