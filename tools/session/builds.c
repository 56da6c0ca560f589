// SPDX-License-Identifier: GPL-2.0
#include "tools/base/message.h"
#include "tools/session/builds.h"

int builds__name(struct builds *builds, struct binaries *binaries, const char *path)
{
	struct image *image;
	int err = image__open(path, &image);

	if (!err && !image->segments.nr)
		err = -ENOEXEC;
	if (err) {
		pr_err("cannot read %s: %s; name the program or library that was recorded", path,
		       err == -ENOEXEC ? "it is not an ELF file with code" : strerror(-err));
		image__close(image);
		return err;
	}
	builds->named_dirs = (struct debug_dirs){ .root = "", .cache = binaries->cache };
	builds->named = binaries__add_image(binaries, path, image);
	builds->named->build_id = image->build_id;
	builds->named->dirs = &builds->named_dirs;
	return 0;
}

void builds__exit(struct builds *builds)
{
	free(builds->origins.at);
	free(builds->by_id.at);
	string_table__exit(&builds->ids);
}

/* Stripping changes the ELF header, which can be part of the segment. */
static bool has_same_code(const struct image *a, const struct image *b)
{
	const struct extent *left = a->segments.at, *right = b->segments.at;
	u64 skip;

	if (!a->segments.nr || left->size != right->size)
		return false;
	skip = left->offset ? 0 : min(left->size, (u64)sizeof(GElf_Ehdr));
	return !memcmp(a->bytes + left->offset + skip, b->bytes + right->offset + skip,
		       left->size - skip);
}

static bool is_same_build(const struct binary *recorded, const struct binary *named)
{
	if (recorded->build_id.size)
		return build_id__equal(&recorded->build_id, &named->build_id);
	if (recorded->image)
		return has_same_code(recorded->image, named->image);
	return !strcmp(binary__name(recorded), binary__name(named));
}

static struct binary *find_stand_in(struct builds *builds, struct binary *binary)
{
	char hex[BUILD_ID_HEX_SIZE];
	struct binary *first;
	u32 number;

	if (builds->named && is_same_build(binary, builds->named)) {
		builds->named_is_unproven |= !binary->build_id.size;
		return builds->named;
	}
	if (!binary->build_id.size)
		return binary;
	number = string_table__add(&builds->ids, build_id__format(&binary->build_id, hex));
	if (number == builds->by_id.nr)
		array__push(&builds->by_id, binary);
	first = builds->by_id.at[number];
	if (!first->image && binary->image) {
		first->image = binary->image;
		first->state = binary->state;
		binary->image = NULL;
	}
	return first;
}

/* Two files of one build have the same addresses, but need not have them at the same offsets. */
static u64 find_shift(const struct image *from, const struct image *to)
{
	const struct extent *code = from && from->segments.nr ? from->segments.at : NULL;
	const struct extent *same = code ? image__segment_at_address(to, code->address) : NULL;

	return same ? extent__offset(same, code->address) - code->offset : 0;
}

struct place builds__translate(struct builds *builds, struct place place)
{
	struct place *origin;

	while (builds->origins.nr <= place.binary->index)
		array__push(&builds->origins, (struct place){});
	origin = &builds->origins.at[place.binary->index];
	if (!origin->binary) {
		origin->binary = find_stand_in(builds, place.binary);
		origin->offset = find_shift(place.binary->image, origin->binary->image);
	}
	return (struct place){ origin->binary, binary__has_file(origin->binary) ?
						       origin->offset + place.offset :
						       0 };
}
