// SPDX-License-Identifier: GPL-2.0
/* BOLT's pre-aggregated profile. */
#include "tools/base/message.h"
#include "tools/export/needs.h"

#define BRANCH		   'B'
#define RANGE		   'F'
#define RANGE_FROM_OUTSIDE 'f'

#define OUTSIDE (~0ULL)

/* BOLT takes link-time addresses, also for a position-independent binary. */
static u64 address_of(const struct binary *subject, struct place place)
{
	return place.binary == subject && image__segment_at_offset(subject->image, place.offset) ?
		       place__address(place) :
		       OUTSIDE;
}

/* In the place of a period, a branch's line has its mispredictions. */
static void add_branch(struct tally *lines, const struct exporter *exporter,
		       const struct edge *edge)
{
	const struct profile *profile = &exporter->profile;
	struct tally_key key = { address_of(exporter->subject, edge->from),
				 address_of(exporter->subject, edge->to), BRANCH };
	u64 misses = edge->index < profile->timings.nr ?
			     profile->timings.at[edge->index].mispredicted :
			     0;

	if (edge->taken && (key.from != OUTSIDE || key.to != OUTSIDE))
		weight__add(&tally__get_key(lines, key)->weight,
			    (struct weight){ edge->weight.hits, misses });
}

static void add_range(struct tally *lines, const struct edge *edge, struct place first)
{
	const struct symbol *function = place__symbol(first);
	struct place origin = { first.binary, (first.offset & ~(u64)UINT32_MAX) | edge->context };
	struct tally_key key = { place__address(first), place__address(edge->from), RANGE };

	/* By this BOLT tells the return from a call that ends a block, and falls into the next. */
	if (!edge->context || place__symbol(origin) != function)
		key.tag = RANGE_FROM_OUTSIDE;
	/* It does not disassemble a stub, and would count the range as a mismatch. */
	if (!function || !function->plt)
		tally__get_key(lines, key)->weight.hits += edge->weight.hits;
}

static void put_address(u64 address, FILE *out)
{
	if (address == OUTSIDE)
		fputs(" X:0", out);
	else
		fprintf(out, " %llx", address);
}

static int bolt__write(const struct exporter *exporter, FILE *out)
{
	struct tally lines = {};
	struct place first;

	profile__for_each_edge(edge, &exporter->profile) {
		add_branch(&lines, exporter, &edge);
		if (exporter__range(exporter, &edge, &first))
			add_range(&lines, &edge, first);
	}
	if (!lines.items.nr) {
		pr_err("no entry is in the code of %s; record for longer, or with a higher -F",
		       exporter->subject->path);
		return -ENODATA;
	}

	tally__sort(&lines);
	array__for_each(line, &lines.items) {
		fputc((int)line->key.tag, out);
		put_address(line->key.from, out);
		put_address(line->key.to, out);
		fprintf(out, " %llu", line->weight.hits);
		if (line->key.tag == BRANCH)
			fprintf(out, " %llu", line->weight.period);
		fputc('\n', out);
	}
	tally__exit(&lines);
	return 0;
}

const struct export_format bolt_format = {
	.name = "bolt",
	.parts = PROFILE_ORIGINS,
	.check = needs__check_bolt,
	.write = bolt__write,
	.next = "perf2bolt -pa -p %1$s -o %3$s %2$s",
	.suffix = ".fdata",
};
