/* SPDX-License-Identifier: GPL-2.0 */
/* One annotated function: what the text, JSON, the browser and the page all show. */
#ifndef BRTYPE_TOOLS_VIEWS_ANNOTATE_LISTING_H
#define BRTYPE_TOOLS_VIEWS_ANNOTATE_LISTING_H

#include "tools/base/json.h"
#include "tools/views/annotate/catalog.h"

#define LISTING_MAX_CODE_SIZE (8 << 20)

#define NO_LINE ((size_t)-1)

enum line_kind {
	LINE_INSN,
	LINE_SOURCE, /* the source line of the instructions after it */
	LINE_TARGET, /* a target of the indirect branch before it */
};

/**
 * struct line - a line of a listing; all text is safe for a terminal
 * @kind: what it shows
 * @address: of the instruction that it is, or belongs to
 * @text: the instruction, the source line or the target
 * @note: a branch's type and what the stacks say of it, or NULL
 * @insn: from the classifier
 * @samples: those whose ip is from @address up to the next instruction line
 * @runs: how many ranges of the stacks cover it
 * @taken: how many of those end with it
 * @starts_block: control can arrive from elsewhere than the line before, or not from there
 * @target: where a branch goes, or most often went; without a binary if unknown
 * @target_line: the same as an index, for a jump that stays in the function, or NO_LINE
 */
struct line {
	enum line_kind kind;
	u64 address;
	char *text;
	char *note;
	struct brt_insn insn;
	struct weight samples;
	u64 runs;
	u64 taken;
	bool starts_block;
	struct place target;
	size_t target_line;
};

DEFINE_ARRAY(lines, struct line);

/* @function's samples are the sum of the lines'. */
struct listing {
	const struct catalog *catalog;
	struct function function;
	char *name;
	char *binary_name;
	struct extent code;
	struct lines lines;
};

/* Return NULL, or why there is no listing and what to do, for the caller to free. */
char *listing__init(struct listing *listing, struct catalog *catalog, struct function function);
void listing__exit(struct listing *listing);

static inline struct place listing__place(const struct listing *listing, u64 address)
{
	return (struct place){ listing->function.place.binary,
			       extent__offset(&listing->code, address) };
}

/* The instruction line that holds @address, or NO_LINE. */
size_t listing__line_at(const struct listing *listing, u64 address);

/* The entries that a branch made, one for each target, the most frequent first. */
struct branch_counts listing__targets(const struct listing *listing, const struct line *line);

double listing__percent(const struct listing *listing, const struct line *line,
			struct percent_type type);

/* Whether the recording tells how often code ran */
static inline bool listing__has_runs(const struct listing *listing)
{
	return listing->catalog->flow->ranges;
}

/* Write it to standard output. */
void listing__print(const struct listing *listing, struct percent_type type, bool with_source);

/* Add it to the array @functions. */
void listing__add_json(const struct listing *listing, struct percent_type type, bool with_source,
		       json_object *functions);

#endif /* BRTYPE_TOOLS_VIEWS_ANNOTATE_LISTING_H */
