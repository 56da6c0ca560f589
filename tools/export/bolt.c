// SPDX-License-Identifier: GPL-2.0
#include "tools/base/message.h"
#include "tools/export/bolt.h"

#define BRANCH		   'B'
#define RANGE		   'F'
#define RANGE_FROM_OUTSIDE 'f'

/* BOLT takes link-time addresses, also for a position-independent binary. */
static u64 address_of(const struct build *build, u64 offset)
{
	const struct extent *code = image__segment_at_offset(build->binary->image, offset);

	return code ? extent__address(code, offset) : OFFSET_OUTSIDE;
}

static struct count *get_line(struct counter *lines, char kind, u64 from, u64 to)
{
	return counter__get(lines, (struct counter_key){ { kind, from, to } });
}

static void add_branch(struct counter *lines, const struct build *build, const struct count *count)
{
	struct branch_count branch = branch_count__of(count);
	u64 from = address_of(build, branch.from), to = address_of(build, branch.to);
	struct count *line;

	if (!branch_count__has_branch_in(&branch, build) ||
	    (from == OFFSET_OUTSIDE && to == OFFSET_OUTSIDE))
		return;
	line = get_line(lines, BRANCH, from, to);
	line->hits += count->hits;
	line->extra += count->extra;
}

static void add_range(struct counter *lines, const struct build *build, const struct count *count)
{
	struct branch_count range = branch_count__of(count);
	const struct symbol *function;
	bool is_local;

	if (!branch_count__has_range_in(&range, build))
		return;
	/* BOLT does not disassemble a stub, and would count the range as a mismatch. */
	function = place__symbol((struct place){ build->binary, range.to });
	if (function && function->plt)
		return;
	/* By this it tells the return from a call that ends a block, and falls into the next. */
	is_local = range.from != OFFSET_OUTSIDE &&
		   place__symbol((struct place){ build->binary, range.from }) == function;
	get_line(lines, is_local ? RANGE : RANGE_FROM_OUTSIDE, address_of(build, range.to),
		 address_of(build, range.last))
		->hits += count->hits;
}

static void put_address(u64 address, FILE *out)
{
	if (address == OFFSET_OUTSIDE)
		fputs(" X:0", out);
	else
		fprintf(out, " %llx", address);
}

int bolt__write(const struct branch_counts *branches, const struct build *build, FILE *out)
{
	struct counter lines = {};

	array__for_each(count, &branches->counter.counts) {
		add_branch(&lines, build, count);
		add_range(&lines, build, count);
	}
	if (!lines.counts.nr) {
		pr_err("no entry is in the code of %s; record for longer, or with a higher -F",
		       build->binary->path);
		return -ENODATA;
	}

	counter__sort(&lines);
	array__for_each(line, &lines.counts) {
		fputc((int)line->key.word[0], out);
		put_address(line->key.word[1], out);
		put_address(line->key.word[2], out);
		fprintf(out, " %llu", line->hits);
		if (line->key.word[0] == BRANCH)
			fprintf(out, " %llu", line->extra);
		fputc('\n', out);
	}
	counter__exit(&lines);
	return 0;
}
