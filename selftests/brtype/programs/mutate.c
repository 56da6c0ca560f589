// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: mutate ROUNDS SYMFS FILE...
 *
 * Damage each recording or ELF file at random, and read it as the commands do.
 * A crash or a hang leaves its input in ./mutant.
 */
#include <stdio.h>
#include <unistd.h>

#include "selftests/brtype/harness/random.h"
#include "selftests/brtype/harness/views.h"
#include "tools/binary/sweep.h"
#include "tools/binary/unwind_table.h"
#include "tools/check/file/check.h"
#include "tools/session/typed_copy.h"
#include "tools/views/report/report.h"

#define MUTANT	     "mutant"
#define MAX_SIZE     (1 << 20)
#define EDGE_SIZE    2048 /* headers and tables are at the ends */
#define TIME_LIMIT_S 60

static unsigned long nr_read, nr_refused;

static void damage(u8 *bytes, size_t size)
{
	static const u64 values[] = { 0, 1, 8, 9, 64, 81, 0xffff, 0x7fffffff, BIT_ULL(63), ~0ULL };
	size_t edge = random_below(min(size, (size_t)EDGE_SIZE));
	size_t places[] = { edge, size - 1 - edge, random_below(size) };
	size_t at = places[random_below(ARRAY_SIZE(places))], width = BIT(random_below(4));
	u64 value = random_below(2) ? values[random_below(ARRAY_SIZE(values))] : random_u64();

	if (random_below(3))
		memcpy(bytes + (at & -width), &value, width);
	else
		bytes[at] ^= BIT(random_below(8));
}

static void write_mutant(const u8 *original, size_t size)
{
	static u8 bytes[MAX_SIZE + sizeof(u64)];
	FILE *file = fopen(MUTANT, "w");
	u64 nr = 1 + random_below(6);

	memcpy(bytes, original, size);
	while (nr--)
		damage(bytes, size);
	if (!file)
		abort();
	fwrite(bytes, 1, random_below(10) ? size : random_below(size), file);
	fclose(file);
}

static bool read_recording(const char *symfs)
{
	struct report_options options = { .top = 3 };
	struct profile profile;
	int err;

	if (profile__init(&profile, (struct search_paths){ symfs }, PROFILE_FLOW | PROFILE_CHAINS))
		abort();
	err = profile__add(&profile, MUTANT);
	profile__print_report(&profile, &options);
	json__print(profile__report_json(&profile, &options));
	print_all_views(&profile, &options);
	file_check__run(MUTANT, &profile.binaries);
	inject(MUTANT, random_below(2) ? "/dev/null" : "injected", &profile.binaries);
	profile__exit(&profile);
	return !err;
}

static void ignore_insn(u64 address, const struct brt_insn *insn)
{
}

static bool read_elf(const char *symfs)
{
	struct debug_dirs dirs = { symfs, symfs };
	struct debug_info *info;
	struct source_frames frames = {};
	struct source_map *map;
	struct symbols symbols;
	struct image *image;
	u64 start, end;

	if (image__open(MUTANT, &image))
		return false;
	if (image->cpu)
		image__sweep(image, ignore_insn);
	info = debug_info__new(image, &dirs);
	symbols__load(&symbols, info);
	map = source_map__new(info, &symbols);
	array__for_each(symbol, &symbols.functions) {
		symbol__name(symbol);
		image__unwind_bounds(image, symbol->start, &start, &end);
		source_map__frames(map, symbol->start + (symbol->end - symbol->start) / 2, &frames);
	}
	free(frames.at);
	source_map__delete(map);
	symbols__exit(&symbols);
	debug_info__delete(info);
	image__close(image);
	return true;
}

static void mutate(const char *path, const char *symfs, long rounds)
{
	static u8 original[MAX_SIZE];
	FILE *file = fopen(path, "r");
	size_t size = file ? fread(original, 1, sizeof(original), file) : 0;
	bool is_elf = !memcmp(original, ELFMAG, SELFMAG);

	if (!size)
		abort();
	fclose(file);
	while (rounds--) {
		alarm(TIME_LIMIT_S);
		write_mutant(original, size);
		if (is_elf ? read_elf(symfs) : read_recording(symfs))
			nr_read++;
		else
			nr_refused++;
	}
}

int main(int argc, char **argv)
{
	int i;

	for (i = 3; i < argc; i++)
		mutate(argv[i], argv[2], strtol(argv[1], NULL, 10));
	fprintf(stderr, "%lu mutants read, %lu refused\n", nr_read, nr_refused);
	return !nr_read || !nr_refused;
}
