// SPDX-License-Identifier: GPL-2.0
/*
 * In one build, a branch has one offset in its function. Across builds, all the
 * conditional branches in a function's code are put in the order of their source
 * lines, since which of them were seen to run is a matter of chance.
 */
#include "tools/analysis/flow/estimate.h"
#include "tools/views/diff/match.h"

/**
 * struct site - a conditional branch in the code
 * @file: a hash of its source file's name, or 0 for the function's own file
 * @line: in that file
 * @has_line: false without debug information
 * @place: its instruction
 * @taken_line: of its target, counting from its own
 * @fall_line: of the instruction after it, likewise
 * @block: that ends in it, or NO_INDEX if it did not run
 * @runs: that block's
 */
struct site {
	u32 file;
	int line;
	bool has_line;
	struct place place;
	int taken_line;
	int fall_line;
	u32 block;
	u64 runs;
};

/* @first_line is that of the function's start. */
struct sites {
	struct site *at;
	size_t nr;
	size_t room;
	int first_line;
};

/* The sites from @at on that are on one line */
struct line_sites {
	const struct site *at;
	size_t nr;
};

static u32 block_ending_at(const struct flow *flow, struct place branch)
{
	u32 i = blocks__find(&flow->blocks, branch);
	const struct block *block = i == NO_INDEX ? NULL : &flow->blocks.at[i];

	return block && block->conditional && block->runs &&
			       block__branch(block).offset == branch.offset ?
		       i :
		       NO_INDEX;
}

static bool find_line(struct place place, u32 *file, int *line)
{
	const char *path;

	if (!place__line(place, &path, line))
		return false;
	path = basename(path);
	HASH_VALUE(path, strlen(path), *file);
	return true;
}

static int line_from(const struct site *site, u64 offset)
{
	u32 file;
	int line;

	return find_line((struct place){ site->place.binary, offset }, &file, &line) ?
		       line - site->line :
		       0;
}

static int compare_lines(const struct site *a, const struct site *b)
{
	return COMPARE(a->file, b->file) ?: COMPARE(a->line, b->line);
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return compare_lines(a, b) ?: place__compare(a->place, b->place);
}

static struct site site_at(const struct flow *flow, struct place place, const struct brt_insn *insn)
{
	struct site site = { .place = place, .block = block_ending_at(flow, place) };

	site.runs = site.block == NO_INDEX ? 0 : flow->blocks.at[site.block].runs;
	site.has_line = find_line(place, &site.file, &site.line);
	if (!site.has_line) {
		site.line = 0;
	} else if (insn->direct) {
		site.taken_line =
			line_from(&site, extent__offset(place__code(place), insn->target));
		site.fall_line = line_from(&site, place.offset + insn->len);
	}
	return site;
}

static struct sites list_sites(const struct flow *flow, const struct function *function)
{
	const struct extent *code = place__code(function->place);
	struct place at = function->place;
	struct sites sites = {};
	struct brt_insn insn;
	u32 own_file = 0;

	if (!code)
		return sites;
	for (; function__holds(function, at) && place__code(at) == code; at.offset += insn.len) {
		if (!place__classify(at, &insn))
			insn = (struct brt_insn){ .len = at.binary->image->cpu->alignment };
		if (insn.conditional)
			array__push(&sites, site_at(flow, at, &insn));
	}
	find_line(function->place, &own_file, &sites.first_line);
	array__for_each(site, &sites)
		if (site->file == own_file)
			site->file = 0;
	array__sort(&sites, compare_sites);
	return sites;
}

static void add_match(struct matches *matches, const struct site *a, const struct site *b)
{
	int same = (a->taken_line == b->taken_line) + (a->fall_line == b->fall_line);
	int crossed = (a->taken_line == b->fall_line) + (a->fall_line == b->taken_line);
	struct match match = { { a->block, b->block }, POLARITY_UNKNOWN };

	/* One crossed line can be a coincidence, where lines were added between the two. */
	if (same > crossed)
		match.polarity = POLARITY_SAME;
	else if (crossed == 2 && !same)
		match.polarity = POLARITY_INVERTED;
	if (a->runs && b->runs)
		array__push(matches, match);
}

static struct line_sites line_at(const struct sites *sites, size_t index)
{
	struct line_sites line = { &sites->at[index], 1 };

	while (index + line.nr < sites->nr && !compare_lines(line.at, &line.at[line.nr]))
		line.nr++;
	return line;
}

