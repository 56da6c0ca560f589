// SPDX-License-Identifier: GPL-2.0
/* GCC's AutoFDO file, as gcc/auto-profile.cc reads it. */
#include "tools/base/message.h"
#include "tools/export/gcc_profile.h"
#include "tools/export/needs.h"

#define MAGIC	      0x67636461
#define TAG_SUMMARY   0xa8000000
#define TAG_NAMES     0xaa000000
#define TAG_FUNCTIONS 0xac000000
#define TAG_MODULES   0xae000000

/* Earlier compilers take only version 2 of the file. */
#define FIRST_WITH_VERSION_3 16

#define NO_FILE		    (~0U)
#define INDIRECT_CALL_VALUE 7
#define MILLION		    1000000

struct writer {
	const struct gcc_profile *profile;
	bool is_version_3;
	FILE *out;
};

DEFINE_ARRAY(item_run, const struct tally_item);

static void put32(const struct writer *writer, u32 value)
{
	value = htole32(value);
	fwrite(&value, sizeof(value), 1, writer->out);
}

static void put64(const struct writer *writer, u64 value)
{
	put32(writer, value);
	put32(writer, value >> 32);
}

/* GCC ignores a section's length. */
static void put_section(const struct writer *writer, u32 tag)
{
	put32(writer, tag);
	put32(writer, 0);
}

/* The items of a sorted tally that have @tag */
static struct item_run items_of(const struct tally *tally, u64 tag)
{
	size_t first = array__partition(item, &tally->items, item->key.tag < tag);
	size_t end = array__partition(item, &tally->items, item->key.tag <= tag);

	return (struct item_run){ end > first ? tally->items.at + first : NULL, end - first };
}

static const struct tally_item *instance_of(const struct writer *writer,
					    const struct tally_item *callee)
{
	return call_tree__node(&writer->profile->instances, callee->key.from);
}

static int compare_descending(const void *left, const void *right)
{
	return COMPARE(*(const u64 *)right, *(const u64 *)left);
}

/* For each share of all counts, the smallest that is needed to reach it. Hot code is told by these. */
static void put_summary(const struct writer *writer)
{
	static const u32 cutoffs[] = { 10000,  100000, 200000, 300000, 400000, 500000,
				       600000, 700000, 800000, 900000, 950000, 990000,
				       999000, 999900, 999990, 999999 };
	struct item_run functions = items_of(&writer->profile->callees, CALL_TREE_ROOT);
	u64 total = 0, most_entries = 0, sum = 0, smallest = 0;
	ARRAY_OF(u64) counts = {};
	size_t i, nr = 0;

	array__for_each(place, &writer->profile->places.items) {
		array__push(&counts, place->weight.hits);
		total += place->weight.hits;
	}
	array__sort(&counts, compare_descending);
	array__for_each(function, &functions)
		most_entries = max(most_entries, instance_of(writer, function)->weight.hits);

	put32(writer, TAG_SUMMARY);
	put64(writer, total);
	put64(writer, counts.nr ? counts.at[0] : 0);
	put64(writer, most_entries);
	put64(writer, counts.nr);
	put64(writer, functions.nr);
	put64(writer, ARRAY_SIZE(cutoffs));
	for (i = 0; i < ARRAY_SIZE(cutoffs); i++) {
		for (; nr < counts.nr && (double)sum * MILLION < (double)total * cutoffs[i]; nr++) {
			smallest = counts.at[nr];
			sum += smallest;
		}
		put32(writer, cutoffs[i]);
		put64(writer, smallest);
		put64(writer, nr);
	}
	free(counts.at);
}

static void put_names(const struct writer *writer)
{
	put_section(writer, TAG_NAMES);
	if (writer->is_version_3)
		put32(writer, 0); /* files */
	put32(writer, writer->profile->names.strings.nr);
	array__for_each(name, &writer->profile->names.strings) {
		put32(writer, strlen(*name) + 1);
		fwrite(*name, strlen(*name) + 1, 1, writer->out);
		if (writer->is_version_3)
			put32(writer, NO_FILE);
	}
}

/* @targets begins with any that @place has, and loses them. */
static void put_place(const struct writer *writer, const struct tally_item *place,
		      struct item_run *targets)
{
	size_t nr = array__partition(target, targets, target->key.from <= place->key.from);

	put32(writer, place->key.from);
	put32(writer, nr);
	put64(writer, place->weight.hits);
	for (; nr; nr--, targets->nr--, targets->at++) {
		put32(writer, INDIRECT_CALL_VALUE);
		put64(writer, targets->at->key.to);
		put64(writer, targets->at->weight.hits);
	}
}

static void put_instance(const struct writer *writer, const struct tally_item *own)
{
	struct item_run places = items_of(&writer->profile->places, own->key.from);
	struct item_run targets = items_of(&writer->profile->targets, own->key.from);
	struct item_run callees = items_of(&writer->profile->callees, own->key.from);

	put32(writer, instance_of(writer, own)->key.to);
	put32(writer, places.nr);
	put32(writer, callees.nr);
	array__for_each(place, &places)
		put_place(writer, place, &targets);
	array__for_each(callee, &callees) {
		put32(writer, instance_of(writer, callee)->key.from);
		put_instance(writer, callee);
	}
}

static void put_file(const struct writer *writer)
{
	struct item_run functions = items_of(&writer->profile->callees, CALL_TREE_ROOT);

	put32(writer, MAGIC);
	put32(writer, writer->is_version_3 ? 3 : 2);
	put32(writer, 0);
	if (writer->is_version_3)
		put_summary(writer);
	put_names(writer);
	put_section(writer, TAG_FUNCTIONS);
	put32(writer, functions.nr);
	array__for_each(function, &functions) {
		put64(writer, instance_of(writer, function)->weight.hits);
		if (writer->is_version_3)
			put64(writer, 0); /* when it first ran */
		put_instance(writer, function);
	}
	put_section(writer, TAG_MODULES);
	put32(writer, 0);
}

static int gcc__write(const struct exporter *exporter, FILE *out)
{
	unsigned int version = exporter->gcc_version;
	struct gcc_profile profile;
	int err = 0;

	gcc_profile__init(&profile, exporter, version);
	if (profile.places.items.nr) {
		put_file(&(struct writer){ &profile, version >= FIRST_WITH_VERSION_3, out });
		pr_info("the profile is for GCC %u", version);
	} else {
		pr_err("no two entries in a row are in code of %s that has debug information; build it with -g, and record for longer",
		       exporter->subject->path);
		err = -ENODATA;
	}
	gcc_profile__exit(&profile);
	return err;
}

const struct export_format gcc_format = {
	.name = "gcc",
	.check = needs__check_gcc,
	.write = gcc__write,
	.next = "compile again, with -fauto-profile=%s",
	.is_binary = true,
};