/* The one that has three quarters of the line's runs, as a loop's test has beside its guard */
static const struct site *main_site(struct line_sites line)
{
	const struct site *best = line.at;
	u64 runs = 0;

	array__for_each(site, &line) {
		runs += site->runs;
		if (site->runs > best->runs)
			best = site;
	}
	return best->has_line && 4 * best->runs >= 3 * runs ? best : NULL;
}

static void match_line(struct matches *matches, struct line_sites a, struct line_sites b)
{
	const struct site *main_a = main_site(a), *main_b = main_site(b);
	size_t i;

	if (a.nr == b.nr)
		for (i = 0; i < a.nr; i++)
			add_match(matches, &a.at[i], &b.at[i]);
	else if (main_a && main_b)
		add_match(matches, main_a, main_b);
}

/* Lines that were added or removed have moved the others, and changed nothing else. */
static bool have_one_shape(const struct sites *a, const struct sites *b)
{
	size_t i;

	if (a->nr != b->nr)
		return false;
	for (i = 1; i < a->nr; i++)
		if (!compare_lines(&a->at[i - 1], &a->at[i]) !=
		    !compare_lines(&b->at[i - 1], &b->at[i]))
			return false;
	return true;
}

static void move_lines(struct sites *sites, int distance)
{
	array__for_each(site, sites)
		if (!site->file)
			site->line += distance;
}

static size_t count_common_lines(const struct sites *a, const struct sites *b)
{
	size_t i, nr = 0;

	array__for_each(site, a) {
		i = array__partition(other, b, compare_lines(other, site) < 0);
		nr += i < b->nr && !compare_lines(&b->at[i], site);
	}
	return nr;
}

/* The start's line also moves with the optimiser's choice of a first instruction. */
static void allow_for_a_move(struct sites *a, const struct sites *b)
{
	size_t unmoved = count_common_lines(a, b);
	int distance = b->first_line - a->first_line;

	move_lines(a, distance);
	if (count_common_lines(a, b) <= unmoved)
		move_lines(a, -distance);
}

static void match_by_lines(struct matches *matches, const struct flow *flows,
			   const struct function *before, const struct function *after)
{
	struct sites a = list_sites(&flows[BEFORE], before), b = list_sites(&flows[AFTER], after);
	bool in_step = have_one_shape(&a, &b);
	size_t i = 0, j = 0;

	allow_for_a_move(&a, &b);
	while (i < a.nr && j < b.nr) {
		int order = in_step ? 0 : compare_lines(&a.at[i], &b.at[j]);
		struct line_sites line_a = line_at(&a, i), line_b = line_at(&b, j);

		if (!order)
			match_line(matches, line_a, line_b);
		i += order <= 0 ? line_a.nr : 0;
		j += order >= 0 ? line_b.nr : 0;
	}
	free(a.at);
	free(b.at);
}

/* Code that no file holds is at another address in each run. */
static bool has_fixed_offsets(const struct function *function)
{
	enum binary_state state = function->place.binary->state;

	return function->symbol ||
	       (state != BINARY_ANONYMOUS && state != BINARY_KERNEL && state != BINARY_UNMAPPED);
}

static void match_by_offset(struct matches *matches, const struct flow *flows, u32 index,
			    const struct function *after)
{
	const struct block *block = &flows[BEFORE].blocks.at[index];
	struct place place = { after->place.binary, block__branch(block).offset };
	u32 other;

	if (after->symbol)
		place.offset += after->place.offset - block->function->place.offset;
	other = block_ending_at(&flows[AFTER], place);
	if (other != NO_INDEX && has_fixed_offsets(after))
		array__push(matches, (struct match){ { index, other }, POLARITY_SAME });
}

struct matches match_branches(const struct flow *flows, const struct function_groups *groups)
{
	const struct function *before = NULL, *after = NULL;
	struct matches matches = {};
	bool same_build = false;

	/* A branch with fewer runs cannot have enough samples. */
	array__for_each(block, &flows[BEFORE].blocks) {
		if (!block->conditional || block->runs < MIN_SAMPLES)
			continue;
		if (!before || block->function != before) {
			before = block->function;
			after = function_group__counterpart(
				&groups->all.at[groups->of[BEFORE][before->index]], before);
			same_build = after && binary__is_same_build(before->place.binary,
								    after->place.binary);
			if (after && !same_build)
				match_by_lines(&matches, flows, before, after);
		}
		if (same_build)
			match_by_offset(&matches, flows, block - flows[BEFORE].blocks.at, after);
	}
	return matches;
}
